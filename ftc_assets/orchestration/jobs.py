"""The jobs: one for each source, one for what draws on several, and two for the whole graph."""

from functools import partial

import dagster as dg

from ftc_assets.catalogue import SOURCES
from ftc_assets.orchestration.lineage import PARENTS, owner_of
from ftc_assets.orchestration.runs import FROM_THE_COMMAND, RUN_TAGS, key_of
from ftc_assets.orchestration.server_assets import ON_SERVERS
from ftc_assets.orchestration.shard_assets import SHARD_TAG

_job = partial(dg.define_asset_job, tags=RUN_TAGS)


def _owned_by(source: str | None) -> dg.AssetSelection:
    return dg.AssetSelection.assets(*(key_of(name) for name in PARENTS if owner_of(name) == source))


EVERYTHING = _job(
    "everything", dg.AssetSelection.all(), description="Every source in use, and all that depends on them."
)
COMMAND = _job(
    FROM_THE_COMMAND, dg.AssetSelection.all(), description="The runs of `ftc run`: the assets that had work to do."
)
SHARED_TABLES = _job("shared_tables", _owned_by(None) | ON_SERVERS, description="What draws on several sources.")
SOURCE_JOBS = {
    name: _job(
        f"update_{name}",
        _owned_by(name) | dg.AssetSelection.tag(SHARD_TAG, name),
        description=f"Update {source.title}.",
    )
    for name, source in SOURCES.items()
}
