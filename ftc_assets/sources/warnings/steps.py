"""Warnings that are worked out from other tables: companies' filings, and what companies were paid."""

from datetime import date

from ftc_assets import sdk
from ftc_assets.schema.linkage import COMPANY_STANDING
from ftc_assets.sources.warnings import payments
from ftc_assets.sources.warnings.tables import BODY_WARNING
from ftc_assets.storage.database import save_for_look_ups


def _day_of_companies(run: sdk.Run) -> date | None:
    """Overdue is judged on the file's day, as a company may have filed since."""
    loaded = run.manifest.dataset("companies/parsed").load
    return loaded.data_date if loaded else None


def _build_filings(run: sdk.Run) -> sdk.Draft | None:
    if not (day := _day_of_companies(run)):
        return sdk.Draft("no warnings") if run.previous.tables else None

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
    query = f"FROM ({' UNION ALL '.join(queries)}) ORDER BY org_id, kind, detail"
    file = save_for_look_ups(run.connect(), BODY_WARNING, query, run.scratch)
    return sdk.Draft("warnings worked out", tables={BODY_WARNING: [file]})


def _companies(kind: str, condition: str, day: str, detail: str) -> str:
    return f"""
        SELECT id AS org_id, '{kind}' AS kind, {detail} AS detail, {day} AS date, NULL AS url, 'companies' AS source
        FROM company_standing WHERE active AND {condition}
    """


STEPS = (
    sdk.Step(
        "warnings/filings",
        "The companies that are overdue, being wound up, or proposed for striking off.",
        _build_filings,
        "finances",
        reads=(COMPANY_STANDING,),
        inputs=lambda run: str(_day_of_companies(run)),
        writes=(BODY_WARNING,),
    ),
    sdk.Step(
        "warnings/payments",
        "The companies that were paid while dormant, or within a year of being formed.",
        payments.build_warnings,
        "finances",
        reads=payments.READS,
        traces=payments.TRACES,
        writes=(BODY_WARNING, payments.DOUBTFUL_TOTAL),
    ),
)
