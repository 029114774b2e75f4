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


def award_router(kind: AwardKind) -> APIRouter:
    giver, receiver = kind.giver.word, kind.receiver.word

    def chosen(
        database: Database,
        criteria: Narrowed,
        body: Annotated[Blankable[Text], Query(description=f"An id of the {receiver}, or words of its name")] = None,
        given_by: Annotated[Blankable[Text], Query(alias=giver, description=f"The same for the {giver}")] = None,
        group: Annotated[
            Blankable[bool], Query(description="Include all that the body owns today. With no body, rank the groups")
        ] = None,
        year: Annotated[Blankable[Year], Query(description="The calendar year")] = None,
        by: Annotated[Texts, Query(description=f"Any of: {', '.join(groupings(kind))}")] = (),
    ) -> Awards:
        return Awards.typed(database, kind, body, given_by, bool(group), criteria, year, by)

    form = keeps_its_form("awards.html", kind=kind, groupings=groupings(kind))
    router, in_json = APIRouter(), api.new_router()

    @router.get(f"/{kind.name}", include_in_schema=False, dependencies=[form])
    def page(visit: ToAList, awards: Annotated[Awards, Depends(chosen)]) -> Response:
        if visit.filetype:
            name = " by ".join([" ".join([awards.title, *awards.criteria.phrases()]), *awards.by])
            return download(awards.listing().batches(), name.lower(), visit.filetype)
        return visit.render(
            "awards.html",
            kind=kind,
            awards=awards,
            groupings=groupings(kind),
            is_loaded=bool(visit.edition.manifest.files_of(kind.lines)),
            totals=awards.totals().all(),
            listed=visit.page_of(awards.listing().page),
            notes=list(awards.notes(visit.edition.manifest)),
        )

    description = f"Each {kind.noun} with its source, latest first; or with `by`, totals with a row for each currency."

    @in_json.get(f"/{kind.name}", name=kind.name, description=description)
    def rows(awards: Annotated[Awards, Depends(chosen)], pager: api.Paged) -> Response:
        return pager.reply(awards.listing().page, awards.notes(pager.edition.manifest))

    router.include_router(in_json)
    return router
