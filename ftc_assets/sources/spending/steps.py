"""The spending source and its steps."""

from datetime import timedelta

from ftc_assets.pipeline.about import OGL, About, Cadence
from ftc_assets.pipeline.provenance import provenance
from ftc_assets.pipeline.step import Run, Step
from ftc_assets.schema.provenance import SCRAPE, SOURCE
from ftc_assets.schema.spending import PAYMENT, PAYMENT_LINE, SPENDING_COVERAGE, SPENDING_FILE, SPENDING_PUBLISHER
from ftc_assets.sources.spending.coverage import COVERAGE_STEP, build_coverage
from ftc_assets.sources.spending.downloads import download_files
from ftc_assets.sources.spending.inventory import file_table, publisher_table
from ftc_assets.sources.spending.listing import all_publishers, list_files
from ftc_assets.sources.spending.payments import Accounts, update_accounts
from ftc_assets.sources.spending.records import SOURCE_NAME, Additions, Downloads, Listings
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import LoadSummary
from ftc_assets.wording import counted

SPENDING = About(
    name=SOURCE_NAME,
    title="Government spending over £25,000",
    description="The payments that UK government departments publish each month.",
    publisher="UK government departments",
    website="https://www.gov.uk/search/transparency-and-freedom-of-information-releases",
    licence=OGL,
    # The daily sensor looks for new files. The schedule asks again for every page and file.
    cadence=Cadence("0 7 1 1,4,7,10 *", timedelta(days=1), rechecks=True),
    group="spending",
)


def build_payments(run: Run) -> Draft | None:
    listings, downloads, additions = Listings.of(run), Downloads.of(run), Additions.of(run)
    held = [*downloads.files.values(), *additions.files.values()]
    if not held and not any(listing.pages for listing in listings.by_publisher.values()):
        return None
    accounts, parsed = update_accounts(run, held, listings.replacements())
    files = file_table(held, accounts, listings, downloads)
    outcomes = files["outcome"].to_pylist()
    changed_at = max((file.fetched for file in held), default=run.started_at)
    load = LoadSummary(
        source=SOURCE_NAME,
        records=sum(files["payments"].to_pylist()),
        changed_at=changed_at,
        fetched_at=max(changed_at, listings.checked_at or changed_at),
        origin="download" if downloads.files or not held else "added",
    )
    unreadable = outcomes.count("unreadable")
    return Draft(
        f"{load.records:,} payments in {counted(len(held), 'file')}; parsed {parsed:,}; {unreadable:,} unreadable",
        tables={
            PAYMENT_LINE: [account.piece for account in accounts.by_publisher.values() if account.piece],
            SPENDING_FILE: [files],
            SPENDING_PUBLISHER: [publisher_table(all_publishers(run), accounts, listings)],
            **provenance(run, SPENDING, load, [] if parsed or not run.previous.load else None, unreadable),
        },
        files=accounts.saved_in(run.scratch),
        load=load,
    )


SOURCES: tuple[About, ...] = (SPENDING,)
STEPS: tuple[Step, ...] = (
    Step(
        Listings.dataset,
        "The files that each publisher lists on GOV.UK, data.gov.uk or its own site. Only changed pages are read.",
        list_files,
        SPENDING.group,
        SOURCE_NAME,
        downloads=True,
    ),
    Step(
        Downloads.dataset,
        "Every listed file, with its URL, time and checksum. Each is fetched once and kept for good.",
        download_files,
        SPENDING.group,
        SOURCE_NAME,
        reads=(Listings.dataset,),
        downloads=True,
    ),
    Step(
        Accounts.dataset,
        "Every payment line, with those that were published twice set apart, and what became of each file.",
        build_payments,
        SPENDING.group,
        SOURCE_NAME,
        reads=(Listings.dataset, Downloads.dataset, Additions.dataset),
        writes=(PAYMENT_LINE, SPENDING_FILE, SPENDING_PUBLISHER, SOURCE, SCRAPE),
        settings=("spending_publishers",),
        inputs=lambda run: [publisher.model_dump() for publisher in all_publishers(run)],
    ),
    Step(
        COVERAGE_STEP,
        "For each publisher and month, whether its return is there, nil, missing or unreadable.",
        build_coverage,
        SPENDING.group,
        SOURCE_NAME,
        reads=(PAYMENT, SPENDING_FILE),
        writes=(SPENDING_COVERAGE,),
    ),
)
