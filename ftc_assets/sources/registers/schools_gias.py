"""Get Information about Schools: England's schools, their trusts, and which school succeeded which."""

from datetime import timedelta

from ftc_assets import clock
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import DAILY, OGL
from ftc_assets.reading import lists, values
from ftc_assets.reading.identifiers import digits, org_id, stated_company_number
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import Rows
from ftc_assets.reading.values import Values
from ftc_assets.sources.registers.addresses import with_leading_zero
from ftc_assets.sources.registers.areas import areas
from ftc_assets.sources.registers.register import Register, emit_links, emit_organisations

DOWNLOADS = "https://ea-edubase-api-prod.azurewebsites.net/edubase/downloads/public"
DAYS_TO_LOOK_BACK = 10
PLACEHOLDERS = ("Not applicable", "Not recorded", "Not-applicable")
AREAS = {
    "laua": "DistrictAdministrative",
    "ward": "AdministrativeWard",
    "pcon": "ParliamentaryConstituency",
    "msoa": "MSOA",
    "lsoa": "LSOA",
}
REGIONS = {letter: f"E1200000{number}" for number, letter in enumerate("ABDEFGHJK", 1)}
STATUSES = {status: status for status in ("Open", "Open, but proposed to close", "Closed", "Proposed to open")}
STATUS, STREET = "EstablishmentStatus (name)", ("Street", "Locality", "Address3")
GROUP_STREET = ("Group Street", "Group Locality", "Group Address 3")

SCHOOLS = Part(
    "edubasealldata",
    "^edubasealldata",
    Layout(
        ("URN", "EstablishmentName", STATUS, "Postcode"),
        (
            *("UKPRN", "LA (code)", "EstablishmentNumber", "SchoolWebsite", "TelephoneNum", *STREET, "Town"),
            *("County (name)", "Country (name)", "EstablishmentTypeGroup (name)", "TypeOfEstablishment (name)"),
            *("OpenDate", "CloseDate", "Trusts (code)", "CHNumber"),
            *(f"{area} ({form})" for area in (*AREAS.values(), "GOR") for form in ("code", "name")),
        ),
    ),
)
GROUPS = Part(
    "allgroupsdata",
    "^allgroupsdata",
    Layout(
        ("Group UID", "Group Name", "Companies House Number", "Group Status", "Group Postcode"),
        (
            *("Group Type", "Closed Date", "Open date", "Incorporated on (open date)", "UKPRN"),
            *(*GROUP_STREET, "Group Town", "Group County"),
        ),
    ),
)
LINKS = Part("links_edubasealldata", "^links_edubase", Layout(("URN", "LinkURN", "LinkType"), ("LinkEstablishedDate",)))


def download(downloader: Downloader) -> None:
    days = [clock.now().date() - timedelta(days=back) for back in range(DAYS_TO_LOOK_BACK + 1)]
    for part in (SCHOOLS, GROUPS, LINKS):
        urls = [f"{DOWNLOADS}/{part.name}{day:%Y%m%d}.csv" for day in days]
        downloader.fetch_newest(urls, part, optional=part is not SCHOOLS)


def parse(load: Load) -> None:
    groups = load.read(GROUPS)
    groups.blank(*PLACEHOLDERS)
    trust_ids = org_id("GB-COH", stated_company_number(groups["Companies House Number"]))
    schools = load.read(SCHOOLS)
    schools.blank(*PLACEHOLDERS)
    ids = org_id("GB-EDU", schools.checked("URN", digits(schools["URN"]), "a number"))
    group, member_of = digits(groups["Group UID"]), digits(schools["Trusts (code)"])
    load.sound(groups, trust_ids, trust_ids, trust_ids)
    sound = load.sound(groups, group, ids, member_of).index
    _emit_schools(load, schools, ids, values.matched(trust_ids[sound], group[sound], member_of))
    _emit_trusts(load, groups.where(trust_ids.notna()))
    _emit_successions(load, load.read(LINKS))


