"""The JSON API, in Find that Charity's envelope. It asks the same queries as the pages and the commands."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field

from ftc_assets.queries import spending
from ftc_assets.queries.bodies import one_body
from ftc_assets.queries.comparison import Compared, Comparison
from ftc_assets.queries.funding import search_programmes
from ftc_assets.queries.funding_changes import programme_changes
from ftc_assets.queries.group_spending import lookalikes, paid_by_member, ranking
from ftc_assets.queries.groups import find_group, ranking_note
from ftc_assets.queries.payment_notes import PaymentSum
from ftc_assets.queries.profile import profile
from ftc_assets.queries.unloaded import unloaded_registers
from ftc_assets.search.finder import search
from ftc_assets.web.pages.funding import NOT_SERVED, served_programme
from ftc_assets.web.pages.sources import statuses
from ftc_assets.web.pages.spending import known_publisher
from ftc_assets.web.parameters import (
    Against,
    Current,
    Database,
    Filtered,
    FundingFilters,
    Groupings,
    IncludeDeleted,
    PageNumber,
    Selected,
    Since,
    Text,
)
from ftc_assets.web.rendering import Json
from ftc_assets.web.summaries import PUBLISHERS, SPENDING
from ftc_assets.web.visits import PageOfRows, Rows

MAX_LIMIT = 1000

Limit = Annotated[int, Query(ge=1, le=MAX_LIMIT, description="Rows on a page")]
Words = Annotated[Text, Query(description="Words to look for")]


class Reply(BaseModel):
    success: bool
    error: str | None = Field(description="Why the request failed")
    result: list[dict[str, Any]] | dict[str, Any] | None
    count: int | None = Field(None, description="For a search, how many bodies fit")
    approximate: bool | None = Field(None, description="For a search, that no name fits and these are the nearest")
    warning: str | None = Field(None, description="What the answer may lack, such as months missing from a total")
    flows: list[dict[str, Any]] | None = Field(None, description="For unfiltered totals, purchases and transfers apart")
    next: str | None = Field(None, description="For a list, the address of the next page")
    previous: str | None = None


@dataclass
class Pager:
    """The page of a list that a program asks for."""

    request: Request
    edition: Current
    page: PageNumber = 1
    limit: Limit = 100

    def reply(self, rows: Rows | PageOfRows, notes: Iterable[str | None] = (), **more: object) -> Response:
        page = rows if isinstance(rows, PageOfRows) else PageOfRows.of(rows, self.page, self.limit)
        warning = " ".join(filter(None, notes)) or None
        return _reply(page.rows, **more, warning=warning, next=self._at(page.next), previous=self._at(self.page - 1))

    def _at(self, page: int | None) -> str | None:
        return str(self.request.url.include_query_params(page=page)) if page else None


@dataclass
class ShortPager(Pager):
    limit: Limit = 10


Paged = Annotated[Pager, Depends()]
PagedByTens = Annotated[ShortPager, Depends()]


async def _refuse_unknown_parameters(request: Request) -> None:
    """A misspelt filter would otherwise pass off the grand total as the answer."""
    operation = request.app.openapi()["paths"][request.scope["route"].path_format]["get"]
    known = [parameter["name"] for parameter in operation.get("parameters", []) if parameter["in"] == "query"]
    if unknown := [name for name in request.query_params if name not in known]:
        raise HTTPException(
            400, f"There is no parameter '{unknown[0]}'. This route takes: {', '.join(known) or 'none'}."
        )


def new_router() -> APIRouter:
    return APIRouter(
        prefix="/api/v1",
        tags=["JSON"],
        dependencies=[Depends(_refuse_unknown_parameters)],
        responses={200: {"model": Reply}, "4XX": {"model": Reply}},
    )


router = new_router()


@router.get("/organisations")
def organisations(database: Database, filters: Filtered, pager: PagedByTens, q: Words = "") -> Response:
    """Search by present or former name, or by id, as `ftc search` does."""
    edition, page, limit = pager.edition, pager.page, pager.limit
    found = search(database, q, filters, limit, (page - 1) * limit, lambda: edition.matcher)
    unloaded = unloaded_registers(edition.manifest, found.exact, filters.register_names)
    hits = PageOfRows(found.hits, page, found.total > page * limit)
    return pager.reply(hits, [unloaded], count=found.total, approximate=found.approximate)


@router.get("/organisations/{org_id:path}")
def organisation(database: Database, org_id: Text) -> Response:
    """One body by any of its ids: its records, links, relatives, areas, changes and totals, as `ftc show` gives."""
    return _reply(profile(database, one_body(database, org_id)))


@router.get("/payments")
def payments(database: Database, of: Selected, pager: Paged) -> Response:
    """Payment lines, latest first, each with its file, sheet and row. `warning` says what may be missing."""
    return pager.reply(spending.payments(database, of).page, PaymentSum(database, of).notes(pager.edition.manifest))


@router.get("/totals")
def totals(database: Database, by: Groupings, of: Selected, pager: Paged) -> Response:
    """The sum and number of payments in each group, with a row for each currency. `warning` says what they lack."""
    flows = pager.edition.summary(SPENDING)["flows"] if of == spending.EVERYTHING else None
    notes = PaymentSum(database, of).notes(pager.edition.manifest)
    return pager.reply(spending.totals(database, *by, of=of).page, notes, flows=flows)


@router.get("/comparison")
def comparison(
    database: Database,
    of: Selected,
    pager: Paged,
    compare: Annotated[Text, Query(description="A calendar or financial year, such as `2026` or `2025-26`")],
    against: Against = None,
    by: Annotated[Compared, Query(description="A row for each `supplier`, `group` or `publisher`")] = "supplier",
) -> Response:
    """Whose income changed most between two years, over the months that a publisher's files cover in both."""
    years = Comparison.typed(database, of, compare, against)
    return pager.reply(years.changes(by).page, years.notes())


