"""Germany's funding programmes."""

from typing import Any

from duckdb import DuckDBPyConnection
from fastapi import APIRouter, Request, Response

from ftc_assets.analysis.funding import FILTERS, find_programme, search_programmes
from ftc_assets.errors import UnknownIdError
from ftc_assets.schema.funding import FUNDING_PROGRAMME
from ftc_assets.web.downloads import download_records
from ftc_assets.web.parameters import Current, Database, Download, FundingFilters, Page, PageNumber, Text
from ftc_assets.web.rendering import render

PROGRAMMES_ON_A_PAGE = 20

_NOT_SERVED = {"contact_info_street", "contact_info_fax"}

router = APIRouter(include_in_schema=False)


@router.get("/funding")
def programmes(
    request: Request,
    edition: Current,
    database: Database,
    filters: FundingFilters,
    q: Text = "",
    page: PageNumber = 1,
    filetype: Download = None,
) -> Response:
    def fetch(limit: int | None = None, offset: int = 0) -> list[dict[str, Any]]:
        return search_programmes(database, q, **filters, limit=limit, offset=offset)

    if filetype:
        return download_records(fetch(), "funding-programmes", filetype)
    return render(
        request,
        "programmes.html",
        q=q,
        filters=filters,
        categories=FILTERS,
        programmes=Page.of(fetch, page, PROGRAMMES_ON_A_PAGE),
        is_loaded=edition.has(FUNDING_PROGRAMME),
    )


@router.get("/funding/{programme_id}")
def programme(request: Request, database: Database, programme_id: Text) -> Response:
    return render(request, "programme.html", programme=served_programme(database, programme_id))


def served_programme(database: DuckDBPyConnection, programme_id: str) -> dict[str, Any]:
    if found := find_programme(database, programme_id):
        return {name: value for name, value in found.items() if name not in _NOT_SERVED}
    raise UnknownIdError(f"No funding programme has the id '{programme_id}'.")
