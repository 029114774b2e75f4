"""Where the data came from, on what terms, and how fresh it is."""

from fastapi import APIRouter, Request, Response

from ftc_assets.catalogue import SOURCES
from ftc_assets.ingestion.status import Status
from ftc_assets.sources.spending.coverage import coverage_summary
from ftc_assets.web.downloads import download_records
from ftc_assets.web.editions import Edition
from ftc_assets.web.parameters import Current, Download
from ftc_assets.web.rendering import render
from ftc_assets.web.summaries import LOADED_REGISTERS

router = APIRouter(include_in_schema=False)


def statuses(edition: Edition) -> list[Status]:
    return [Status.of(source, edition.manifest) for source in SOURCES.values()]


@router.get("/sources")
def sources(request: Request, edition: Current, filetype: Download = None) -> Response:
    if filetype:
        return download_records([status.as_record() for status in statuses(edition)], "sources", filetype)
    return render(
        request,
        "sources.html",
        statuses=statuses(edition),
        other_failures=[failure for failure in edition.manifest.failures.values() if failure.source is None],
        registers={row["spider"] for row in edition.summary(LOADED_REGISTERS)},
        coverage=coverage_summary(edition.manifest),
    )
