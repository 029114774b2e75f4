"""Germany's funding programmes."""

from functools import partial
from typing import Any

from duckdb import DuckDBPyConnection
from fastapi import APIRouter, Request, Response

from ftc_assets.errors import UnknownIdError
from ftc_assets.queries.funding import FILTERS, find_programme, search_programmes
from ftc_assets.queries.funding_changes import PERSONAL, first_run, one_row_for_each_field, programme_changes
from ftc_assets.schema.funding import FUNDING_PROGRAMME
from ftc_assets.web.downloads import download_records
from ftc_assets.web.parameters import (
    Current,
    Database,
    Download,
    FundingFilters,
    IncludeDeleted,
    PageNumber,
    PageOfRows,
    Since,
    Text,
)
from ftc_assets.web.rendering import render

PROGRAMMES_ON_A_PAGE = 20
NOT_SERVED = PERSONAL | {"contact_info_street", "contact_info_fax"}

router = APIRouter(include_in_schema=False)


@router.get("/funding")
def programmes(
    request: Request,
    edition: Current,
    database: Database,
    wanted: FundingFilters,
    q: Text = "",
    include_deleted: IncludeDeleted = None,
    page: PageNumber = 1,
    filetype: Download = None,
) -> Response:
    fetch = partial(search_programmes, database, q, wanted, bool(include_deleted))
    if filetype:
        return download_records(fetch(), "funding-programmes", filetype)
    return render(
        request,
        "programmes.html",
        q=q,
        filters=wanted.labels,
        include_deleted=include_deleted,
        categories=FILTERS,
        programmes=PageOfRows.of(fetch, page, PROGRAMMES_ON_A_PAGE),
        is_loaded=edition.has(FUNDING_PROGRAMME),
    )


@router.get("/funding/changes")
def changes(
    request: Request,
    database: Database,
    wanted: FundingFilters,
    since: Since,
    page: PageNumber = 1,
    filetype: Download = None,
) -> Response:
    fetch = partial(programme_changes, database, wanted.condition, since, NOT_SERVED)
    if filetype:
        return download_records(one_row_for_each_field(fetch()), "funding-changes", filetype)
    return render(
        request,
        "programme_changes.html",
        since=since,
        filters=wanted.labels,
        categories=FILTERS,
        changes=PageOfRows.of(fetch, page, PROGRAMMES_ON_A_PAGE),
        first_run=first_run(database),
    )


@router.get("/funding/{programme_id}")
def programme(request: Request, database: Database, programme_id: Text) -> Response:
    return render(request, "programme.html", programme=served_programme(database, programme_id))


def served_programme(database: DuckDBPyConnection, programme_id: str) -> dict[str, Any]:
    if found := find_programme(database, programme_id, NOT_SERVED):
        return found
    raise UnknownIdError(f"No funding programme has the id '{programme_id}'.")
