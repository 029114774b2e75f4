"""The Scottish Charity Regulator's file of five years, which has only the charities that are still registered."""

from ftc_assets import sdk
from ftc_assets.sources.finances.tables import FINANCE_RETURN
from ftc_assets.sources.registers import oscr
from ftc_assets.wording import counted

INCOME, SPENDING, RECEIVED = "Most recent year income", "Most recent year expenditure", "Date annual return received"
"""The register's headings, though here they are of the row's own year."""
BREAKDOWN = (
    *("Donations and legacies income", "Charitable activities income", "Other trading activities income"),
    *("Investments income", "Other income"),
)
YEARS = sdk.Part(
    "five years",
    "^CharityExport-5Years",
    sdk.Layout(
        ("Charity Number", "Year End", INCOME, SPENDING, RECEIVED),
        (*BREAKDOWN, "Number of Staff", "Regulatory Type", "Activities"),
    ),
)


def download(downloader: sdk.Downloader) -> None:
    downloader.fetch(f"{oscr.DOWNLOADS}/5-years-charity-register", YEARS, name="5-years-charity-register.zip")


def parse(load: sdk.Load) -> None:
    rows = load.read(YEARS)
    number = oscr.charity_numbers(rows)
    year_end, received = (rows.date(column, filler=oscr.NO_DATE) for column in ("Year End", RECEIVED))
    filed, breakdown = received.notna(), [rows.pounds(column) for column in BREAKDOWN]
    columns = {
        "org_id": sdk.org_id("GB-SC", number),
        "year_end": year_end,
        "form": "five_years",
        "income": rows.pounds(INCOME).where(filed),
        "spending": rows.pounds(SPENDING).where(filed),
        "donations": breakdown[0].where(filed & (sum(part.fillna(0).abs() for part in breakdown) > 0)),
        "staff": rows.spare().whole_number("Number of Staff").where(filed),
        "return_received": received,
    }
    # Of two rows for one year, the first is kept.
    dated = rows.where(year_end.notna())
    dated = dated.ranked(received[dated.index])
    if undated := len(rows) - len(dated):
        load.notes.append(f"{counted(undated, 'row')} with no year end left out")
    load.emit(FINANCE_RETURN, columns, dated, provisional=~filed)


SOURCE = sdk.Source(
    name="oscr_finances",
    title="Annual returns of charities in Scotland",
    description="Scottish charities' income and spending for each year.",
    publisher=oscr.REGISTER.publisher,
    website=oscr.REGISTER.website,
    licence=sdk.OGL,
    credit=oscr.REGISTER.credit,
    cadence=sdk.WEEKLY,
    group="finances",
    other_groups=("charities",),
    megabytes=25,
    parts=(YEARS,),
    download=download,
    parse=parse,
    tables=(FINANCE_RETURN,),
)
