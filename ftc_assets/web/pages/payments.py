"""Questions put to the payments: lists, totals, and two years compared."""

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, Request, Response

from ftc_assets.queries import spending
from ftc_assets.queries.awards import Sought
from ftc_assets.queries.comparison import Compared, Comparison
from ftc_assets.queries.payment_notes import payment_notes
from ftc_assets.queries.spending import Grouping, PaymentFilter
from ftc_assets.web.downloads import FileType, download
from ftc_assets.web.faults import keeps_its_form
from ftc_assets.web.parameters import (
    Against,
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
)
from ftc_assets.web.rendering import render
from ftc_assets.web.summaries import PUBLISHERS

router = APIRouter(include_in_schema=False)


@router.get("/totals")
def totals(database: Database, chosen: Selected, body: PaidBody, by: Groupings, filetype: FileType) -> Response:
    return download(spending.totals(database, *by, of=chosen).batches(), _file_name(chosen, body, by), filetype)


@router.get("/payments", dependencies=[keeps_its_form("payments.html")])
def payments(
    request: Request,
    edition: Current,
    database: Database,
    chosen: Selected,
    body: PaidBody,
    by: Groupings,
    page: PageNumber = 1,
    filetype: Download = None,
) -> Response:
    listing = spending.totals(database, *by, of=chosen) if by else spending.payments(database, chosen)
    if filetype:
        return download(listing.batches(), _file_name(chosen, body, by), filetype)
    by_publisher = spending.totals(database, "publisher", of=chosen).all()
    return render(
        request,
        "payments.html",
        chosen=chosen,
        body=body,
        by=by,
        totals=spending.rolled_up(by_publisher),
        listed=PageOfRows.of(listing.page, page),
        narrowed=lambda total: _narrowed(chosen, by, total),
        notes=list(payment_notes(database, chosen, by_publisher)),
        publishers=edition.summary(PUBLISHERS),
    )


@router.get("/comparison", dependencies=[keeps_its_form("comparison.html")])
def comparison(
    request: Request,
    edition: Current,
    database: Database,
    chosen: Selected,
    body: PaidBody,
    compare: Blankable[Text] = None,
    against: Against = None,
    by: Compared = "supplier",
    page: PageNumber = 1,
    filetype: Download = None,
) -> Response:
    publishers = edition.summary(PUBLISHERS)
    latest = max((about["last_month"] for about in publishers.values() if about["last_month"]), default=None)
    if not (year := compare or (latest and str(latest.year))):
        return render(request, "comparison.html", years=None, chosen=chosen, publishers=publishers)
    years = Comparison.typed(database, chosen, year, against)
    listing = years.changes(by)
    if filetype:
        name = f"{years.after.as_year} against {years.before.as_year} {_file_name(chosen, body, [by])}"
        return download(listing.batches(), name, filetype)
    return render(
        request,
        "comparison.html",
        years=years,
        chosen=chosen,
        body=body,
        by=by,
        changes=PageOfRows.of(listing.page, page),
        publishers=publishers,
    )


def _file_name(chosen: PaymentFilter, body: Sought | None, by: Sequence[str]) -> str:
    words = [
        f"totals by {' '.join(by)}" if by else "payments",
        chosen.publisher,
        body and f"to {body.name}{' group' if body.group else ''}",
        (name := chosen.supplier or chosen.name) and f"to {name}",
        chosen.file_id and f"in {chosen.file_id}",
        chosen.year,
        *chosen.phrases(),
    ]
    return " ".join(str(word) for word in words if word).lower()


def _narrowed(chosen: PaymentFilter, by: Sequence[Grouping], total: dict[str, Any]) -> dict[str, object] | None:
    """The parameters that lead from a total to its payments, unless no filter chooses its group."""
    parameters: dict[str, object] = {"by": None, "page": None}
    without = set(chosen.without)
    for grouping in by:
        column = grouping.replace("-", "_")
        if total[column] is None:
            without.add("supplier" if grouping == "supplier" else "date")
        elif grouping in ("quarter", "month", "class"):
            return None
        else:
            parameters[column] = total[column]
    return parameters | {"without": sorted(without)}
