"""The spending source and its steps."""

from datetime import timedelta

from ftc_assets.ingestion.collection.declaration import Collection, Repeats
from ftc_assets.pipeline.about import OGL, Cadence
from ftc_assets.pipeline.step import Step
from ftc_assets.schema import payment_totals
from ftc_assets.schema.spending import (
    LEFT_OUT_ROW,
    PAYMENT_LINE,
    SPENDING_COVERAGE,
    SPENDING_FILE,
    SPENDING_PUBLISHER,
)
from ftc_assets.sources.spending.coverage import build_coverage
from ftc_assets.sources.spending.coverage_summary import COVERAGE_STEP
from ftc_assets.sources.spending.discovery.probe import probe_publishers
from ftc_assets.sources.spending.inventory import take_inventory
from ftc_assets.sources.spending.listing import followed_publishers, list_files, newly_named_megabytes, wanted_files
from ftc_assets.sources.spending.parsing import hint_at_credit_notes, parse_return
from ftc_assets.sources.spending.placing import place_files
from ftc_assets.sources.spending.publishers import known_publishers
from ftc_assets.sources.spending.reader import MAX_FILE_BYTES
from ftc_assets.sources.spending.repeats.ordering import COMPARED, superseding_files

SPENDING = Collection(
    name="spending",
    title="Public bodies' spending",
    description="The payments that departments, councils, the NHS and other public bodies publish.",
    publisher="UK public bodies",
    website="https://www.gov.uk/search/transparency-and-freedom-of-information-releases",
    licence=OGL,
    # The daily sensor looks for new files. The schedule asks again for every page and file.
    cadence=Cadence("0 7 1 1,4,7,10 *", timedelta(days=1), rechecks=True),
    group="spending",
    megabytes=600,
    requests=10_000,
    more_megabytes=newly_named_megabytes,
    probe=lambda http, settings: probe_publishers(http, followed_publishers(settings)),
    publishers=known_publishers,
    settings=("spending_publishers",),
    list_files=list_files,
    wanted=wanted_files,
    max_file_bytes=MAX_FILE_BYTES,
    load_step="spending/payments",
    editions=place_files,
    parse=parse_return,
    second_hints=hint_at_credit_notes,
    tables=(PAYMENT_LINE, LEFT_OUT_ROW),
    roll_ups=payment_totals.ROLL_UPS,
    record_noun="payment",
    repeats=Repeats(COMPARED, superseding_files),
    looked_up_by=("supplier", "file_id"),
    inventory=take_inventory,
    inventory_tables=(SPENDING_FILE, SPENDING_PUBLISHER),
)

SOURCES = (SPENDING,)
STEPS = (
    Step(
        COVERAGE_STEP,
        "For each publisher and month, whether its return is there, nil, missing or unreadable.",
        build_coverage,
        SPENDING.group,
        SPENDING.name,
        reads=(payment_totals.MONTH_TOTAL, SPENDING_FILE, SPENDING_PUBLISHER),
        traces={payment_totals.MONTH_TOTAL: ("publisher",), SPENDING_FILE: ("publisher",)},
        writes=(SPENDING_COVERAGE,),
    ),
)
