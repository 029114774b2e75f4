"""The Scottish Charity Register."""

from datetime import date

from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import DAILY, OGL
from ftc_assets.reading import lists, values
from ftc_assets.reading.identifiers import digits, org_id
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import Rows
from ftc_assets.sources.registers.addresses import address_fields
from ftc_assets.sources.registers.register import Register, emit_organisations
from ftc_assets.sources.warnings.emitting import emit_warnings
from ftc_assets.sources.warnings.tables import BODY_WARNING

DOWNLOADS = "https://www.oscr.org.uk/download"
ADDRESS = "Principal Office/Trustees Address"
PURPOSE = "What the charity is set up to do and how it does this"
REQUIRED = ("Charity Number", "Charity Name", "Charity Status", "Postcode")
OPTIONAL = (
    *("Registered Date", "Known As", "Constitutional Form", "Activities", "Objectives", PURPOSE, ADDRESS, "Website"),
    *("Most recent year income", "Year End", "Parent charity name", "Designated religious body", "Regulatory Type"),
    "Ceased Date",
)
CURRENT = Part("current charities", r"^CharityExport-\d", Layout(REQUIRED, OPTIONAL))
FORMER = Part("former charities", "^CharityExport-Removed", Layout(REQUIRED, OPTIONAL), marker="Ceased Date")

INSOLVENT = r"(?i)\s*\(subject to insolvency proceedings\)"
NO_DATE = date(1970, 1, 1)
FORMS = {
    "SCIO (Scottish Charitable Incorporated Organisation)": "Scottish Charitable Incorporated Organisation",
    "CIO (Charitable Incorporated Organisation, E&W)": "Charitable Incorporated Organisation",
    "Company (the charity is registered with Companies House)": "Registered Company",
    "Trust (founding document is a deed of trust) (other than educational endowment)": "Trust",
}


def download(downloader: Downloader) -> None:
    downloader.fetch(f"{DOWNLOADS}/charity-register", CURRENT, name="charity-register.zip")
    downloader.fetch(f"{DOWNLOADS}/charity-former-register", FORMER, name="charity-former-register.zip", optional=True)


def parse(load: Load) -> None:
    for part in (CURRENT, FORMER):
        _emit(load, load.read(part))


def charity_numbers(rows: Rows) -> values.Values:
    """The numbers in a file of the regulator's. Its placeholders are cleared too, and its shifted rows marked."""
    rows.blank("-", "-, -", "XX0 0XX")
    rows.reject(rows["Regulatory Type"] == rows["Activities"], "has its cells shifted along")
    # This has the shape of a Scottish company number, but is from an unrelated series.
    return "SC" + rows.checked("Charity Number", digits(rows["Charity Number"], 6, "SC"), "a charity number")


def _emit(load: Load, rows: Rows) -> None:
    number = charity_numbers(rows)
    ids, active = org_id("GB-SC", number), ~values.is_any(rows["Charity Status"], "Removed")
    form, address = values.without(rows["Constitutional Form"], "Other"), address_fields(rows[ADDRESS])

    emit_organisations(
        load,
        rows,
        id=ids,
        name=rows["Charity Name"].str.replace(INSOLVENT, "", regex=True),
        alternateName=lists.listed(rows["Known As"]),
        charityNumber=number,
        **{**address, "postalCode": rows["Postcode"]},
        url=rows["Website"],
        description=rows[PURPOSE].fillna(rows["Objectives"]),
        latestIncome=rows.pounds("Most recent year income"),
        latestIncomeDate=rows.date("Year End", filler=NO_DATE),
        dateRegistered=rows.date("Registered Date", filler=NO_DATE),
        dateRemoved=rows.date("Ceased Date", filler=NO_DATE),
        status=rows["Charity Status"],
        active=active,
        parent=rows["Parent charity name"],
        organisationType=lists.listed(
            "Registered Charity",
            "Registered Charity (Scotland)",
            values.without(rows["Regulatory Type"], "Standard"),
            values.when(values.is_any(rows["Designated religious body"], "Yes"), "Designated religious body"),
            values.lookup(form, FORMS).fillna(form),
        ),
    )
    says = "The Scottish Charity Regulator lists"
    unfiled, insolvent = (
        values.is_any(rows["Charity Status"], "Not Submitted"),
        rows["Charity Name"].str.contains(INSOLVENT),
    )
    emit_warnings(load, rows, unfiled, ids, "overdue", f"{says} its annual return as not submitted.")
    emit_warnings(load, rows, insolvent, ids, "insolvent", f"{says} it as subject to insolvency proceedings.")


REGISTER = Register(
    name="oscr",
    title="Scottish Charity Register",
    description="Current and former charities in Scotland.",
    publisher="Scottish Charity Regulator (OSCR)",
    website="https://www.oscr.org.uk/about-charities/search-the-register/download-the-scottish-charity-register/",
    licence=OGL,
    credit="Not to be used for direct marketing, nor presented as the Scottish Charity Register itself.",
    cadence=DAILY,
    other_groups=("charities",),
    megabytes=12,
    parts=(CURRENT, FORMER),
    download=download,
    parse=parse,
    tables=(*Register.tables, BODY_WARNING),
)
