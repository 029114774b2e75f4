"""An asset for each table on each server. Nothing depends on them, so a server that is down fails only its own."""

from collections.abc import Generator, Iterator
from typing import Any

import dagster as dg

from ftc_assets import clock
from ftc_assets.catalogue import STEPS
from ftc_assets.errors import FtcError
from ftc_assets.orchestration.assets import key_of
from ftc_assets.orchestration.metadata import describe_table
from ftc_assets.orchestration.options import DAILY, past_day
from ftc_assets.orchestration.server_io import Delivery, ServerIOManager
from ftc_assets.schema import provenance
from ftc_assets.schema.table import Table
from ftc_assets.settings import Settings
from ftc_assets.storage.manifest import Failure
from ftc_assets.storage.store import Store

_TAG = "ftc/server"
ON_SERVERS = dg.AssetSelection.tag(_TAG, "")


def server_assets(manager: ServerIOManager) -> dg.AssetsDefinition:
    """One step for all of a server's tables, so that an outage is waited for, and reported, once."""
    tables = {dg.AssetKey([manager.key, table.name]): table for table in manager.tables}

    @dg.multi_asset(
        name=manager.key,
        specs=[_spec(key, table, manager) for key, table in tables.items()],
        check_specs=[dg.AssetCheckSpec("succeeded", asset=key, description="It is up to date.") for key in tables],
        required_resource_keys={"options", manager.key},
        can_subset=True,
    )
    def assets(context: dg.AssetExecutionContext) -> Iterator[Any]:
        options = context.resources.options.for_run(context)
        if past_day(context, options):
            return
        chosen = {key: table for key, table in tables.items() if key in context.selected_asset_keys}
        try:
            with manager.server() as server:
                server.prepare()
        except FtcError as error:
            problem: str | None = str(error)
        else:
            problem = yield from _deliver(context, chosen, options.fresh)
        _record(manager.key, problem)
        if problem:
            raise dg.Failure(problem, allow_retries=False)

    return assets


def _spec(key: dg.AssetKey, table: Table, manager: ServerIOManager) -> dg.AssetSpec:
    writers = [step for step in STEPS if set(step.writes) & set(table.stored_as) and table not in provenance.TABLES]
    return dg.AssetSpec(
        key,
        deps=[key_of(step.name) for step in writers or STEPS],
        description=f"{table.description}.",
        group_name=manager.key,
        kinds={manager.kind},
        tags={_TAG: ""},
        metadata=describe_table(table),
        partitions_def=DAILY,
        skippable=True,
    ).with_io_manager_key(manager.key)


def _deliver(
    context: dg.AssetExecutionContext, tables: dict[dg.AssetKey, Table], fresh: bool
) -> Generator[Any, None, str | None]:
    failed: dict[str, list[str]] = {}
    for key, table in tables.items():
        delivery = Delivery(table, fresh)
        yield dg.Output(delivery, context.output_for_asset_key(key))
        if dg.AssetCheckKey(key, "succeeded") in context.selected_asset_check_keys:
            yield dg.AssetCheckResult(asset_key=key, passed=not delivery.error, description=delivery.error)
        if delivery.error:
            failed.setdefault(delivery.error, []).append(table.name)
    return "\n".join(f"{error} Left unchanged: {', '.join(names)}." for error, names in failed.items()) or None


def _record(name: str, problem: str | None) -> None:
    """In the manifest, where the webhook's sensor looks."""
    store = Store.open(Settings.load())
    if problem or name in store.manifest().failures:
        store.set_failure(name, Failure(at=clock.now(), message=problem) if problem else None)
