"""Publishers, their suppliers, and the files that their payments came from."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response

from ftc_assets.queries import spending
from ftc_assets.queries.file_rows import last_row, replacements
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
    PageNumber,
    PageOfRows,
    Text,
    Year,
)
from ftc_assets.web.rendering import render
from ftc_assets.web.summaries import PUBLISHERS, SPENDING

ROWS_BESIDE_A_PAYMENT = 5

router = APIRouter(include_in_schema=False)


@router.get("/spending")
def publishers(request: Request, edition: Current) -> Response:
    return render(request, "publishers.html", **edition.summary(SPENDING), publishers=edition.summary(PUBLISHERS))


@router.get("/spending/{publisher:path}")
def one_publisher(
    request: Request,
    edition: Current,
    database: Database,
    publisher: Text,
    year: Blankable[Year] = None,
    page: PageNumber = 1,
) -> Response:
    about, chosen = known_publisher(edition, publisher), PaymentFilter(publisher=publisher, year=year)
    by_month = spending.totals(database, "year", "month", of=chosen).all()
    by_supplier = spending.totals(database, "supplier", of=chosen)
    suppliers = PageOfRows.of(by_supplier.page, page)
    return render(
        request,
        "publisher.html",
        about=spending.publishers(database, publisher, year)[0] if year else about,
        year=year,
        totals=spending.rolled_up(by_month),
        chart=over_time(spending.rolled_up(by_month, "year"), lambda: by_month),
        suppliers=suppliers,
        largest=suppliers.rows if page == 1 else by_supplier.page(1),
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
    listed = PageOfRows.of(listing.page, page)
    replaced = [file["file_id"] for file in listed.rows if file["superseded"]]
    return render(request, "files.html", about=about, files=listed, related=replacements(database, publisher, replaced))


@router.get("/coverage")
def coverage(
    database: Database, filetype: FileType, publisher: Blankable[Text] = None, year: Blankable[Year] = None
) -> Response:
    name = " ".join(str(word) for word in ("coverage", publisher, year) if word).lower()
    return download(spending.coverage(database, publisher, year).batches(), name, filetype)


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
    if row and row > last_row(database, found[0], sheet):
        place = f" in a sheet called '{sheet}'" if sheet else ""
        raise HTTPException(404, f"{found[0]['file']} has no row {row}{place}.")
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
        related=replacements(database, found[0]["publisher"], [file_id])[file_id],
        ledger=ledger_of(database, found[0]),
    )


def known_publisher(edition: Edition, publisher: str) -> dict[str, Any]:
    if about := edition.summary(PUBLISHERS).get(publisher):
        return about
    raise HTTPException(404, f"No publisher has the id '{publisher}'.")
