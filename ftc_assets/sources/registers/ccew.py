"""The Charity Commission for England and Wales."""

from concurrent.futures import ThreadPoolExecutor

from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import DAILY, OGL
from ftc_assets.reading import lists, values
from ftc_assets.reading.dates import parse_date
from ftc_assets.reading.identifiers import digits, org_id, stated_company_number
from ftc_assets.reading.rows import Rows
from ftc_assets.sources.registers.addresses import address_fields
from ftc_assets.sources.registers.ccew_extracts import PAGE, PUBLISHER, extract, fetch_extract, main_charities
from ftc_assets.sources.registers.register import Register, emit_organisations
from ftc_assets.sources.warnings.ccew import REGISTER_COLUMNS, emit_states
from ftc_assets.sources.warnings.tables import BODY_WARNING

ADDRESS = tuple(f"charity_contact_address{line}" for line in range(1, 6))
# Linked charities share their main charity's number, so only this tells rows apart.
KEY = "organisation_number"


def _extract(table: str, required: tuple[str, ...], optional: tuple[str, ...] = ()) -> Part:
    return extract(table, (KEY, *required), optional)


CHARITY = _extract(
    "charity",
    (
        *("registered_charity_number", "linked_charity_number", "charity_name"),
        *("charity_registration_status", "charity_contact_postcode"),
    ),
    (
        *("charity_type", "charity_is_cio", "date_of_registration", "date_of_removal", "charity_activities"),
        *("latest_income", "latest_acc_fin_period_end_date", "charity_company_registration_number", *ADDRESS),
        *("charity_contact_phone", "charity_contact_email", "charity_contact_web", "date_of_extract"),
        *REGISTER_COLUMNS,
    ),
)
OTHER_NAMES = _extract("charity_other_names", ("charity_name_type", "charity_name"))
GOVERNING_DOCUMENT = _extract("charity_governing_document", ("governing_document_description", "charitable_objects"))

CIO = "Charitable Incorporated Organisation"
LEGAL_FORMS = {
    "Charitable company": "Registered Company",
    "CIO": CIO,
    "Trust": "Trust",
    "Previously excepted": "Previously excepted",
}


def download(downloader: Downloader) -> None:
    for part in (CHARITY, OTHER_NAMES, GOVERNING_DOCUMENT):
        fetch_extract(downloader, part)


def parse(load: Load) -> None:
    rows = load.read(CHARITY, main_charities)
    load.data_date = next(map(parse_date, rows["date_of_extract"].head(10).dropna()), load.data_date)
    number = rows.checked("registered_charity_number", digits(rows["registered_charity_number"]), "a number")
    status = values.lookup(rows["charity_registration_status"], {"Registered": "Registered", "Removed": "Removed"})
    company = stated_company_number(rows["charity_company_registration_number"])
    ids, keys = org_id("GB-CHC", number), digits(rows[KEY])
    with ThreadPoolExecutor(1) as thread:
        splitting = thread.submit(address_fields, values.joined(*(rows[line] for line in ADDRESS)))
        other_names, documents = (_details(load, part, ids, keys) for part in (OTHER_NAMES, GOVERNING_DOCUMENT))
    document = documents.matched(KEY, keys)
    subtype = values.extract(document["governing_document_description"], "(?i)^CIO - (?P<kind>Association|Foundation)")

    emit_organisations(
        load,
        rows,
        id=ids,
        name=rows["charity_name"],
        alternateName=lists.grouped(other_names["charity_name"], other_names[KEY], keys),
        charityNumber=number,
        companyNumber=company,
        **{**splitting.result(), "postalCode": rows["charity_contact_postcode"]},
        url=rows["charity_contact_web"],
        email=rows["charity_contact_email"],
        telephone=rows["charity_contact_phone"],
        description=rows["charity_activities"].fillna(document["charitable_objects"]),
        latestIncome=rows.pounds("latest_income"),
        latestIncomeDate=rows.date("latest_acc_fin_period_end_date"),
        dateRegistered=rows.date("date_of_registration"),
        dateRemoved=rows.date("date_of_removal"),
        status=rows.checked("charity_registration_status", status, "Registered or Removed", required=True),
        active=status == "Registered",
        organisationType=lists.listed(
            "Registered Charity",
            "Registered Charity (England and Wales)",
            values.lookup(rows["charity_type"], LEGAL_FORMS),
            values.when(company.notna(), "Registered Company"),
            values.when(values.is_any(rows["charity_is_cio"], "true"), CIO),
            f"{CIO} - " + subtype.str.capitalize(),
        ),
    )
    emit_states(load, rows, ids, status == "Registered")


def _details(load: Load, part: Part, ids: values.Values, keys: values.Values) -> Rows:
    rows = load.read(part)
    rows.frame[KEY] = digits(rows[KEY])
    return load.sound(rows, rows[KEY], ids, keys)


REGISTER = Register(
    name="ccew",
    title="Register of charities in England and Wales",
    description="Registered and removed charities in England and Wales.",
    publisher=PUBLISHER,
    website=PAGE,
    licence=OGL,
    cadence=DAILY,
    other_groups=("charities",),
    megabytes=90,
    parts=(CHARITY, OTHER_NAMES, GOVERNING_DOCUMENT),
    download=download,
    parse=parse,
    tables=(*Register.tables, BODY_WARNING),
)
