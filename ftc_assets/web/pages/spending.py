"""Publishers, their suppliers, and the files that their payments came from."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response

from ftc_assets.queries import spending
from ftc_assets.queries.ledger import last_row, ledger_of, replacements
from ftc_assets.queries.spending import PaymentFilter
from ftc_assets.web.charts import over_time
from ftc_assets.web.downloads import FileType, download
from ftc_assets.web.editions import Edition
from ftc_assets.web.parameters import Blankable, Database, Text, Year
from ftc_assets.web.summaries import PUBLISHERS, SPENDING
from ftc_assets.web.visits import ToAList, ToAPage

ROWS_BESIDE_A_PAYMENT = 5

router = APIRouter(include_in_schema=False)


@router.get("/spending")
def publishers(visit: ToAPage) -> Response:
    return visit.render("publishers.html", **visit.edition.summary(SPENDING))


@router.get("/spending/{publisher:path}")
def one_publisher(visit: ToAList, database: Database, publisher: Text, year: Blankable[Year] = None) -> Response:
    about, chosen = known_publisher(visit.edition, publisher), PaymentFilter(publisher=publisher, year=year)
    by_month = spending.totals(database, "year", "month", of=chosen).all()
    by_supplier = spending.totals(database, "supplier", of=chosen)
    suppliers = visit.page_of(by_supplier.page)
    return visit.render(
        "publisher.html",
        about=spending.publishers(database, publisher, year)[0] if year else about,
        year=year,
        totals=spending.rolled_up(by_month),
        chart=over_time(spending.rolled_up(by_month, "year"), lambda: by_month),
        suppliers=suppliers,
        largest=suppliers.rows if visit.page == 1 else by_supplier.page(1),
        coverage=spending.coverage(database, publisher, year).all(),
    )


@router.get("/files")
def files(visit: ToAList, database: Database, publisher: Text) -> Response:
    about, listing = known_publisher(visit.edition, publisher), spending.files(database, publisher)
    if visit.filetype:
        return download(listing.batches(), f"{publisher}-files", visit.filetype)
    listed = visit.page_of(listing.page)
    replaced = [file["file_id"] for file in listed.rows if file["superseded"]]
    return visit.render("files.html", about=about, files=listed, related=replacements(database, publisher, replaced))


@router.get("/coverage")
def coverage(
    database: Database, filetype: FileType, publisher: Blankable[Text] = None, year: Blankable[Year] = None
) -> Response:
    name = " ".join(str(word) for word in ("coverage", publisher, year) if word).lower()
    return download(spending.coverage(database, publisher, year).batches(), name, filetype)


@router.get("/files/{file_id}")
def file(
    visit: ToAPage,
    database: Database,
    file_id: Text,
    sheet: Blankable[Text] = None,
    row: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Response:
    if not (found := next(iter(spending.files(database, file_id=file_id).all()), None)):
        raise HTTPException(404, "There is no such spending file.")
    chosen = PaymentFilter(publisher=found["publisher"], file_id=file_id)
    lines = spending.lines_around(database, chosen, sheet, row, ROWS_BESIDE_A_PAYMENT) if row else []
    if row > (lines[-1]["row"] if lines else 0) and row > last_row(database, found, sheet):
        place = f" in a sheet called '{sheet}'" if sheet else ""
        raise HTTPException(404, f"{found['file']} has no row {row}{place}.")
    ledger = ledger_of(database, found)
    return visit.render(
        "file.html",
        file=found,
        about=known_publisher(visit.edition, found["publisher"]),
        row=row,
        sheet=sheet,
        lines=lines,
        totals=spending.rolled_up([one | {"payments": one["rows"]} for one in ledger if one["fate"] == "counted"]),
        related=replacements(database, found["publisher"], [file_id])[file_id],
        ledger=ledger,
    )


def known_publisher(edition: Edition, publisher: str) -> dict[str, Any]:
    if about := edition.summary(PUBLISHERS).get(publisher):
        return about
    raise HTTPException(404, f"No publisher has the id '{publisher}'.")
