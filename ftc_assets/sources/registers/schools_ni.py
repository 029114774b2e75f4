"""Schools in Northern Ireland, exported from the Department of Education's search form."""

import re
from base64 import b64encode

from ftc_assets.errors import FetchError
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import OGL, WEEKLY
from ftc_assets.reading import lists, values
from ftc_assets.reading.identifiers import org_id
from ftc_assets.reading.layout import Layout
from ftc_assets.sources.registers.addresses import with_leading_zero
from ftc_assets.sources.registers.register import Register, emit_organisations
from ftc_assets.wording import counted

FORM = "https://apps.education-ni.gov.uk/appinstitutes/default.aspx"
CONTROL = "ctl00$ContentPlaceHolder1$"
SCHOOLS_ONLY, OPEN, AS_CSV = "-1", "0", "2"
EXPORT = {
    "__EVENTTARGET": f"{CONTROL}lvSchools$btnDoExport",
    "__EVENTARGUMENT": "",
    f"{CONTROL}instType": SCHOOLS_ONLY,
    f"{CONTROL}instStatus": OPEN,
    f"{CONTROL}lvSchools$exportType": AS_CSV,
    f"{CONTROL}lvSchools$exportFilename$exportFilename_hfv": b64encode(b"institutions").decode(),
}
REFERENCE, STREET = "Institution Reference Number", ("Address Line 1", "Address Line 2", "Address Line 3")

SCHOOLS = Part(
    "institutions",
    layout=Layout(
        (REFERENCE, "Institution Name", "Status", "Postcode"),
        (*STREET, "Town", "County", "Telephone", "Email", "Type", "Management", "Date Closed"),
    ),
)


def download(downloader: Downloader) -> None:
    inputs = downloader.http.page(FORM).select('input[type="hidden" i][name]')
    state = {str(field["name"]): str(field.get("value", "")) for field in inputs}
    if "__VIEWSTATE" not in state:
        raise FetchError(f"{FORM} is an HTML page without the search form: it has no __VIEWSTATE field.")
    downloader.fetch(FORM, SCHOOLS, name="institutions.csv", method="POST", data=state | EXPORT)


def parse(load: Load) -> None:
    listed = load.read(SCHOOLS)
    rows = listed.where(~values.is_any(listed[REFERENCE], "UNKNOWN"))
    if skipped := len(listed) - len(rows):
        load.notes.append(f"skipped {counted(skipped, 'institution')} whose reference is UNKNOWN")
    compact = rows[REFERENCE].str.upper().str.replace(r"\s", "", regex=True)
    hyphenated = compact.str.replace(r"^(\d{3})(\d{4})$", r"\1-\2", regex=True)
    reference = values.extract(hyphenated, r"^(?P<reference>[A-Z\d-]*\d[A-Z\d-]*)$")
    is_open = rows["Status"].str.normalize("NFKC").str.contains(r"(?i)^open\b")
    if len(rows) and not is_open.any():
        load.doubts.append("no institution has the status Open")

    emit_organisations(
        load,
        rows,
        id=org_id("GB-NIEDU", rows.checked(REFERENCE, reference, "a reference")),
        name=rows["Institution Name"],
        orgIDs=lists.listed(org_id("GB-IRN", reference)),
        streetAddress=values.joined(*(rows[line] for line in STREET)),
        addressLocality=rows["Town"],
        addressRegion=rows["County"],
        addressCountry="Northern Ireland",
        postalCode=values.each_distinct(rows["Postcode"], _with_zeros),
        telephone=with_leading_zero(rows["Telephone"].str.replace(r"\s*(?:[/,;&\n]|\bor\b)(?s:.*)", "", regex=True)),
        email=rows["Email"],
        dateRemoved=rows.date("Date Closed"),
        status=rows.checked("Status", rows["Status"], "a status", required=True),
        active=is_open,
        organisationType=lists.listed("Education", rows["Type"], values.without(rows["Management"], "Other")),
    )


def _with_zeros(postcode: str) -> str:
    """The postcode, with a zero for each letter O between BT and its last two letters."""
    return re.sub(r"(?<=^BT).+(?=..$)", lambda middle: middle[0].replace("O", "0"), postcode.upper())


REGISTER = Register(
    name="schools_ni",
    known_as="nideptofeducation",
    title="Schools in Northern Ireland",
    description="Schools in the Department of Education's Institution Search.",
    publisher="Department of Education (Northern Ireland)",
    website=FORM,
    licence=OGL,
    cadence=WEEKLY,
    parts=(SCHOOLS,),
    download=download,
    parse=parse,
)