def _emit_schools(load: Load, rows: Rows, ids: Values, trust: Values) -> None:
    status = rows.checked(STATUS, values.lookup(rows[STATUS], STATUSES), "a known status", required=True)
    authority, establishment = digits(rows["LA (code)"], 3), digits(rows["EstablishmentNumber"], 4)
    laestab = (authority + "/" + establishment).mask((authority == "000") | (establishment == "0000"))
    kind = rows["EstablishmentTypeGroup (name)"].replace("LA maintained schools", "Local authority maintained schools")
    lies_in = {field: (rows[f"{area} (code)"], rows[f"{area} (name)"]) for field, area in AREAS.items()}
    lies_in["rgn"] = values.lookup(rows["GOR (code)"], REGIONS), rows["GOR (name)"]
    emit_organisations(
        load,
        rows,
        id=ids,
        name=rows["EstablishmentName"],
        orgIDs=lists.listed(org_id("GB-UKPRN", digits(rows["UKPRN"])), org_id("GB-LAESTAB", laestab)),
        companyNumber=stated_company_number(rows["CHNumber"]),
        streetAddress=values.joined(*(rows[line] for line in STREET)),
        addressLocality=rows["Town"],
        addressRegion=rows["County (name)"],
        addressCountry=rows["Country (name)"],
        postalCode=rows["Postcode"],
        url=rows["SchoolWebsite"],
        telephone=with_leading_zero(rows["TelephoneNum"]),
        dateRegistered=rows.date("OpenDate"),
        dateRemoved=rows.date("CloseDate"),
        status=status,
        active=status.str.startswith("Open"),
        parent=trust,
        location=areas(lies_in),
        organisationType=lists.listed("Education", kind, rows["TypeOfEstablishment (name)"]),
        organisationTypePrimary=kind.fillna("Education"),
    )


def _emit_trusts(load: Load, groups: Rows) -> None:
    """Emits a stand-in for each trust. One company can be several groups, of which the open or latest one counts."""
    groups = groups.ranked(values.is_any(groups["Group Status"], "Open"), digits(groups["Group UID"], 9))
    rows = groups.where(~stated_company_number(groups["Companies House Number"]).duplicated())
    number = stated_company_number(rows["Companies House Number"])
    emit_organisations(
        load,
        rows,
        stand_in=True,
        id=org_id("GB-COH", number),
        name=rows["Group Name"],
        companyNumber=number,
        orgIDs=lists.listed(org_id("GB-UKPRN", digits(rows["UKPRN"]))),
        streetAddress=values.joined(*(rows[line] for line in GROUP_STREET)),
        addressLocality=rows["Group Town"],
        addressRegion=rows["Group County"],
        postalCode=rows["Group Postcode"],
        dateRegistered=rows.date("Incorporated on (open date)").fillna(rows.date("Open date")),
        dateRemoved=rows.date("Closed Date"),
        status=rows["Group Status"],
        active=~values.is_any(rows["Group Status"], "Closed", "Created in error"),
        organisationType=lists.listed("Education", "Academy Trust", rows["Group Type"]),
        organisationTypePrimary="Academy Trust",
    )


def _emit_successions(load: Load, links: Rows) -> None:
    """Emits the links that have a direction. They include mergers and splits, so none makes two schools the same."""
    forward = links["LinkType"].str.contains("successor", case=False)
    backward = links["LinkType"].str.contains("predecessor", case=False)
    rows = links.where(forward | backward)
    this, other = (org_id("GB-EDU", digits(rows[column])) for column in ("URN", "LinkURN"))
    emit_links(
        load,
        rows,
        this.where(forward, other),
        other.where(forward, this),
        "successor",
        description=rows["LinkType"],
        date=rows.date("LinkEstablishedDate"),
    )


REGISTER = Register(
    name="schools_gias",
    known_as="gias",
    title="Get Information about Schools",
    description="Open and closed schools and colleges in England, and their academy trusts.",
    publisher="Department for Education",
    website="https://get-information-schools.service.gov.uk/",
    licence=OGL,
    cadence=DAILY,
    megabytes=65,
    parts=(SCHOOLS, GROUPS, LINKS),
    download=download,
    parse=parse,
)
