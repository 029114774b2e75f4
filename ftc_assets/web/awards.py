"""Makes the page, downloads and API route for a kind of award."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from ftc_assets.queries.awards import Awards, Sought, groupings
from ftc_assets.schema.awards import AwardKind
from ftc_assets.web import api
from ftc_assets.web.downloads import download
from ftc_assets.web.parameters import (
    Blankable,
    Current,
    Database,
    Download,
    Narrowed,
    PageNumber,
    PageOfRows,
    Text,
    Texts,
    Year,
)
from ftc_assets.web.rendering import render


def award_router(kind: AwardKind) -> APIRouter:
    giver, receiver = kind.giver.word, kind.receiver.word

    def chosen(
        database: Database,
        criteria: Narrowed,
        body: Annotated[Blankable[Text], Query(description=f"An id of the {receiver}, or words of its name")] = None,
        given_by: Annotated[Blankable[Text], Query(alias=giver, description=f"The same for the {giver}")] = None,
        group: Annotated[Blankable[bool], Query(description="Include all that the body owns today")] = None,
        year: Annotated[Blankable[Year], Query(description="The calendar year")] = None,
    ) -> Awards:
        to = Sought.of(database, body, bool(group)) if body else None
        by = Sought.of(database, given_by, bool(group) and not body) if given_by else None
        return Awards(database, kind, to, by, criteria, year).of_either_side()

    router, in_json = APIRouter(), api.new_router()

    @router.get(f"/{kind.name}", include_in_schema=False)
    def page(
        request: Request,
        edition: Current,
        awards: Annotated[Awards, Depends(chosen)],
        by: Annotated[Texts, Query()] = (),
        page: PageNumber = 1,
        filetype: Download = None,
    ) -> Response:
        by = tuple(filter(None, by))
        listing = awards.totals(*by) if by else awards.lines()
        if filetype:
            return download(listing.batches(), "-by-".join([kind.name, *by]), filetype)
        return render(
            request,
            "awards.html",
            kind=kind,
            awards=awards,
            given=request.query_params,
            by=by,
            groupings=groupings(kind),
            is_loaded=bool(edition.manifest.files_of(kind.lines)),
            totals=awards.totals().all(),
            listed=PageOfRows.of(listing.page, page),
            notes=list(awards.notes(edition.manifest)),
        )

    description = f"Each {kind.noun} with its source, latest first; or with `by`, totals with a row for each currency."

    @in_json.get(f"/{kind.name}", name=kind.name, description=description)
    def rows(
        request: Request,
        edition: Current,
        awards: Annotated[Awards, Depends(chosen)],
        by: Annotated[Texts, Query(description=f"Any of: {', '.join(groupings(kind))}")] = (),
        page: PageNumber = 1,
        limit: api.Limit = 100,
    ) -> Response:
        listing = awards.totals(*by) if by else awards.lines()
        warning = " ".join(awards.notes(edition.manifest))
        return api.paged(request, PageOfRows.of(listing.page, page, limit), warning=warning)

    router.include_router(in_json)
    return router
