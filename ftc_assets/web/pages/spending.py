"""Departments, their suppliers, the payments, and the files that those came from."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response

from ftc_assets.queries import spending
from ftc_assets.queries.ledger import ledger_of
from ftc_assets.queries.spending import PaymentFilter
from ftc_assets.web.charts import calendar, over_time
from ftc_assets.web.downloads import FileType, download
from ftc_assets.web.editions import Edition
from ftc_assets.web.parameters import (
    Blankable,
    Current,
    Database,
    Download,
    Groupings,
    PageNumber,
    PageOfRows,
    PaidBody,
    Selected,
    Text,
    Year,
)
from ftc_assets.web.rendering import render
from ftc_assets.web.summaries import PUBLISHERS, SPENDING

ROWS_BESIDE_A_PAYMENT = 5

router = APIRouter(include_in_schema=False)


@router.get("/spending")
def departments(request: Request, edition: Current) -> Response:
    return render(request, "departments.html", **edition.summary(SPENDING), publishers=edition.summary(PUBLISHERS))


@router.get("/spending/{publisher:path}")
def department(
    request: Request,
    edition: Current,
    database: Database,
    publisher: Text,
    year: Blankable[Year] = None,
    page: PageNumber = 1,
) -> Response:
    about, chosen = known_publisher(edition, publisher), PaymentFilter(publisher=publisher, year=year)
    by_month = spending.totals(database, "year", "month", of=chosen).all()
    return render(
        request,
        "department.html",
        about=spending.publishers(database, publisher, year)[0] if year else about,
        year=year,
        totals=spending.rolled_up(by_month),
        chart=over_time(spending.rolled_up(by_month, "year"), lambda: by_month),
        suppliers=PageOfRows.of(spending.totals(database, "supplier", of=chosen).page, page),
        calendar=calendar(spending.coverage(database, publisher, year).all()),
        publishers=edition.summary(PUBLISHERS),
    )


@router.get("/files")
def files(
    request: Request,
    edition: Current,
    database: Database,
    publisher: Text,
    page: PageNumber = 1,
    filetype: Download = None,
) -> Response:
    about, listing = known_publisher(edition, publisher), spending.files(database, publisher)
    if filetype:
        return download(listing.batches(), f"{publisher}-files", filetype)
    return render(request, "files.html", about=about, files=PageOfRows.of(listing.page, page))


@router.get("/coverage")
def coverage(
    database: Database, filetype: FileType, publisher: Blankable[Text] = None, year: Blankable[Year] = None
) -> Response:
    return download(spending.coverage(database, publisher, year).batches(), "coverage", filetype)


@router.get("/totals")
def totals(database: Database, chosen: Selected, by: Groupings, filetype: FileType) -> Response:
    return download(spending.totals(database, *by, of=chosen).batches(), f"totals-by-{'-'.join(by)}", filetype)


@router.get("/payments")
def payments(
    request: Request,
    edition: Current,
    database: Database,
    chosen: Selected,
    body: PaidBody,
    page: PageNumber = 1,
    filetype: Download = None,
) -> Response:
    listing = spending.payments(database, chosen)
    if filetype:
        return download(listing.batches(), "payments", filetype)
    return render(
        request,
        "payments.html",
        chosen=chosen,
        body=body,
        totals=spending.totals(database, of=chosen).all(),
        payments=PageOfRows.of(listing.page, page),
        publishers=edition.summary(PUBLISHERS),
    )


@router.get("/files/{file_id}")
def file(
    request: Request,
    edition: Current,
    database: Database,
    file_id: Text,
    sheet: Blankable[Text] = None,
    row: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Response:
    found = spending.files(database, file_id=file_id).all()
    if not found:
        raise HTTPException(404, "There is no such spending file.")
    # Payments lie together by publisher, so naming it spares a search of the others'.
    chosen = PaymentFilter(publisher=found[0]["publisher"], file_id=file_id)
    return render(
        request,
        "file.html",
        file=found[0],
        about=known_publisher(edition, found[0]["publisher"]),
        row=row,
        sheet=sheet,
        lines=spending.lines_around(database, chosen, sheet, row, ROWS_BESIDE_A_PAYMENT) if row else [],
        totals=spending.totals(database, of=chosen).all(),
        ledger=ledger_of(database, found[0]),
    )


def known_publisher(edition: Edition, publisher: str) -> dict[str, Any]:
    if about := edition.summary(PUBLISHERS).get(publisher):
        return about
    raise HTTPException(404, f"No department has the id '{publisher}'.")
