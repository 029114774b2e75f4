"""Makes the page, downloads and API route for a kind of award."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from ftc_assets.queries.awards import Awards, groupings
from ftc_assets.schema.awards import AwardKind
from ftc_assets.web import api
from ftc_assets.web.downloads import download
from ftc_assets.web.faults import keeps_its_form
from ftc_assets.web.parameters import Blankable, Database, Narrowed, Text, Texts, Year
from ftc_assets.web.visits import ToAList

_Grouped = Annotated[
    Blankable[bool], Query(description="Include all that the body owns today. With no body, rank the groups")
]


def award_router(kind: AwardKind) -> APIRouter:
    giver, receiver = kind.giver.word, kind.receiver.word

    def chosen(
        database: Database,
        criteria: Narrowed,
        body: Annotated[Blankable[Text], Query(description=f"An id of the {receiver}, or words of its name")] = None,
        given_by: Annotated[Blankable[Text], Query(alias=giver, description=f"The same for the {giver}")] = None,
        group: _Grouped = None,
        year: Annotated[Blankable[Year], Query(description="The calendar year")] = None,
    ) -> Awards:
        return Awards.typed(database, kind, body, given_by, bool(group), criteria, year)

    async def totalled_by(
        awards: Annotated[Awards, Depends(chosen)],
        by: Annotated[Texts, Query(description=f"Any of: {', '.join(groupings(kind))}")] = (),
        group: _Grouped = None,
    ) -> list[str]:
        return awards.totalled_by(by, bool(group))

    form = keeps_its_form("awards.html", kind=kind, groupings=groupings(kind))
    router, in_json = APIRouter(), api.new_router()

    @router.get(f"/{kind.name}", include_in_schema=False, dependencies=[form])
    def page(
        visit: ToAList, awards: Annotated[Awards, Depends(chosen)], by: Annotated[list[str], Depends(totalled_by)]
    ) -> Response:
        listing = awards.totals(*by) if by else awards.lines()
        if visit.filetype:
            name = " by ".join([" ".join([awards.title, *awards.criteria.phrases()]), *by])
            return download(listing.batches(), name.lower(), visit.filetype)
        return visit.render(
            "awards.html",
            kind=kind,
            awards=awards,
            by=by,
            groupings=groupings(kind),
            is_loaded=bool(visit.edition.manifest.files_of(kind.lines)),
            totals=awards.totals().all(),
            listed=visit.page_of(listing.page),
            notes=list(awards.notes(visit.edition.manifest)),
        )

    description = f"Each {kind.noun} with its source, latest first; or with `by`, totals with a row for each currency."

    @in_json.get(f"/{kind.name}", name=kind.name, description=description)
    def rows(
        awards: Annotated[Awards, Depends(chosen)], by: Annotated[list[str], Depends(totalled_by)], pager: api.Paged
    ) -> Response:
        listing = awards.totals(*by) if by else awards.lines()
        return pager.reply(listing.page, awards.notes(pager.edition.manifest))

    router.include_router(in_json)
    return router
