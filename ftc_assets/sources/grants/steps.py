"""The grants source."""

from ftc_assets.ingestion.collection.declaration import Collection
from ftc_assets.pipeline.about import WEEKLY, Licence
from ftc_assets.reading.files import MAX_IN_MEMORY_BYTES
from ftc_assets.sources.grants.inventory import take_inventory
from ftc_assets.sources.grants.parsing import parse_grants
from ftc_assets.sources.grants.reduction import reduce_grants
from ftc_assets.sources.grants.registry import editions, list_datasets, probe_registry, wanted_files
from ftc_assets.sources.grants.tables import ADDED_BY_HAND, GRANT_FILE, GRANT_LINE, GRANT_REPEAT

_WEBSITE = "https://registry.threesixtygiving.org/"

SOURCES = (
    Collection(
        name="grants",
        title="Grants in the 360Giving Data Standard",
        description="The grants that UK funders publish, the government's register and the lottery among them.",
        publisher="The funders in 360Giving's registry",
        website=_WEBSITE,
        licence=Licence("Each dataset's own open licence, some share-alike", _WEBSITE),
        credit="Each grant's publisher must be credited under its licence; `grant_award` and `grant_file` name both.",
        cadence=WEEKLY,
        group="grants",
        large=True,
        megabytes=500,
        requests=100,
        probe=probe_registry,
        list_files=list_datasets,
        wanted=wanted_files,
        max_file_bytes=MAX_IN_MEMORY_BYTES,
        load_step="grants/parsed",
        editions=editions,
        reduce=reduce_grants,
        parse=parse_grants,
        tables=(GRANT_LINE,),
        record_noun="grant",
        default_publisher=ADDED_BY_HAND,
        inventory=take_inventory,
        inventory_tables=(GRANT_FILE, GRANT_REPEAT),
    ),
)
