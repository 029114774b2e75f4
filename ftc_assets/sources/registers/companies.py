"""Companies House. Every company goes into `company`, and the non-profit ones into `organisation` too."""

import re
from datetime import date

import pandas as pd

from ftc_assets.errors import FetchError, NotFoundError
from ftc_assets.ids import STUB_PREFIXES
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.ingestion.pieces import lack, measure_piece
from ftc_assets.pipeline.about import MONTHLY, Licence
from ftc_assets.reading import lists, values
from ftc_assets.reading.identifiers import company_number, org_id
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import FILE, PROBLEM, ROW, Rows
from ftc_assets.schema.dissolved import DISSOLVED_DOWNLOAD
from ftc_assets.schema.organisations import COMPANY, REGISTER_RECORD
from ftc_assets.schema.table import TEXTS
from ftc_assets.sources.registers.dissolved import SEARCH_RESULTS, emit_dissolved
from ftc_assets.sources.registers.register import Register, emit_organisations

PAGE = "https://download.companieshouse.gov.uk/en_output.html"
ONE_FILE = re.compile(r"BasicCompanyDataAsOneFile-(?P<day>\d{4}-\d\d-\d\d)")
PIECE = re.compile(r"BasicCompanyData-(?P<day>\d{4}-\d\d-\d\d)-part(?P<number>\d{1,3})_(?P<of>\d{1,3})")

STREET = tuple(f"RegAddress.{line}" for line in ("CareOf", "POBox", "AddressLine1", "AddressLine2"))
COUNTY, COUNTRY = "RegAddress.County", "RegAddress.Country"
PREVIOUS_NAMES = tuple(f"PreviousName_{n}.CompanyName" for n in range(1, 11))
NAMES_ENDED = tuple(f"PreviousName_{n}.CONDATE" for n in range(1, 11))
ACCOUNTS_CATEGORY = "Accounts.AccountCategory"
FILING_DATES = {
    "accounts_made_up_to": "Accounts.LastMadeUpDate",
    "accounts_due": "Accounts.NextDueDate",
    "confirmation_due": "ConfStmtNextDueDate",
}
CHARGES = {"charges": "Mortgages.NumMortCharges", "charges_outstanding": "Mortgages.NumMortOutstanding"}
SIC_CODES = tuple(f"SICCode.SicText_{n}" for n in range(1, 5))
COMPANIES = Part(
    "companies",
    "^BasicCompanyData",
    Layout(
        ("CompanyNumber", "CompanyName", "CompanyCategory", "CompanyStatus", "RegAddress.PostCode"),
        (
            *("RegAddress.PostTown", COUNTY, COUNTRY, "IncorporationDate"),
            *("DissolutionDate", *STREET, *PREVIOUS_NAMES, *SIC_CODES),
            *(*NAMES_ENDED, ACCOUNTS_CATEGORY, *FILING_DATES.values(), *CHARGES.values()),
        ),
        runs_over={SIC_CODES[-1]: r"\d{4,5}\b"},
    ),
)

BY_GUARANTEE = "Company Limited by Guarantee"
NON_PROFIT = {
    "PRI/LTD BY GUAR/NSC (Private, limited by guarantee, no share capital)": BY_GUARANTEE,
    "PRI/LBG/NSC (Private, Limited by guarantee, no share capital, use of 'Limited' exemption)": BY_GUARANTEE,
    "Community Interest Company": "Community Interest Company",
    "Charitable Incorporated Organisation": "Charitable Incorporated Organisation",
    "Scottish Charitable Incorporated Organisation": "Scottish Charitable Incorporated Organisation",
    "Registered Society": "Registered Society",
    "Industrial and Provident Society": "Industrial and Provident Society",
    "Royal Charter Company": "Royal Charter Company",
}
SIZES = {
    "MICRO ENTITY": "micro",
    **dict.fromkeys(("SMALL", "TOTAL EXEMPTION FULL", "TOTAL EXEMPTION SMALL", "PARTIAL EXEMPTION"), "small"),
    **dict.fromkeys(("UNAUDITED ABRIDGED", "AUDITED ABRIDGED"), "small"),
    "MEDIUM": "medium",
}
"""The kinds of accounts that only companies up to a size may file. Any company may file in full."""
# Bodies that another register holds are all given this date of incorporation.
STUB_DATE = date(1981, 1, 1)


def download(downloader: Downloader) -> None:
    links = sorted(downloader.http.links(PAGE))
    days = [found["day"] for link in links if (found := ONE_FILE.search(link) or PIECE.search(link))]
    if not days:
        raise FetchError(f"{PAGE} is an HTML page with no links to BasicCompanyData files.")
    newest = [link for link in links if max(days) in link]
    whole, pieces = list(filter(ONE_FILE.search, newest)), list(filter(PIECE.search, newest))
    try:
        if whole:
            return downloader.fetch(whole[0], COMPANIES)
    except NotFoundError:
        if not pieces:
            raise
    if missing := lack(PIECE, pieces):
        raise FetchError(f"{PAGE} {missing}.")
    for link in pieces:
        downloader.fetch(link, COMPANIES)


