"""The Charity Commission for Northern Ireland."""

import html
import re

from ftc_assets.errors import FetchError
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import DAILY, OGL
from ftc_assets.reading import lists, values
from ftc_assets.reading.identifiers import digits, org_id, stated_company_number
from ftc_assets.reading.layout import Layout
from ftc_assets.sources.finances import ccni as finances
from ftc_assets.sources.finances.tables import FINANCE_RETURN
from ftc_assets.sources.registers import ccni_removals
from ftc_assets.sources.registers.addresses import address_fields
from ftc_assets.sources.registers.register import Register, emit_organisations
from ftc_assets.sources.warnings.emitting import emit_warnings
from ftc_assets.sources.warnings.tables import BODY_WARNING

SITE = "https://www.charitycommissionni.org.uk"
SEARCH_PAGE = f"{SITE}/charity-search/"
EXPORT = (
    f"{SITE}/api/charity-search/exportSearchResultsToCsv/"
    "?homePageId={}&pageNumber=1&sortOption=Rank%3Basc&searchText=&include=Removed"
)
HOME_PAGE_ID = "c0884e5e-b621-4563-a378-2b313e15c74a"
YEAR_END = "Date for financial year ending"

CHARITIES = Part(
    "charities",
    "^charitydetails",
    Layout(
        ("Reg charity number", "Charity name", "Status", "Public address"),
        (
            *("Date registered", YEAR_END, "Total income", "Website", "Email", "Telephone", "Company number"),
            *("Charitable purposes", "Other name", *finances.COLUMNS),
        ),
    ),
)


def download(downloader: Downloader) -> None:
    try:
        downloader.fetch(EXPORT.format(HOME_PAGE_ID), CHARITIES, name="charitydetails.csv")
    except FetchError:
        current_id = _current_home_page_id(downloader)
        if current_id in (None, HOME_PAGE_ID):
            raise
        downloader.fetch(EXPORT.format(current_id), CHARITIES, name="charitydetails.csv")
    if downloader.settings.ccni_removal_dates:
        ccni_removals.look_up(downloader, CHARITIES, SEARCH_PAGE)


def _current_home_page_id(downloader: Downloader) -> str | None:
    try:
        page = html.unescape(html.unescape(downloader.http.get(SEARCH_PAGE).text))
    except FetchError:
        return None
    found = re.search(r'"homePageId"\s*:\s*"([0-9a-fA-F-]{36})"', page)
    return found[1] if found else None


def parse(load: Load) -> None:
    rows = load.read(CHARITIES)
    rows.blank("N/A", "NA", "None", columns=["Other name"])
    number = rows.checked("Reg charity number", digits(rows["Reg charity number"], 6, "NIC"), "a charity number")
    ids, company = org_id("GB-NIC", number), _company_number(rows["Company number"])
    year_end, income = rows.date(YEAR_END), rows.pounds("Total income")
    # Apart from `Removed`, the status says how the accounts were filed, and changes daily while they are overdue.
    removed = values.is_any(rows["Status"], "Removed")

    emit_organisations(
        load,
        rows,
        id=ids,
        name=rows["Charity name"].str.replace("`", "'"),
        alternateName=lists.listed(rows["Other name"].str.replace("`", "'")),
        charityNumber="NIC" + number,
        companyNumber=company,
        **address_fields(rows["Public address"]),
        url=rows["Website"],
        email=rows["Email"],
        telephone=rows["Telephone"],
        description=rows["Charitable purposes"],
        latestIncome=income.mask(values.as_mask(income == 0) & year_end.isna()),
        latestIncomeDate=year_end,
        dateRegistered=rows.date("Date registered"),
        dateRemoved=ccni_removals.dates(load, number).where(removed),
        status=values.when(removed, "Removed").fillna("Registered"),
        active=~removed,
        organisationType=lists.listed(
            "Registered Charity",
            "Registered Charity (Northern Ireland)",
            values.when(company.notna(), "Registered Company"),
        ),
    )
    finances.emit_figures(load, rows, ids, year_end, income)
    # The number of days in `Overdue: 64 days` is not the time since it last filed, so it is left out.
    for kind, words in (("overdue", "overdue"), ("default", "in default")):
        detail = f"The Charity Commission for Northern Ireland lists its reporting as {words}."
        emit_warnings(load, rows, rows["Status"].str.contains(kind, case=False), ids, kind, detail)


def _company_number(stated: values.Values) -> values.Values:
    """Company numbers. Bare digits are Northern Irish: padded to eight, they would be an English company's."""
    bare = digits(stated, 6)
    return stated_company_number(("NI" + bare.where(bare.str.len() == 6)).fillna(stated.where(bare.isna())))


REGISTER = Register(
    name="ccni",
    title="Register of charities in Northern Ireland",
    description="Registered and removed charities in Northern Ireland.",
    publisher="Charity Commission for Northern Ireland",
    website=SEARCH_PAGE,
    licence=OGL,
    cadence=DAILY,
    other_groups=("charities",),
    megabytes=10,
    parts=(CHARITIES, ccni_removals.REMOVALS),
    download=download,
    parse=parse,
    tables=(*Register.tables, FINANCE_RETURN, BODY_WARNING),
)
