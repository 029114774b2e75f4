"""Warnings that are worked out from other tables: companies' filings, and what companies were paid."""

from collections.abc import Callable
from datetime import date
from functools import partial

from ftc_assets import sdk
from ftc_assets.reading.identifiers import STUB_PREFIXES
from ftc_assets.schema.bodies import LINKED_BODY
from ftc_assets.schema.linkage import COMPANY_STANDING, LINKED_ORGANISATION
from ftc_assets.schema.matching import SUPPLIER_MATCH
from ftc_assets.schema.spending import PAYMENT
from ftc_assets.sources.warnings.tables import BODY_WARNING
from ftc_assets.storage.database import save_for_look_ups


def _day_of_companies(run: sdk.Run) -> date | None:
    """Overdue is judged on the file's day, as a company may have filed since."""
    loaded = run.manifest.dataset("companies/parsed").load
    return loaded.data_date if loaded else None


def _of_filings(run: sdk.Run) -> str | None:
    if not (day := _day_of_companies(run)):
        return None

    def overdue(due: str, filing: str) -> str:
        detail = f"'Companies House had not received the {filing} due then, as of {day}.'"
        return _companies("overdue", f"{due} < '{day}'", due, detail)

    def with_status(kind: str, pattern: str) -> str:
        caveat = "if(status ILIKE 'liquidation', ', which can be a solvent one.', '.')"
        detail = f"'Companies House lists its status as ' || status || {caveat}"
        return _companies(kind, f"regexp_matches(status, '(?i){pattern}')", f"DATE '{day}'", detail)

    queries = (
        overdue("accounts_due", "accounts"),
        overdue("confirmation_due", "confirmation statement"),
        with_status("strike_off", "strike off"),
        with_status("insolvent", "liquidation|administrat|receiver|arrangement|insolven"),
    )
    return " UNION ALL ".join(queries)


def _companies(kind: str, condition: str, day: str, detail: str) -> str:
    return f"""
        SELECT id AS org_id, '{kind}' AS kind, {detail} AS detail, {day} AS date, NULL AS url, 'companies' AS source
        FROM company_standing WHERE active AND {condition}
    """


# A body with two companies may have been paid through the other, and a charity can be older than its company.
_OF_PAYMENTS = f"""
    WITH supplier AS (SELECT supplier, match_id FROM supplier_match WHERE match_status = 'matched'),
    paid_company AS (
        SELECT
            match_id, id, accounts_category, accounts_made_up_to,
            if(id[8:9] IN {STUB_PREFIXES} OR registered < incorporated, NULL, incorporated) AS formed
        FROM (SELECT DISTINCT match_id FROM supplier)
        LEFT JOIN (SELECT preferred_id AS match_id, org_id FROM linked_organisation) USING (match_id)
        LEFT JOIN (SELECT id AS match_id, registered FROM linked_body) USING (match_id)
        JOIN company ON id = coalesce(org_id, match_id)
        QUALIFY count(*) OVER (PARTITION BY match_id) = 1
    ),
    span AS (
        SELECT
            match_id, id, 'paid_while_dormant' AS kind,
            (accounts_made_up_to + 1 - INTERVAL 1 YEAR)::DATE AS first_day, accounts_made_up_to AS last_day,
            'in the year to ' || last_day || ', for which it filed dormant accounts at Companies House' AS words
        FROM paid_company WHERE accounts_category ILIKE 'dormant'
        UNION ALL
        SELECT
            match_id, id, 'paid_when_new', formed, (formed + INTERVAL 1 YEAR)::DATE - 1,
            'within a year of its incorporation at Companies House on ' || formed
        FROM paid_company
    ),
    dated AS (
        SELECT
            supplier, amount, currency, if(stray_date, NULL, date) AS day,
            coalesce(day, month) AS earliest, coalesce(day, last_day(month)) AS latest
        FROM payment
    )
    SELECT
        id AS org_id, kind, min(earliest) AS date, NULL AS url, 'spending' AS source,
        format(
            'Published spending has {{:,}} {{}}{{}} to a name that is matched to it, {{}}.',
            count(*), if(count(*) = 1, 'payment', 'payments'),
            if(bool_and(currency = 'GBP'), format(' of £{{:,}}', round(sum(amount))::BIGINT), ''), words
        ) AS detail
    FROM dated JOIN supplier USING (supplier) JOIN span USING (match_id)
    WHERE earliest >= first_day AND latest <= span.last_day
    GROUP BY id, kind, words HAVING sum(amount) > 0
    ORDER BY id, kind
"""


def _of_payments(run: sdk.Run) -> str | None:
    return _OF_PAYMENTS if run.manifest.files_of(SUPPLIER_MATCH) else None


def _build(query_for: Callable[[sdk.Run], str | None], run: sdk.Run) -> sdk.Draft | None:
    if not (query := query_for(run)):
        return sdk.Draft("no warnings") if run.previous.tables else None
    file = save_for_look_ups(run.connect(), BODY_WARNING, query, run.scratch)
    return sdk.Draft("warnings worked out", tables={BODY_WARNING: [file]})


STEPS = (
    sdk.Step(
        "warnings/filings",
        "The companies that are overdue, being wound up, or proposed for striking off.",
        partial(_build, _of_filings),
        "finances",
        reads=(COMPANY_STANDING,),
        inputs=lambda run: str(_day_of_companies(run)),
        writes=(BODY_WARNING,),
    ),
    sdk.Step(
        "warnings/payments",
        "The companies that were paid while dormant, or within a year of being formed.",
        partial(_build, _of_payments),
        "finances",
        reads=(PAYMENT, SUPPLIER_MATCH, sdk.COMPANY, LINKED_ORGANISATION, LINKED_BODY),
        writes=(BODY_WARNING,),
    ),
)
