"""An asset for each table on each server. Nothing depends on them, so a server that is down fails only its own."""

import logging
from collections.abc import Generator, Iterator
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any

import dagster as dg

from ftc_assets import clock
from ftc_assets.errors import FtcError
from ftc_assets.orchestration.assets import asset_of, spec_of
from ftc_assets.orchestration.days import nothing_seen
from ftc_assets.orchestration.server_io import ServerIOManager, switched_on
from ftc_assets.orchestration.session import Session
from ftc_assets.schema.table import Table
from ftc_assets.settings import Settings
from ftc_assets.storage.manifest import Failure
from ftc_assets.storage.store import Store

log = logging.getLogger(__name__)
_TAG = "ftc/server"
ON_SERVERS = dg.AssetSelection.tag(_TAG, "")


def server_keys(settings: Settings) -> list[dg.AssetKey]:
    return [key for manager in switched_on(settings) for key in _tables_of(manager)]


def server_assets(manager: ServerIOManager) -> dg.AssetsDefinition:
    """One step for all of a server's tables, so that an outage is waited for, and reported, once."""
    details = {"group_name": manager.key, "kinds": {manager.kind}, "tags": {_TAG: ""}}
    specs = [
        spec_of(key.to_user_string(), [table.name], table, manager.key, description=f"{table.description}.", **details)
        for key, table in _tables_of(manager).items()
    ]
    return asset_of(manager.key, specs, partial(_copy, manager))


def _tables_of(manager: ServerIOManager) -> dict[dg.AssetKey, Table]:
    return {dg.AssetKey([manager.key, table.name]): table for table in manager.tables}


def _copy(manager: ServerIOManager, context: dg.AssetExecutionContext, session: Session) -> Iterator[Any]:
    if day := session.timing.past_day:
        raise nothing_seen(manager.key, day)
    chosen = {key: table for key, table in _tables_of(manager).items() if key in context.selected_asset_keys}
    try:
        with manager.server() as server:
            server.prepare()
            behind = server.behind(chosen.values(), session.options.fresh)
    except FtcError as error:
        problem: str | None = str(error)
    else:
        problem = yield from _deliver(manager, chosen, behind, session.options.fresh, server.tables_at_once)
    # In the manifest, where the webhook's sensor looks.
    store = Store.open(session.settings)
    if problem or manager.key in store.manifest().failures:
        store.set_failure(manager.key, Failure(at=clock.now(), message=problem) if problem else None)
    if problem:
        raise FtcError(problem)


def _deliver(
    manager: ServerIOManager, tables: dict[dg.AssetKey, Table], behind: list[Table], fresh: bool, at_once: int
) -> Generator[Any, None, str | None]:
    """Copies the tables that are `behind`, going on after one that fails. Returns what went wrong."""

    def outcome_of(table: Table) -> str | FtcError | None:
        if table not in behind:
            return None
        try:
            with manager.server() as server:
                return server.publish(table, fresh)
        except FtcError as error:
            return error

    failed: dict[str, list[str]] = {}
    # Unlike an executor's, these threads do not keep an interrupted process from ending.
    with ThreadPool(at_once) as threads:
        for (key, table), outcome in zip(tables.items(), threads.imap(outcome_of, tables.values()), strict=True):
            if isinstance(outcome, FtcError):
                failed.setdefault(str(outcome), []).append(table.name)
                continue
            if outcome:
                log.info("%s: %s", key.to_user_string(), outcome)
            yield dg.MaterializeResult(asset_key=key, metadata={"outcome": outcome or "nothing to do"})
    return "\n".join(f"{error} Left unchanged: {', '.join(names)}." for error, names in failed.items()) or None
