"""Where the data came from, on what terms, and how fresh it is."""

from fastapi import APIRouter, HTTPException, Response

from ftc_assets.catalogue import SOURCES
from ftc_assets.ingestion.status import Status
from ftc_assets.queries.registers import every_company, listed_records
from ftc_assets.schema.organisations import COMPANY
from ftc_assets.sources.spending.coverage_summary import coverage_summary
from ftc_assets.web.downloads import FileType, download, download_records
from ftc_assets.web.editions import Edition
from ftc_assets.web.parameters import Current, Database, Download, Text
from ftc_assets.web.summaries import LOADED_REGISTERS
from ftc_assets.web.visits import ToAPage

EXCEL_ROWS = 2**20 - 1

router = APIRouter(include_in_schema=False)


def statuses(edition: Edition) -> list[Status]:
    return [Status.of(source, edition.manifest) for source in SOURCES.values()]


@router.get("/sources")
def sources(visit: ToAPage, filetype: Download = None) -> Response:
    if filetype:
        rows = [status.as_record() for status in statuses(visit.edition)]
        return download_records(rows, rows[0], "sources", filetype)
    return visit.render(
        "sources.html",
        statuses=statuses(visit.edition),
        other_failures=[failure for failure in visit.edition.manifest.failures.values() if failure.source is None],
        registers=_registers(visit.edition),
        companies=visit.edition.manifest.rows(COMPANY),
        excel_rows=EXCEL_ROWS,
        coverage=coverage_summary(visit.edition.manifest),
    )


@router.get("/sources/all-companies.csv")
def companies_csv(database: Database) -> Response:
    return download(every_company(database), "all-companies", FileType.CSV)


@router.get("/sources/{register}.csv")
def register_csv(edition: Current, database: Database, register: Text) -> Response:
    if register not in _registers(edition):
        raise HTTPException(404, f"No loaded register is called '{register}'.")
    return download(listed_records(database, register), register, FileType.CSV)


def _registers(edition: Edition) -> set[str]:
    return {row["spider"] for row in edition.summary(LOADED_REGISTERS)}
