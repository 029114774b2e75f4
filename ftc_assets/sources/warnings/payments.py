"""Warnings about companies that were paid while dormant or new."""

from duckdb import DuckDBPyConnection

from ftc_assets import sdk
from ftc_assets.ids import STUB_PREFIXES
from ftc_assets.pipeline.revision import Revision
from ftc_assets.pipeline.touched import Traces
from ftc_assets.schema.bodies import LINKED_BODY
from ftc_assets.schema.linkage import LINKED_ORGANISATION
from ftc_assets.schema.matching import SUPPLIER_MATCH
from ftc_assets.schema.payment_totals import SUPPLIER_TOTAL
from ftc_assets.schema.spending import MONEY, PAYMENT, PAYMENT_LINE
from ftc_assets.schema.table import BOOLEAN, DATE, INTEGER, TEXT, Column, Table
from ftc_assets.sources.warnings.tables import BODY_WARNING
from ftc_assets.storage.by_publisher import rows_within
from ftc_assets.storage.database import stored_rows

DOUBTFUL_TOTAL = Table(
    "doubtful_total",
    "What each publisher paid to each name while its company was dormant or new",
    (
        Column("supplier", TEXT, "The name"),
        Column("publisher", TEXT, "Who paid"),
        Column("company_id", TEXT, "The company that the name is matched to"),
        Column("kind", TEXT, "The kind of warning"),
        Column("words", TEXT, "The period, in words"),
        Column("earliest", DATE, "Date of the first payment"),
        Column("payments", INTEGER, "Number of lines"),
        Column("amount", MONEY, "Their total"),
        Column("is_sterling", BOOLEAN, "Whether all are in pounds"),
    ),
    internal=True,
    patched_by="supplier",
)

_PAIR = ("supplier", "publisher")
READS = (PAYMENT, SUPPLIER_MATCH, sdk.COMPANY, LINKED_ORGANISATION, LINKED_BODY)
TRACES: Traces = {
    PAYMENT_LINE.only(*_PAIR, "date", "month", "stray_date", "amount", "currency", "superseded_by"): _PAIR,
    SUPPLIER_MATCH.only("supplier", "match_id", "match_status"): ("supplier",),
    LINKED_ORGANISATION.only("org_id", "preferred_id"): ("preferred_id",),
    LINKED_BODY.only("id", "registered"): ("id",),
}

