"""Germany's funding programmes."""

from collections.abc import Callable
from functools import partial
from typing import Any

from duckdb import DuckDBPyConnection
from fastapi import APIRouter, Response

from ftc_assets.errors import UnknownIdError
from ftc_assets.queries.funding import FILTERS, SUMMARY_COLUMNS, as_outline, find_programme, search_programmes
from ftc_assets.queries.funding_changes import (
    CHANGE_COLUMNS,
    PERSONAL,
    as_rows,
    count_changes,
    first_run,
    programme_changes,
)
from ftc_assets.schema.funding import FUNDING_PROGRAMME
from ftc_assets.web.downloads import download_records
from ftc_assets.web.parameters import Database, FundingFilters, IncludeDeleted, Since, Text
from ftc_assets.web.rich_text import rich_text
from ftc_assets.web.visits import PageOfRows, Rows, ToAList, ToAPage

PROGRAMMES_ON_A_PAGE = 20
NOT_SERVED = PERSONAL | {"contact_info_street", "contact_info_fax"}

router = APIRouter(include_in_schema=False)


@router.get("/funding")
def programmes(
    visit: ToAList, database: Database, wanted: FundingFilters, q: Text = "", include_deleted: IncludeDeleted = None
) -> Response:
    found, warning = search_programmes(database, q, wanted, bool(include_deleted))
    if visit.filetype:
        return download_records(found, SUMMARY_COLUMNS, "funding-programmes", visit.filetype)
    return visit.render(
        "programmes.html",
        q=q,
        filters=wanted.labels,
        include_deleted=include_deleted,
        categories=FILTERS,
        total=len(found),
        warning=warning,
        programmes=_page(found, visit.page, len(found)),
        is_loaded=visit.edition.has(FUNDING_PROGRAMME),
    )


@router.get("/funding/changes")
def changes(visit: ToAList, database: Database, wanted: FundingFilters, since: Since) -> Response:
    fetch = partial(programme_changes, database, wanted.condition, since, NOT_SERVED)
    if visit.filetype:
        return download_records(as_rows(fetch()), CHANGE_COLUMNS, "funding-changes", visit.filetype)
    total = count_changes(database, wanted.condition, since)
    return visit.render(
        "programme_changes.html",
        since=since,
        filters=wanted.labels,
        categories=FILTERS,
        total=total,
        changes=_page(fetch, visit.page, total),
        first_run=first_run(database),
    )


@router.get("/funding/{programme_id}")
def programme(visit: ToAPage, database: Database, programme_id: Text) -> Response:
    return visit.render("programme.html", programme=served_programme(database, programme_id, rich_text))


def _page(rows: Rows, number: int, total: int) -> PageOfRows:
    return PageOfRows.of(rows, min(number, PageOfRows.last(total, PROGRAMMES_ON_A_PAGE)), PROGRAMMES_ON_A_PAGE)


def served_programme(
    database: DuckDBPyConnection, programme_id: str, convert: Callable[[str], str] = as_outline
) -> dict[str, Any]:
    if found := find_programme(database, programme_id, NOT_SERVED, convert):
        return found
    raise UnknownIdError(f"No funding programme has the id '{programme_id}'.")
