"""The CSV that Companies House's advanced search gives. Its dissolved companies add to those of earlier files."""

from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.reading import lists, values
from ftc_assets.reading.identifiers import company_number, org_id
from ftc_assets.reading.layout import Layout
from ftc_assets.schema.dissolved import DISSOLVED_DOWNLOAD
from ftc_assets.wording import counted

SEARCH_RESULTS = Part(
    "search results",
    "^Companies-House-search-results",
    Layout(
        ("company_name", "company_number", "company_status", "dissolution_date", "incorporation_date"),
        ("company_type", "nature_of_business", "registered_office_address"),
    ),
    accumulates=True,
    by_hand_only=True,
)
_POSTCODE = r"(?i)\b(?P<postcode>[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2})\b"


def emit_dissolved(load: Load) -> None:
    """Emits the dissolved companies. Each search has its own size, so no file is measured against the last."""
    for file, listed in load.each_file(SEARCH_RESULTS):
        rows = listed.only(listed["dissolution_date"].notna() | values.is_any(listed["company_status"], "Dissolved"))
        if others := len(listed) - len(rows):
            load.notes.append(f"{file} has {counted(others, 'row')} with no dissolution, left to the bulk file")
        number = rows.checked("company_number", company_number(rows["company_number"]), "a company number")
        rows.reject(rows["company_name"].isna(), "has no name")
        company = {
            "id": org_id("GB-COH", number),
            "number": number,
            "name": values.one_line(rows["company_name"]),
            "category": rows["company_type"],
            "status": "Dissolved",
            "incorporated": rows.date("incorporation_date"),
            "dissolved": rows.date("dissolution_date"),
            "postcode": values.postcode(rows["registered_office_address"].str.extract(_POSTCODE, expand=False)),
            "sic_codes": lists.split(rows["nature_of_business"], r"[,\s]+"),
        }
        load.emit(DISSOLVED_DOWNLOAD, company, rows)
