"""The source, and the steps from its filings to groups."""

from pathlib import Path

import duckdb

from ftc_assets import sdk
from ftc_assets.reading.files import InputFile
from ftc_assets.schema.groups import BODY_GROUP, GROUP_MEMBER, OWNERSHIP
from ftc_assets.settings import Settings
from ftc_assets.sources.ownership import decisions, groups, owners, snapshot
from ftc_assets.sources.ownership.reduction import reduce_file
from ftc_assets.sources.ownership.tables import FILED_HOLDING, HOLDER_KEY, HOLDER_NAMESAKE
from ftc_assets.storage.decisions import decision_keys


def _reduce(file: InputFile, target: Path, settings: Settings, store_id: str) -> None:
    reduce_file(file, target, salt=store_id if settings.psc_snapshot or settings.sample else None)


SOURCE = sdk.Source(
    name="ownership",
    title="Company ownership",
    description="The bodies that hold each UK company, from the snapshot of persons with significant control.",
    publisher="Companies House",
    website=snapshot.PAGE,
    licence=sdk.Licence("Crown copyright, free to reuse", snapshot.PAGE),
    cadence=sdk.MONTHLY,
    group="ownership",
    large=True,
    is_asked_for=lambda settings: settings.psc_snapshot,
    megabytes=2500,
    requests=34,
    parts=(snapshot.SNAPSHOT,),
    download=snapshot.download,
    reduce=_reduce,
    parse=snapshot.parse,
    tables=(FILED_HOLDING,),
)
OWNERS = sdk.Step(
    "groups/owners",
    "Each current holding, with who its holder is and whether that is the company's parent.",
    owners.find_owners,
    SOURCE.group,
    reads=owners.READS,
    traces=owners.TRACES,
    writes=(OWNERSHIP, HOLDER_KEY, HOLDER_NAMESAKE),
    # It stores DuckDB's hashes.
    inputs=lambda _: duckdb.__version__,
)
GROUPS = sdk.Step(
    "groups/members",
    "Each company's place in its group, by today's parents and people's decisions.",
    groups.form_groups,
    SOURCE.group,
    reads=groups.READS,
    traces=groups.TRACES,
    writes=(GROUP_MEMBER, BODY_GROUP),
    inputs=lambda run: decision_keys(run.store, decisions.KIND),
)

SOURCES = (SOURCE,)
STEPS = (OWNERS, GROUPS)
