"""The records and downloads of findthatcharity.uk, at its addresses and in its shapes."""

from typing import Any

from duckdb import DuckDBPyConnection
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from ftc_assets.catalogue import SOURCES
from ftc_assets.errors import StoreError, UnknownIdError
from ftc_assets.ids import possible_ids
from ftc_assets.queries.bodies import Body, Record, one_body
from ftc_assets.queries.registers import register_records, slug_of
from ftc_assets.sources.registers import nhsods
from ftc_assets.sources.registers.register import Register
from ftc_assets.web.downloads import FileType, download
from ftc_assets.web.editions import Edition
from ftc_assets.web.labels import address, domain_of
from ftc_assets.web.parameters import Current, Database, Text
from ftc_assets.web.rendering import Json
from ftc_assets.web.summaries import LOADED_REGISTERS, TYPES

_AS_STORED = (
    *("id", "name", "charityNumber", "companyNumber", "description", "url", "latestIncome", "dateRegistered"),
    *("dateRemoved", "active", "parent", "organisationType", "organisationTypePrimary", "dateModified"),
)
_NEVER_GIVEN = ("telephone", "email", "latestSpending", "latestEmployees", "latestVolunteers", "trusteeCount")
_ADDRESS = ("addressLocality", "addressRegion", "addressCountry", "postalCode")
_NHS_ROLES = {"epraccur": ["GP Practice"], "eccg": list(nhsods.ROLES.values())}
_THEIR_SOURCES: dict[str, tuple[str, list[str]]] = {
    "ror": ("grid", []),
    **{f"nhsods-{report}": ("nhsods", [kind, *_NHS_ROLES.get(report, [])]) for report, kind in nhsods.KINDS.items()},
}
"""The sources that Find that Charity names or divides otherwise: for each, our register and the types within it."""
_OLD_NUMBERS = {"GB-CHC": "ccew_number", "GB-SC": "oscr_number", "GB-NIC": "ccni_number"}
_OLD_NAMES = {
    "known_as": "name",
    "active": "active",
    "url": "url",
    "latest_income": "latestIncome",
    "parent": "parent",
    "date_registered": "dateRegistered",
    "date_removed": "dateRemoved",
    "last_modified": "dateModified",
}

router = APIRouter(tags=["Find that Charity"])


@router.get("/orgid/all.csv", response_class=Response)
def all_records(edition: Current, database: Database) -> Response:
    """Every register record, as CSV."""
    return _records_csv(edition, database, "all")


@router.get("/orgid/source/{source}.csv", response_class=Response)
def records_of_a_source(edition: Current, database: Database, source: Text) -> Response:
    """One register's records, as CSV. A source is named as `ftc status` names it, or as Find that Charity does."""
    name, types = _THEIR_SOURCES.get(source, (source, []))
    registers = (about for about in SOURCES.values() if isinstance(about, Register))
    about = next((about for about in registers if name in (about.name, about.identifier)), None)
    if about is None:
        raise HTTPException(404, f"There is no register called '{source}'.")
    if about.name not in {row["spider"] for row in edition.summary(LOADED_REGISTERS)}:
        # An empty list would tell a loader that the register had lost every record.
        raise StoreError(f"There are no records from '{source}'. Run `ftc run {about.name}` first.")
    return _records_csv(edition, database, source, slugs=list(map(slug_of, types)), spider=about.name)


@router.get("/orgid/type/{types}.csv", response_class=Response)
def records_of_a_type(edition: Current, database: Database, types: Text) -> Response:
    """The records of a type, such as `registered-charity`, or of several joined by `+`, as CSV."""
    return _records_csv(edition, database, types, slugs=known_types(edition, types))


@router.get("/orgid/{org_id:path}/canonical.json")
def merged_record(request: Request, database: Database, org_id: Text) -> Response:
    """The body's leading record, with its blanks filled in from the linked records."""
    body = _with_records(database, org_id)
    return Json(_shaped(request, body, body.merged(body.id)) | {"sources": [one["source"] for one in body.records]})


