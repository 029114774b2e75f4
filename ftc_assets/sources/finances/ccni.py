"""The figures in Northern Ireland's register, which gives one period for each charity."""

from ftc_assets.ingestion.load import Load
from ftc_assets.reading.rows import Rows
from ftc_assets.reading.values import Values, as_mask
from ftc_assets.sources.finances.tables import FINANCE_RETURN

COLUMNS = (
    *("Financial period start", "Financial period end", "Total spending", "Employed staff"),
    *("UK and Ireland volunteers", "Total income and endowments", "Income from donations and legacies"),
    "Total net assets and liabilities",
)


def emit_figures(load: Load, register: Rows, ids: Values, year_end: Values, income: Values) -> None:
    """Emits each charity's period. The file has 0 for whatever was not filed, or not asked of a small charity."""
    rows = register.only(~register.faulty).spare()
    spending, with_endowments = rows.pounds("Total spending"), rows.pounds("Total income and endowments")
    has_money = (income[rows.index].fillna(0) != 0) | (spending.fillna(0) != 0)
    filed = has_money | rows["Status"].str.lower().str.startswith("received")
    in_full = as_mask(with_endowments > 0)
    figures = {
        "income": income[rows.index],
        "spending": spending,
        "staff": rows.spare().whole_number("Employed staff"),
        "volunteers": rows.spare().whole_number("UK and Ireland volunteers"),
        "income_and_endowments": with_endowments.where(in_full),
        "donations": rows.pounds("Income from donations and legacies").where(in_full),
        "net_assets": rows.pounds("Total net assets and liabilities").where(in_full),
    }
    end = rows.date("Financial period end").fillna(year_end)
    period = {"org_id": ids, "year_end": end, "year_start": rows.date("Financial period start"), "form": "register"}
    columns = period | {name: figure.where(as_mask(filed)) for name, figure in figures.items()}
    load.emit(FINANCE_RETURN, columns, rows.where(end.notna()), provisional=~filed)
