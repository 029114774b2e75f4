"""Questions put to the payments: lists, totals, and two years compared."""

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, Response

from ftc_assets.queries import spending
from ftc_assets.queries.comparison import Compared, Comparison
from ftc_assets.queries.payment_notes import PaymentSum
from ftc_assets.queries.spending import Grouping, PaymentFilter
from ftc_assets.web.downloads import FileType, download
from ftc_assets.web.faults import keeps_its_form
from ftc_assets.web.parameters import Against, Blankable, Database, Groupings, Selected, Text
from ftc_assets.web.summaries import PUBLISHERS
from ftc_assets.web.visits import ToAList

router = APIRouter(include_in_schema=False)


@router.get("/totals")
def totals(database: Database, chosen: Selected, by: Groupings, filetype: FileType) -> Response:
    return download(spending.totals(database, *by, of=chosen).batches(), _file_name(chosen, by), filetype)


@router.get("/payments", dependencies=[keeps_its_form("payments.html")])
def payments(visit: ToAList, database: Database, chosen: Selected, by: Groupings) -> Response:
    listing = spending.totals(database, *by, of=chosen) if by else spending.payments(database, chosen)
    if visit.filetype:
        return download(listing.batches(), _file_name(chosen, by), visit.filetype)
    paid = PaymentSum(database, chosen)
    return visit.render(
        "payments.html",
        chosen=chosen,
        by=by,
        totals=paid.totals,
        listed=visit.page_of(listing.page),
        narrowed=lambda total: _narrowed(chosen, by, total),
        notes=paid.notes(visit.edition.manifest, with_doubts=False),
    )


@router.get("/comparison", dependencies=[keeps_its_form("comparison.html")])
def comparison(
    visit: ToAList,
    database: Database,
    chosen: Selected,
    compare: Blankable[Text] = None,
    against: Against = None,
    by: Compared = "supplier",
) -> Response:
    publishers = visit.edition.summary(PUBLISHERS).values()
    latest = max((about["last_month"] for about in publishers if about["last_month"]), default=None)
    if not (year := compare or (latest and str(latest.year))):
        return visit.render("comparison.html", years=None, chosen=chosen)
    years = Comparison.typed(database, chosen, year, against)
    listing = years.changes(by)
    if visit.filetype:
        name = f"{years.after.as_year} against {years.before.as_year} {_file_name(chosen, [by])}"
        return download(listing.batches(), name, visit.filetype)
    return visit.render("comparison.html", years=years, chosen=chosen, by=by, changes=visit.page_of(listing.page))


def _file_name(chosen: PaymentFilter, by: Sequence[str]) -> str:
    words = [
        f"totals by {' '.join(by)}" if by else "payments",
        chosen.publisher,
        chosen.payee and f"to {chosen.payee.name}{' group' if chosen.payee.group else ''}",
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
