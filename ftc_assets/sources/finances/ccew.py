"""The Charity Commission's extracts beyond its register: annual returns, reports, causes, areas, policies, events."""

from ftc_assets import sdk
from ftc_assets.reading.values import Values, as_mask
from ftc_assets.sources.classifications import ccew as classifications
from ftc_assets.sources.finances.tables import CHARITY_EVENT, CHARITY_POLICY, FINANCE_RETURN, HISTORY
from ftc_assets.sources.registers import ccew_extracts
from ftc_assets.sources.registers.ccew_extracts import LINKED, NUMBER, extract, fetch_extract, of_main_charities
from ftc_assets.sources.warnings import ccew as reports
from ftc_assets.sources.warnings.emitting import emit_warnings
from ftc_assets.sources.warnings.tables import BODY_WARNING

START, END = "fin_period_start_date", "fin_period_end_date"
INCOME, SPENDING = "total_gross_income", "total_gross_expenditure"
GOVERNMENT = {
    f"government_{kind}": (f"income_from_government_{kind}", f"charity_receives_govt_funding_{kind}")
    for kind in ("grants", "contracts")
}
"""For each of our columns, the amount, and the flag for whether there was any."""
PART_B_POUNDS = {
    "donations": "income_donations_and_legacies",
    "income_and_endowments": "income_total_income_and_endowments",
    "revaluation_gain": "gain_loss_revaluation_fixed_investment",
    "reserves": "reserves",
    "net_assets": "funds_total",
}

RETURNS = extract(
    "charity_annual_return_history",
    (NUMBER, END, INCOME, SPENDING, "suppression_ind"),
    (START, "reporting_due_date", "date_annual_return_received", "date_accounts_received", "accounts_qualified"),
)
PART_A = extract(
    "charity_annual_return_parta",
    (NUMBER, END, *(amount for amount, _ in GOVERNMENT.values())),
    (
        *(START, INCOME, SPENDING, "ar_due_date", "ar_received_date", "count_volunteers"),
        *(flag for _, flag in GOVERNMENT.values()),
    ),
)
PART_B = extract(
    "charity_annual_return_partb",
    (NUMBER, END, "funds_total"),
    (START, *(c for c in PART_B_POUNDS.values() if c != "funds_total"), "count_employees", "consolidated_accounts"),
)
POLICIES = extract("charity_policy", (NUMBER, LINKED, "policy_name"))
EVENTS = extract(
    "charity_event_history",
    (NUMBER, LINKED, "event_type", "date_of_event"),
    ("charity_event_order", "reason", "assoc_registered_charity_number", "assoc_charity_name"),
)
PARTS = (RETURNS, PART_A, PART_B, reports.REPORTS, *classifications.PARTS, POLICIES, EVENTS)


def download(downloader: sdk.Downloader) -> None:
    for part in PARTS:
        fetch_extract(downloader, part, free_text=part in (reports.REPORTS, EVENTS))


def parse(load: sdk.Load) -> None:
    readers = ((RETURNS, _history), (PART_A, _part_a), (PART_B, _part_b), (POLICIES, _policies), (EVENTS, _events))
    for part, emit in readers:
        for rows, ids in of_main_charities(load, part):
            emit(load, rows, ids)
    reports.parse(load)
    classifications.parse(load)


def _period(rows: sdk.Rows, ids: Values, form: str) -> dict[str, object]:
    return {"org_id": ids, "year_end": rows.date(END), "year_start": rows.date(START), "form": form}


def _history(load: sdk.Load, rows: sdk.Rows, ids: Values) -> None:
    period, income, spending = _period(rows, ids, HISTORY), rows.pounds(INCOME), rows.pounds(SPENDING)
    suppressed, qualified = rows.answer("suppression_ind").fillna(False), rows.answer("accounts_qualified")
    columns = {
        "income": income,
        "spending": spending,
        "suppressed": suppressed,
        "accounts_qualified": qualified,
        "return_due": rows.date("reporting_due_date"),
        "return_received": rows.date("date_annual_return_received"),
        "accounts_received": rows.date("date_accounts_received"),
    }
    load.emit(FINANCE_RETURN, period | columns, rows, provisional=income.isna() & spending.isna() & ~suppressed)
    detail = "The Charity Commission records a qualified opinion on its accounts for the period that ended then."
    emit_warnings(load, rows, qualified & ~suppressed, ids, "qualified_accounts", detail, period["year_end"])


def _part_a(load: sdk.Load, rows: sdk.Rows, ids: Values) -> None:
    income, spending = rows.pounds(INCOME), rows.pounds(SPENDING)
    columns = {
        "income": income,
        "spending": spending,
        **{name: _from_government(rows, *source) for name, source in GOVERNMENT.items()},
        "volunteers": rows.spare().whole_number("count_volunteers"),
        "return_due": rows.date("ar_due_date"),
        "return_received": rows.date("ar_received_date"),
    }
    unfiled = income.isna() & spending.isna() & (INCOME in rows.present)
    load.emit(FINANCE_RETURN, _period(rows, ids, "part_a") | columns, rows, provisional=unfiled)


def _from_government(rows: sdk.Rows, amount: str, flag: str) -> Values:
    """The pounds of one kind. An empty amount is 0 only if the charity said so; it was not asked before 2018."""
    pounds = rows.pounds(amount)
    return pounds.mask(as_mask(pounds.isna() & ~rows.answer(flag)), 0)


def _part_b(load: sdk.Load, rows: sdk.Rows, ids: Values) -> None:
    pounds = {name: rows.pounds(column) for name, column in PART_B_POUNDS.items()}
    columns = {
        "staff": rows.spare().whole_number("count_employees"),
        "consolidated": rows.answer("consolidated_accounts").fillna(False),
    }
    unfiled = pounds["net_assets"].isna() & pounds["income_and_endowments"].isna()
    load.emit(FINANCE_RETURN, {**_period(rows, ids, "part_b"), **pounds, **columns}, rows, provisional=unfiled)


def _policies(load: sdk.Load, rows: sdk.Rows, ids: Values) -> None:
    load.emit(CHARITY_POLICY, {"org_id": ids, "policy": rows["policy_name"]}, rows)


def _events(load: sdk.Load, rows: sdk.Rows, ids: Values) -> None:
    columns = {
        "org_id": ids,
        "event": rows["event_type"],
        "date": rows.date("date_of_event"),
        "position": rows.spare().whole_number("charity_event_order"),
        "reason": rows["reason"],
        "other_id": sdk.org_id("GB-CHC", sdk.digits(rows["assoc_registered_charity_number"])),
        "other_name": sdk.values.one_line(rows["assoc_charity_name"]),
    }
    load.emit(CHARITY_EVENT, columns, rows)


SOURCE = sdk.Source(
    name="ccew_finances",
    title="Annual returns of charities in England and Wales",
    description="Charities' yearly figures, causes, areas of operation and policies, and the Commission's reports.",
    publisher=ccew_extracts.PUBLISHER,
    website=ccew_extracts.PAGE,
    licence=sdk.OGL,
    cadence=sdk.DAILY,
    group="finances",
    other_groups=("charities",),
    megabytes=120,
    requests=len(PARTS),
    parts=PARTS,
    download=download,
    parse=parse,
    tables=(FINANCE_RETURN, BODY_WARNING, *classifications.TABLES, CHARITY_POLICY, CHARITY_EVENT),
)