_CHANGES = """
    CREATE TEMP TABLE changed_name AS
    FROM changed_supplier_match UNION
    SELECT supplier FROM supplier_match
    WHERE match_id IN (FROM changed_linked_organisation UNION FROM changed_linked_body)
"""
# A body with two companies may have been paid through the other, and a charity can be older than its company.
_SPANS = f"""
    CREATE TEMP TABLE span AS
    WITH matched AS MATERIALIZED (
        SELECT supplier, match_id FROM supplier_match WHERE match_status = 'matched' AND {{}}
    ),
    body AS MATERIALIZED (SELECT DISTINCT match_id FROM matched),
    record AS MATERIALIZED (
        SELECT match_id, coalesce(org_id, match_id) AS id, registered FROM body
        LEFT JOIN (SELECT preferred_id AS match_id, org_id FROM linked_organisation WHERE match_id IN (FROM body))
            USING (match_id)
        LEFT JOIN (SELECT id AS match_id, registered FROM linked_body WHERE match_id IN (FROM body)) USING (match_id)
    ),
    paid_company AS (
        SELECT
            match_id, id AS company_id, accounts_category, accounts_made_up_to,
            if(id[8:9] IN {STUB_PREFIXES} OR registered < incorporated, NULL, incorporated) AS formed
        FROM record JOIN company USING (id)
        QUALIFY count(*) OVER (PARTITION BY match_id) = 1
    )
    FROM matched JOIN (
        SELECT
            match_id, company_id, 'paid_while_dormant' AS kind,
            (accounts_made_up_to + 1 - INTERVAL 1 YEAR)::DATE AS first_day, accounts_made_up_to AS last_day,
            'in the year to ' || last_day || ', for which it filed dormant accounts at Companies House' AS words
        FROM paid_company WHERE accounts_category ILIKE 'dormant'
        UNION ALL
        SELECT
            match_id, company_id, 'paid_when_new', formed, (formed + INTERVAL 1 YEAR)::DATE - 1,
            'within a year of its incorporation at Companies House on ' || formed
        FROM paid_company
    ) USING (match_id)
"""
_PAYERS = """
    SELECT publisher FROM ({}) JOIN (FROM span WHERE supplier IN (FROM changed_name)) AS span USING (supplier)
    WHERE first_paid <= span.last_day AND last_paid >= first_day
    UNION SELECT publisher FROM changed_payment_line
"""
_IS_STALE = """(
    supplier IN (FROM changed_name) OR (supplier, publisher) IN (SELECT supplier, publisher FROM changed_payment_line)
)"""
_TOTALS = """
    SELECT
        supplier, publisher, company_id, kind, words, min(earliest) AS earliest,
        count(*) AS payments, sum(amount) AS amount, bool_and(currency = 'GBP') AS is_sterling
    FROM (
        SELECT
            supplier, publisher, amount, currency, if(stray_date, NULL, date) AS day,
            coalesce(day, month) AS earliest, coalesce(day, last_day(month)) AS latest
        FROM {}
    ) AS line JOIN span USING (supplier)
    WHERE line.earliest >= first_day AND latest <= span.last_day
    GROUP BY ALL
"""
_WARNINGS = """
    SELECT
        company_id AS org_id, kind, min(earliest) AS date, NULL AS url, 'spending' AS source,
        format(
            'Published spending has {:,} {}{} to a name that is matched to it, {}.',
            sum(payments)::BIGINT, if(sum(payments) = 1, 'payment', 'payments'),
            if(bool_and(is_sterling), format(' of £{:,}', round(sum(amount))::BIGINT), ''), words
        ) AS detail
    FROM doubtful_total GROUP BY company_id, kind, words HAVING sum(amount) > 0
    ORDER BY company_id, kind
"""


def build_warnings(run: sdk.Run) -> sdk.Draft | None:
    """Reads only the lines of the publishers that paid a changed name at a time that could earn it a warning."""
    if not run.manifest.files_of(SUPPLIER_MATCH):
        return sdk.Draft("no warnings") if run.previous.tables else None
    database = run.connect()
    revision = Revision(run, database, whole=not run.manifest.files_of(SUPPLIER_TOTAL))
    if revision.is_partial:
        database.execute(_CHANGES)
        revision.touch("FROM changed_name UNION ALL SELECT supplier FROM changed_payment_line")
    database.execute(_SPANS.format(revision.among("supplier")))
    totals = _revised(revision, database, run) if revision.is_partial else _TOTALS.format(PAYMENT.name)
    revision.save(DOUBTFUL_TOTAL, f"FROM ({totals}) ORDER BY supplier, publisher, kind")
    database.execute(f"CREATE TEMP VIEW doubtful_total AS {revision.saved(DOUBTFUL_TOTAL)}")
    revision.save(BODY_WARNING, _WARNINGS)
    return revision.draft("warnings worked out")


def _revised(revision: Revision, database: DuckDBPyConnection, run: sdk.Run) -> str:
    """The totals of the touched names: anew where their lines or their company have changed, or else as they were."""
    # The roll-up is published with the lines, so it needs no trace of its own.
    payers = _PAYERS.format(stored_rows(run.store, SUPPLIER_TOTAL, run.manifest.files_of(SUPPLIER_TOTAL)))
    return f"""
        FROM ({_TOTALS.format(rows_within(database, PAYMENT, payers))}) WHERE {_IS_STALE}
        UNION ALL BY NAME FROM ({revision.last(DOUBTFUL_TOTAL)}) WHERE {_IS_STALE} IS NOT TRUE
    """
