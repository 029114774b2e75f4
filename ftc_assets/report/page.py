"""Puts the sections together, and writes the page and its CSV files."""

from datetime import date
from decimal import Decimal
from pathlib import Path

from duckdb import DuckDBPyConnection
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ftc_assets import clock
from ftc_assets.catalogue import SOURCES
from ftc_assets.exports.files import export
from ftc_assets.queries import formats, spending
from ftc_assets.queries.spending import IS_GAP, IS_UNREAD
from ftc_assets.report.charts import percentage
from ftc_assets.report.content import PAGE, Figure, Row
from ftc_assets.report.industries import industries
from ftc_assets.report.ledger import Ledger, sterling
from ftc_assets.report.payers import payers
from ftc_assets.report.people import people, shared_officers
from ftc_assets.report.standing import sizes_and_warnings
from ftc_assets.report.suppliers import kinds_and_regions, match_rates, suppliers
from ftc_assets.storage.manifest import Manifest
from ftc_assets.wording import counted

_SECTIONS = (payers, suppliers, match_rates, kinds_and_regions, sizes_and_warnings, industries, people, shared_officers)
_HEADINGS = {
    "publisher_name": "Publisher",
    "match_name": "Body",
    "match_id": "Id",
    "sic_section": "Section",
    "company_a": "First company",
    "company_b": "Second company",
    "pounds_to_a": "Paid to the first",
    "pounds_to_b": "Paid to the second",
}
_COVERAGE = f"""
    SELECT
        (SELECT count(DISTINCT publisher) FROM payment_month_total) AS publishers,
        (SELECT min(month) FROM spending_coverage) AS first_month,
        (SELECT max(month) FROM spending_coverage) AS last_month,
        (SELECT count(*) FROM spending_coverage) AS months,
        (SELECT count(*) FROM spending_coverage WHERE {IS_GAP}) AS gaps,
        count(*) AS files,
        count(*) FILTER ({IS_UNREAD}) AS unread_files,
        coalesce(sum(superseded), 0)::BIGINT AS repeated_lines
    FROM spending_file
"""


def write_report(database: DuckDBPyConnection, manifest: Manifest, folder: Path) -> list[Path]:
    """The page comes first. Every table is written, even when empty, so that none is left from an earlier report."""
    ledger = Ledger(database)
    sections = [section(ledger) for section in _SECTIONS]
    totals = Figure("totals", "Totals", ledger.totals)
    figures = [totals, *(figure for section in sections for figure in section.figures)]
    for figure in figures:
        export(figure.table.to_reader(), folder / figure.file)

    loads = {dataset.load.source: dataset.load for dataset in manifest.datasets.values() if dataset.load}
    page = _templates().get_template("report.html")
    html = page.render(
        totals=totals,
        payments=ledger.payments,
        flows={row["flow"]: row["amount"] for row in sterling(ledger.table(spending.totals(database, "flow")))},
        coverage=ledger.row(_COVERAGE),
        sections=sections,
        sources=[(about, loads[name]) for name, about in SOURCES.items() if name in loads and about.group != "funding"],
        sample=manifest.sample,
        today=clock.now().date(),
    )
    (folder / PAGE).write_text(html, "utf-8")
    return [folder / name for name in (PAGE, *(figure.file for figure in figures))]


def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (formats.money, formats.rough_money, counted, formats.day, formats.month, formats.with_code)
    templates.filters |= {function.__name__: function for function in filters} | {"cell": _cell, "heading": _heading}
    return templates


def _heading(column: str) -> str:
    return _HEADINGS.get(column) or column.replace("_", " ").capitalize()


def _cell(row: Row, column: str) -> str:
    match value := row[column]:
        case None:
            return "–"
        case Decimal():
            return formats.money(value, row.get("currency", "GBP"))
        case float():
            return percentage(value)
        case int():
            return f"{value:,}"
        case date():
            return formats.month(value)
        case _:
            return str(value).replace("_", " ") if column == "population" else str(value)