def parse(load: Load) -> None:
    if missing := lack(PIECE, (file.outer_name for file in load.files(COMPANIES))):
        load.doubts.append(f"the set of files {missing}")
    non_profits = []
    for rows in load.batches(COMPANIES):
        measure_piece(load, PIECE, rows[FILE].cat.categories[0], len(rows))
        number = rows.checked("CompanyNumber", company_number(rows["CompanyNumber"]), "a company number")
        rows.reject(rows["CompanyName"].isna(), "has no name")
        stub = number.str.slice(0, 2).isin(STUB_PREFIXES)
        incorporated = rows.date("IncorporationDate")
        previous_names = lists.listed(*(rows[column] for column in PREVIOUS_NAMES))
        company = {
            "id": org_id("GB-COH", number),
            "number": number,
            "name": values.one_line(rows["CompanyName"]),
            "previous_names": lists.cleaned(previous_names, values.plain_text),
            "category": rows["CompanyCategory"],
            "status": rows["CompanyStatus"],
            "incorporated": incorporated.mask(stub & values.as_mask(incorporated == STUB_DATE)),
            "dissolved": rows.date("DissolutionDate"),
            "street_address": rows["RegAddress.AddressLine1"],
            "town": rows["RegAddress.PostTown"],
            "postcode": values.postcode(rows["RegAddress.PostCode"]),
            "sic_codes": lists.listed(*(values.each_distinct(rows[column], _sic_codes, TEXTS) for column in SIC_CODES)),
        }
        load.emit(COMPANY, company | _filings(rows.spare()), rows)
        non_profits.append(_non_profits(rows, company))
    if non_profits:
        _emit_non_profits(load, Rows.concat(non_profits))
    if not load.files(COMPANIES) and (searches := load.files(SEARCH_RESULTS)):
        raise searches[0].unreadable("only adds to the bulk file, so load that first and then add it again")
    emit_dissolved(load)


def _filings(rows: Rows) -> dict[str, values.Values]:
    """The columns on filings and charges. A value that cannot be read is null, and costs no company its row."""
    ended = lists.alongside([rows[column] for column in PREVIOUS_NAMES], list(map(rows.date, NAMES_ENDED)))
    return {
        "previous_names_until": ended,
        "accounts_category": rows[ACCOUNTS_CATEGORY],
        "size_proxy": values.lookup(rows[ACCOUNTS_CATEGORY], SIZES),
        **{name: rows.date(column) for name, column in FILING_DATES.items()},
        **{name: rows.whole_number(column) for name, column in CHARGES.items()},
    }


def _non_profits(rows: Rows, company: dict[str, values.Values]) -> Rows:
    """The sound rows of non-profit companies: their cleaned columns, their `kind`, and the rest of their address."""
    kind, address = values.lookup(rows["CompanyCategory"], NON_PROFIT), (*STREET, COUNTY, COUNTRY)
    columns = company | {"kind": kind} | {name: rows[name] for name in (*address, FILE, ROW, PROBLEM)}
    return Rows(pd.DataFrame(columns, copy=False), frozenset(address), rows.part).only(kind.notna() & ~rows.faulty)


def _emit_non_profits(load: Load, rows: Rows) -> None:
    emit_organisations(
        load,
        rows,
        id=rows["id"],
        name=rows["name"],
        alternateName=rows["previous_names"],
        companyNumber=rows["number"],
        streetAddress=values.joined(*(rows[line] for line in STREET)),
        addressLocality=rows["town"],
        addressRegion=rows[COUNTY],
        addressCountry=rows[COUNTRY],
        postalCode=rows["postcode"],
        dateRegistered=rows["incorporated"],
        dateRemoved=rows["dissolved"],
        status=rows["status"],
        active=rows["dissolved"].isna() & ~values.is_any(rows["status"], "Dissolved", "Converted / Closed"),
        organisationType=lists.listed("Registered Company", rows["kind"]),
        organisationTypePrimary=rows["kind"],
    )


def _sic_codes(cell: str) -> list[str]:
    return re.findall(r"(?m)^\d+(?!\S)", cell)


REGISTER = Register(
    name="companies",
    title="Companies House",
    description="Every live UK company, from the Free Company Data Product. The non-profit ones are organisations too.",
    publisher="Companies House",
    website=PAGE,
    licence=Licence("Crown copyright, free to reuse", PAGE),
    cadence=MONTHLY,
    megabytes=495,
    parts=(COMPANIES, SEARCH_RESULTS),
    download=download,
    parse=parse,
    tables=(REGISTER_RECORD, COMPANY, DISSOLVED_DOWNLOAD),
)
