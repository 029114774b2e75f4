"""On Celery, assets that share a collection's publishers among the workers, ahead of its load."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import dagster as dg

from ftc_assets.catalogue import SOURCES
from ftc_assets.ingestion.collection.accounts import publisher_rows
from ftc_assets.ingestion.collection.declaration import Collection
from ftc_assets.ingestion.collection.shards import prepare_shard, shard_names
from ftc_assets.orchestration.assets import asset_of, spec_of
from ftc_assets.orchestration.building import publishers_shown, unused
from ftc_assets.orchestration.lineage import PARENTS
from ftc_assets.orchestration.session import Session
from ftc_assets.pipeline.step import Run
from ftc_assets.settings import Settings
from ftc_assets.wording import counted

SHARD_TAG = "ftc/shard_of"


def shard_assets(settings: Settings) -> dict[str, list[dg.AssetsDefinition]]:
    """By the load that waits for them. On one machine there are none, as a load uses all its cores."""
    collections = [one for one in SOURCES.values() if isinstance(one, Collection) and settings.celery_broker]
    return {one.load_step: [_shard_asset(one, name) for name in shard_names(one)] for one in collections}


def _shard_asset(collection: Collection, name: str) -> dg.AssetsDefinition:
    spec = spec_of(
        name,
        PARENTS[collection.load_step],
        None,
        description=f"Parses some of the publishers that have new files, for {collection.load_step} to publish.",
        group_name=collection.group,
        tags={SHARD_TAG: collection.name},
        kinds={"python"},
    )
    return asset_of(name, [spec], partial(_prepare, collection, name))


def _prepare(collection: Collection, name: str, context: dg.AssetExecutionContext, session: Session) -> Iterator[Any]:
    with Run.open(name, session.settings, session.options) as run:
        if session.timing.past_day:
            yield dg.MaterializeResult(metadata={"outcome": "a past day has nothing to parse"})
        elif not collection.is_wanted(run.manifest, session.settings, run.options.named):
            yield from unused(context)
        else:
            prepared = prepare_shard(collection, run)
            outcome = f"parsed {counted(prepared.parsed, 'file')} of {counted(len(prepared.accounts), 'publisher')}"
            rows = publisher_rows(prepared.accounts, {})
            yield dg.MaterializeResult(metadata={"outcome": outcome, **publishers_shown(rows)})
