"""NHS organisations, from the reports of the Organisation Data Service."""

from http import HTTPStatus

import pandas as pd

from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import OGL, WEEKLY
from ftc_assets.reading import lists, values
from ftc_assets.reading.identifiers import org_id
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import Rows
from ftc_assets.reading.tables import count_columns
from ftc_assets.reading.values import Values
from ftc_assets.schema.linkage import OTHER_NAME
from ftc_assets.schema.organisations import REGISTER_LINK, REGISTER_RECORD, SHIPPED_RECORD
from ftc_assets.sources.registers.addresses import with_leading_zero
from ftc_assets.sources.registers.health_bodies import emit_health_bodies
from ftc_assets.sources.registers.register import Register, emit_links, emit_organisations, emit_shipped_names

REPORT_URL = "https://www.odsdatasearchandexport.nhs.uk/api/getReport?report={}"
CODE, SUBTYPE, SETTING = "Organisation Code", "Organisation Sub-Type Code", "Prescribing Setting"
STREET = ("Address Line 1", "Address Line 2", "Address Line 3")
COLUMNS = {
    1: CODE,
    2: "Name",
    10: "Postcode",
    5: STREET[0],
    6: STREET[1],
    7: STREET[2],
    8: "Address Line 4",
    9: "Address Line 5",
    11: "Open Date",
    12: "Close Date",
    13: "Status Code",
    14: SUBTYPE,
    15: "Commissioner",
    18: "Contact Telephone Number",
    26: SETTING,
}
"""By position: the reports have no header."""
LAYOUT = Layout(
    tuple(COLUMNS.values())[:3],
    tuple(COLUMNS.values())[3:],
    positions=tuple(COLUMNS.get(position, "") for position in range(1, 28)),
)


def _report(name: str, marker: str = "", layout: Layout = LAYOUT) -> Part:
    return Part(name, rf"^{name}(?![a-z])", layout, marker)


TRUSTS = _report("etr")
PRACTICES = _report("epraccur", r'\A"?[A-Z]\d{5}\b')
COMMISSIONERS = _report("eccg", r"\bCCG\b|\bRO319\b")
KINDS = {
    TRUSTS.name: "NHS Trust",
    PRACTICES.name: "Prescribing Setting",
    COMMISSIONERS.name: "Clinical Commissioning Group",
    "ect": "Care Trust",
    "espha": "Special Health Authority",
    "ecsu": "Commissioning Support Unit",
    "ensa": "NHS Support Agency",
    "wlhb": "Local Health Board",
    "eother": "Integrated Care Board",
    "niorg": "Health and Social Care Trust",
}
REPORTS = (TRUSTS, PRACTICES, COMMISSIONERS, *map(_report, list(KINDS)[3:]))
WANTED_NAMES = {"eother": r"(?i)\b(?:integrated care board|ICB)$", "niorg": r"(?i)\b(?:social care|HSC) trust$"}
"""These reports list all sorts, of which only one kind is read."""
SUCCESSIONS = _report(
    "succ", layout=Layout(("Earlier", "Later"), ("Date",), positions=("Earlier", "Later", "", "Date", ""))
)
ROLES = {"RO319": "Sub-ICB Location", "RO218": "Commissioning Hub", "RO327": "ICB Reporting Entity"}
STATUSES = {"A": "Active", "C": "Closed", "D": "Dormant", "P": "Proposed"}


def download(downloader: Downloader) -> None:
    for part in (*REPORTS, SUCCESSIONS):
        url, name = REPORT_URL.format(part.name), f"{part.name}.csv"
        downloader.fetch(url, part, name=name, optional=part is not TRUSTS, absent_if=(HTTPStatus.BAD_REQUEST,))


def parse(load: Load) -> None:
    reports = [report for report in REPORTS if load.files(report) and not _is_unfamiliar(load, report)]
    codes = [code for report in reports for code in _emit(load, load.read(report), report)]
    if not load.settings.sample:
        emit_health_bodies(load)
    emit_shipped_names(load, "trust_names")
    rows = load.read(SUCCESSIONS)
    # Most rows are sites. A code of three characters is a body's, even if no report still names it.
    rows = rows.where(rows["Earlier"].isin(codes) | rows["Later"].isin(codes) | (rows["Earlier"].str.len() == 3))
    earlier, later = (org_id("GB-NHS", _code(rows[column])) for column in ("Earlier", "Later"))
    emit_links(load, rows, earlier, later, "successor", date=rows.date("Date"))


def _is_unfamiliar(load: Load, report: Part) -> bool:
    """Whether a mixed report has another layout. It only adds to shipped bodies, so that holds nothing back."""
    if report.name not in WANTED_NAMES or all(count_columns(file, LAYOUT) for file in load.files(report)):
        return False
    load.notes.append(f"{report.name} is not laid out like the other reports, and was not used")
    return True


def _emit(load: Load, rows: Rows, report: Part) -> list[str]:
    if report.name in WANTED_NAMES:
        rows = rows.where(rows["Name"].str.contains(WANTED_NAMES[report.name]))
    code = rows.checked(CODE, _code(rows[CODE]), "an ODS code")
    # The close date decides, since the status column lags it and most reports leave that empty.
    closes = rows.date("Close Date")
    closed = pd.Series(values.as_mask(closes <= load.day), rows.index)
    stated = values.lookup(rows["Status Code"], STATUSES).fillna(rows["Status Code"].str.capitalize())
    emit_organisations(
        load,
        rows,
        id=org_id("GB-NHS", code),
        name=rows["Name"],
        streetAddress=values.joined(*(rows[line] for line in STREET)),
        addressLocality=rows["Address Line 4"],
        addressRegion=rows["Address Line 5"],
        postalCode=rows["Postcode"],
        telephone=with_leading_zero(rows["Contact Telephone Number"]),
        dateRegistered=rows.date("Open Date"),
        dateRemoved=closes,
        status=values.when(closed, "Closed").fillna(values.without(stated, "Closed", "Inactive")).fillna("Active"),
        active=~closed,
        parent=org_id("GB-NHS", _code(rows["Commissioner"])),
        organisationType=lists.listed("Health", _role(rows, report).fillna(KINDS[report.name])),
    )
    return code.dropna().tolist()


def _code(cells: Values) -> Values:
    return values.extract(cells.str.upper(), r"^(?P<code>[A-Z\d]{3,10})$")


def _role(rows: Rows, report: Part) -> Values:
    """What a row is, where its report holds several kinds of body. A row can have several roles, joined by `|`."""
    if report is PRACTICES:
        return values.when(rows[SETTING].str.contains(r"(?i)(?:^|\|)(?:RO76|4)(?:\||$)"), "GP Practice")
    return values.each_distinct(
        rows[SUBTYPE].str.upper(), lambda roles: next(filter(None, map(ROLES.get, roles.split("|"))), None)
    )


REGISTER = Register(
    name="nhsods",
    title="NHS Organisation Data Service",
    description="NHS trusts, health boards, commissioners, GP practices and national bodies.",
    publisher="NHS England",
    website="https://digital.nhs.uk/services/organisation-data-service/data-search-and-export",
    licence=OGL,
    credit="Primary care trusts, strategic health authorities and Scottish health boards are from the Office for "
    "National Statistics, under the same licence.",
    cadence=WEEKLY,
    megabytes=5,
    requests=9,
    parts=(*REPORTS, SUCCESSIONS),
    download=download,
    parse=parse,
    tables=(REGISTER_RECORD, REGISTER_LINK, SHIPPED_RECORD, OTHER_NAME),
)