@router.get("/orgid/{org_id:path}.json")
def one_record(request: Request, database: Database, org_id: Text) -> Response:
    """One register record. An id that has no record of its own gives its body's leading one."""
    body = _with_records(database, org_id)
    own = next(filter(None, map(body.record, possible_ids(org_id))), body.records[0])
    return Json(_shaped(request, body, own))


@router.get("/charity/{number}.json")
def charity_record(database: Database, number: Text) -> Response:
    """A charity in the older shape, by its number in any of the three registers."""
    body = _with_records(database, _charity_id(number))
    record = body.merged(body.id)
    numbers = {scheme: [one.removeprefix(f"{scheme}-") for one in body.ids_in(scheme)] for scheme in _OLD_NUMBERS}
    return Json(
        {
            **{name: next(iter(numbers[scheme]), None) for scheme, name in _OLD_NUMBERS.items()},
            **{old: record[name] for old, name in _OLD_NAMES.items()},
            "names": [
                {"name": name, "type": "other name" if position else "registered name", "source": record["source"]}
                for position, name in enumerate([body.name, *body.other_names])
            ],
            "alt_names": body.other_names,
            "geo": {"areas": [], "postcode": record["postalCode"], "location": None, "address": None},
            "domain": domain_of(record["url"]),
            "company_number": [
                {"number": one.removeprefix("GB-COH-"), "url": None, "source": record["source"]}
                for one in body.ids_in("GB-COH")
            ],
            "org-ids": body.ids,
        }
    )


@router.get("/charity/{number}", include_in_schema=False)
def charity(number: Text) -> Response:
    return RedirectResponse(address("/orgid", _charity_id(number)), 301)


@router.get("/company/{number}", include_in_schema=False)
def company(number: Text) -> Response:
    return RedirectResponse(address("/orgid", f"GB-COH-{number}"), 301)


def known_types(edition: Edition, joined: str) -> list[str]:
    """The slugs in an address. A `+` may arrive as a space."""
    slugs = joined.lower().replace("+", " ").split()
    if unknown := [slug for slug in slugs or [joined] if slug not in edition.summary(TYPES)]:
        raise HTTPException(404, f"No loaded organisation has the type '{unknown[0]}'.")
    return slugs


def _charity_id(number: str) -> str:
    if number.upper().startswith("SC"):
        return f"GB-SC-{number}"
    is_northern_irish = number.upper().startswith("N") or (len(number) == 6 and number.startswith("1"))
    return f"GB-NIC-{number}" if is_northern_irish else f"GB-CHC-{number}"


def _records_csv(edition: Edition, database: DuckDBPyConnection, name: str, **choice: Any) -> Response:
    if not edition.summary(LOADED_REGISTERS):
        raise StoreError("No register has been loaded. Run `ftc run registers` first.")
    return download(register_records(database, **choice).batches(), name, FileType.CSV, for_excel=False)


def _with_records(database: DuckDBPyConnection, org_id: str) -> Body:
    body = one_body(database, org_id)
    if not body.records:
        raise UnknownIdError(f"A link mentions {body.id}, but no loaded register has a record of it.")
    return body


def _shaped(request: Request, body: Body, record: Record) -> dict[str, Any]:
    site = str(request.base_url).rstrip("/")
    website = {"site": "Organisation Website", "url": record["url"], "orgid": record["id"]}
    return {
        **{name: record[name] for name in _AS_STORED},
        **dict.fromkeys(_NEVER_GIVEN),
        **{name: record[name] or [] for name in ("alternateName", "orgIDs", "location")},
        "latestFinancialYearEnd": record["latestIncomeDate"],
        "address": {"streetAddress": None, **{name: record[name] for name in _ADDRESS}},
        "sources": [record["source"]],
        "links": [website] if record["url"] else [],
        "linked_records": [{"orgid": one, "url": f"{site}{address('/orgid', one)}.json"} for one in body.ids],
    }
