"""What corporate groups were paid."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response

from ftc_assets.queries import spending
from ftc_assets.queries.group_spending import lookalikes, paid_by_member, ranking
from ftc_assets.queries.groups import find_group, group_notes, ranking_note
from ftc_assets.queries.payment_notes import payment_notes
from ftc_assets.web.downloads import download, download_records
from ftc_assets.web.faults import keeps_its_form
from ftc_assets.web.parameters import Current, Database, Download, PageNumber, PageOfRows, Selected, Text, slices_of
from ftc_assets.web.rendering import render
from ftc_assets.web.summaries import PUBLISHERS

LOOKALIKES_SHOWN = 20

router = APIRouter(include_in_schema=False, dependencies=[keeps_its_form("groups.html", group=None)])


@router.get("/groups")
def groups(
    request: Request,
    edition: Current,
    database: Database,
    chosen: Selected,
    page: PageNumber = 1,
    filetype: Download = None,
) -> Response:
    listing = ranking(database, chosen)
    if filetype:
        return download(listing.batches(), " ".join(["groups", *chosen.phrases()]).lower(), filetype)
    return render(
        request,
        "groups.html",
        group=None,
        chosen=chosen,
        listed=PageOfRows.of(listing.page, page),
        notes=[ranking_note(edition.manifest)],
        publishers=edition.summary(PUBLISHERS),
    )


@router.get("/groups/{head:path}")
def group(
    request: Request,
    edition: Current,
    database: Database,
    head: Text,
    chosen: Selected,
    page: PageNumber = 1,
    filetype: Download = None,
) -> Response:
    found = find_group(database, head)
    chosen = replace(chosen, payee=spending.Payee.of(database, found.ids))
    members = paid_by_member(database, found, chosen)
    if filetype:
        return download_records(members, members[0], f"group of {found.name}".lower(), filetype)
    by_publisher = spending.totals(database, "publisher", of=chosen).all()
    return render(
        request,
        "groups.html",
        group=found,
        chosen=chosen,
        totals=spending.rolled_up(by_publisher),
        listed=PageOfRows.of(slices_of(members), page),
        lookalikes=lookalikes(database, found)[:LOOKALIKES_SHOWN],
        notes=[*group_notes(edition.manifest, found), *payment_notes(database, chosen, by_publisher)],
        publishers=edition.summary(PUBLISHERS),
    )
