"""What corporate groups were paid."""

from dataclasses import replace

from fastapi import APIRouter, Response

from ftc_assets.queries.group_spending import lookalikes, paid_by_member, ranking
from ftc_assets.queries.groups import find_group, ranking_note
from ftc_assets.queries.payment_notes import PaymentSum
from ftc_assets.queries.spending import Payee
from ftc_assets.web.downloads import download, download_records
from ftc_assets.web.faults import keeps_its_form
from ftc_assets.web.parameters import Database, Selected, Text
from ftc_assets.web.visits import ToAList

LOOKALIKES_SHOWN = 20

router = APIRouter(include_in_schema=False, dependencies=[keeps_its_form("groups.html", group=None)])


@router.get("/groups")
def groups(visit: ToAList, database: Database, chosen: Selected) -> Response:
    listing = ranking(database, chosen)
    if visit.filetype:
        return download(listing.batches(), " ".join(["groups", *chosen.phrases()]).lower(), visit.filetype)
    return visit.render(
        "groups.html",
        group=None,
        chosen=chosen,
        listed=visit.page_of(listing.page),
        notes=[ranking_note(visit.edition.manifest)],
    )


@router.get("/groups/{head:path}")
def group(visit: ToAList, database: Database, head: Text, chosen: Selected) -> Response:
    found = find_group(database, head)
    paid = PaymentSum(database, replace(chosen, payee=Payee.of(database, found)))
    members = paid_by_member(database, found, paid.chosen)
    if visit.filetype:
        return download_records(members, members[0], f"group of {found.name}".lower(), visit.filetype)
    return visit.render(
        "groups.html",
        group=found,
        chosen=replace(chosen, payee=None),
        totals=paid.totals,
        listed=visit.page_of(members),
        lookalikes=lookalikes(database, found)[:LOOKALIKES_SHOWN],
        notes=paid.notes(visit.edition.manifest, with_doubts=False),
    )
