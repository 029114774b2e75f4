"""The home page, and lists of bodies."""

from typing import Any

from duckdb import DuckDBPyConnection
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from ftc_assets.catalogue import SOURCES
from ftc_assets.errors import FtcError
from ftc_assets.queries.bodies import bodies_by_id
from ftc_assets.queries.suppliers import unmatched_suppliers
from ftc_assets.queries.unloaded import unloaded_registers
from ftc_assets.schema.organisations import COMPANY
from ftc_assets.schema.places import REGIONS as REGION_NAMES
from ftc_assets.search.finder import NO_FILTERS, Filters, Results, search
from ftc_assets.search.hits import HIT_COLUMNS
from ftc_assets.web.downloads import FileType, download_records
from ftc_assets.web.editions import Edition
from ftc_assets.web.labels import address
from ftc_assets.web.parameters import Database, Filtered, Text
from ftc_assets.web.summaries import ACTIVITIES, LOADED_REGISTERS, SPENDING, TYPES
from ftc_assets.web.visits import PageOfRows, ToAList

HITS_ON_A_PAGE = 20
SUPPLIERS_SHOWN = 5
MAX_DOWNLOADED_HITS = 50_000

_OUTSIDE_THE_UK = ("Channel Islands", "Isle of Man")
REGIONS = {
    code: name
    for code, name in sorted(REGION_NAMES.items(), key=lambda area: (area[0].startswith("E12"), area[1]))
    if name not in _OUTSIDE_THE_UK
}
"""The countries, and then England's regions."""

router = APIRouter(include_in_schema=False)


@router.get("/")
def home(visit: ToAList, database: Database, filters: Filtered, q: Text | None = None) -> Response:
    if visit.filetype:
        return _download(visit.edition, database, q or "", filters, visit.filetype)
    form: dict[str, Any] = {"q": q, "filters": filters, **_choices(visit.edition, filters)}
    if q is None and filters == NO_FILTERS:
        return visit.render("home.html", **form, **_holdings(visit.edition))
    try:
        offset = (visit.page - 1) * HITS_ON_A_PAGE
        found, fault = search(database, q or "", filters, HITS_ON_A_PAGE, offset, lambda: visit.edition.matcher), ""
        form["warning"] = unloaded_registers(visit.edition.manifest, found.exact, filters.register_names)
    except FtcError as error:
        found, fault = Results(0, []), str(error)
    if visit.page > (last := PageOfRows.last(found.total, HITS_ON_A_PAGE)) and not fault:
        return RedirectResponse(f"/?{visit.request.url.include_query_params(page=last).query}")
    is_by_name_alone = filters == NO_FILTERS and visit.page == 1 and not found.exact
    form["suppliers"] = unmatched_suppliers(database, q, SUPPLIERS_SHOWN) if q and is_by_name_alone else []
    form["has_payments"] = bool(visit.edition.summary(SPENDING)["totals"])
    form["approximate"] = found.approximate
    form["areas"] = REGIONS | _area_names(database, [code for code in filters.areas if code not in REGIONS], found)
    hits = PageOfRows(found.hits, visit.page, found.total > visit.page * HITS_ON_A_PAGE)
    return visit.render("search.html", 400 if fault else 200, **form, hits=hits, total=found.total, fault=fault)


@router.get("/orgid/type/{types}")
def of_a_type(request: Request, types: Text) -> Response:
    return _to_search(request, orgtype=types.replace("+", " ").split())


@router.get("/orgid/source/{source}")
def of_a_source(request: Request, source: Text) -> Response:
    return _to_search(request, source=source)


def _to_search(request: Request, **choice: object) -> Response:
    return RedirectResponse(address("/", **choice) + (f"&{request.url.query}" if request.url.query else ""))


def _download(
    edition: Edition, database: DuckDBPyConnection, text: str, filters: Filters, filetype: FileType
) -> Response:
    if search(database, text, filters, 0).total > MAX_DOWNLOADED_HITS:
        raise HTTPException(
            413,
            f"A search can be downloaded with up to {MAX_DOWNLOADED_HITS:,} results. Narrow it, "
            "or download whole registers from the Sources page.",
        )
    found = search(database, text, filters, MAX_DOWNLOADED_HITS, matcher=lambda: edition.matcher)
    return download_records(found.hits, HIT_COLUMNS, f"organisations {text}".lower(), filetype)


def _choices(edition: Edition, filters: Filters) -> dict[str, Any]:
    """What the filters offer. That includes whatever the address has chosen, so that the form tells the truth."""
    types = {slug: titles[0] for slug, titles in edition.summary(TYPES).items()}
    offered = {slug: types.get(slug, slug) for slug in [*types, *filters.types]}
    loaded = {row["spider"] for row in edition.summary(LOADED_REGISTERS)}
    registers = {name: SOURCES[name].title if name in SOURCES else name for name in [*loaded, *filters.registers]}
    return {
        "types": offered,
        "registers": registers,
        "areas": REGIONS,
        "is_loaded": bool(types),
        "is_filtered": filters != NO_FILTERS,
        "activities": edition.summary(ACTIVITIES),
    }


def _area_names(database: DuckDBPyConnection, codes: list[str], found: Results) -> dict[str, str]:
    bodies = bodies_by_id(database, [hit["id"] for hit in found.hits[:1] if codes]).values()
    areas = [area for body in bodies for record in body.records for area in record["location"] or ()]
    names = {area["geoCode"]: area["name"] for area in areas}
    return {code: names.get(code) or code for code in codes}


def _holdings(edition: Edition) -> dict[str, Any]:
    return {
        "records": sum(row["records"] for row in edition.summary(LOADED_REGISTERS)),
        "companies": edition.manifest.rows(COMPANY),
        "totals": edition.summary(SPENDING)["totals"],
        "flows": edition.summary(SPENDING)["flows"],
        "payers": len({row["publisher"] for row in edition.summary(SPENDING)["by_publisher"]}),
    }