@router.get("/groups")
def groups(database: Database, by: Groupings, of: Selected, pager: Paged) -> Response:
    """What each group was paid, by today's owners, largest first. A body that is in no group counts alone."""
    return pager.reply(ranking(database, of, *by).page, [ranking_note(pager.edition.manifest)])


@router.get("/groups/{head:path}")
def group(edition: Current, database: Database, head: Text, of: Selected) -> Response:
    """A body and all that it owns today, with what each was paid, as `ftc payments --group` gives."""
    found = find_group(database, head)
    if of.payee:
        raise HTTPException(400, "A group is chosen by the id in the address, so this route takes no other.")
    of = replace(of, payee=spending.Payee.of(database, found))
    paid, notes = paid_by_member(database, found, of), list(PaymentSum(database, of).notes(edition.manifest))
    return _reply({"members": found.members, "paid": paid, "lookalikes": lookalikes(database, found), "notes": notes})


@router.get("/publishers")
def publishers(edition: Current) -> Response:
    """The publishers, each with the months that its files span and how many of those are gaps."""
    return _reply(list(edition.summary(PUBLISHERS).values()))


@router.get("/publishers/{publisher:path}/coverage")
def coverage(edition: Current, database: Database, publisher: Text) -> Response:
    """Whether each month has `payments`, is a `nil` return, or is `partial`, `missing` or `unreadable`."""
    return _reply(spending.coverage(database, known_publisher(edition, publisher)["publisher"]).all())


@router.get("/funding")
def programmes(
    database: Database,
    wanted: FundingFilters,
    pager: PagedByTens,
    q: Words = "",
    include_deleted: IncludeDeleted = None,
) -> Response:
    """Search the funding programmes."""
    found, warning = search_programmes(database, q, wanted, bool(include_deleted))
    return pager.reply(found, [warning])


@router.get("/funding/changes")
def changes(database: Database, wanted: FundingFilters, since: Since, pager: PagedByTens) -> Response:
    """The programmes that are new, changed, gone or back, newest first, with what changed."""
    return pager.reply(partial(programme_changes, database, wanted.condition, since, NOT_SERVED))


@router.get("/funding/{programme_id}")
def programme(database: Database, programme_id: Text) -> Response:
    """One programme, by its `id_url` or `id_hash`, with its history."""
    return _reply(served_programme(database, programme_id))


@router.get("/sources")
def sources(edition: Current) -> Response:
    """How each source stands, as `ftc status` says."""
    return _reply([status.as_record() for status in statuses(edition)])


def _reply(result: object, **more: object) -> Response:
    return Json({"success": True, "error": None, **more, "result": result})
