"""The pages and API routes for grants, and for who funds bodies like this one."""

from typing import Annotated

from fastapi import Query, Response

from ftc_assets.sources.grants.queries import LikelyFunders
from ftc_assets.sources.grants.tables import GRANT_AWARD, GRANTS
from ftc_assets.web import api
from ftc_assets.web.awards import award_router
from ftc_assets.web.downloads import download
from ftc_assets.web.faults import keeps_its_form
from ftc_assets.web.parameters import Blankable, Database, Text, Texts
from ftc_assets.web.visits import ToAList

_Body = Annotated[Blankable[Text], Query(description="Any id of a charity")]
_Causes = Annotated[Texts, Query(description="Codes or labels of causes, in place of its own")]
_Areas = Annotated[Texts, Query(description="Names or GSS codes of areas, in place of its own; or `anywhere`")]

router, _in_json = award_router(GRANTS), api.new_router()
MENU = (("/grants", "Grants"),)


@router.get("/funders", include_in_schema=False, dependencies=[keeps_its_form("funders.html")])
def funders_page(
    visit: ToAList, database: Database, body: _Body = None, cause: _Causes = (), area: _Areas = ()
) -> Response:
    causes, areas = [*filter(None, cause)], [*filter(None, area)]
    listed, note, is_loaded = None, "", bool(visit.edition.manifest.files_of(GRANT_AWARD))
    if body or causes or areas:
        found = LikelyFunders.of(database, body, causes, areas)
        if visit.filetype:
            return download(
                found.rows.batches(), " ".join(["funders", body or "", *causes, *areas]).lower(), visit.filetype
            )
        listed, note = visit.page_of(found.rows.page), found.explanation
    return visit.render("funders.html", listed=listed, note=note, is_loaded=is_loaded)


@_in_json.get("/funders", name="funders")
def funders(
    database: Database, pager: api.Paged, body: _Body = None, cause: _Causes = (), area: _Areas = ()
) -> Response:
    """Who has funded bodies with the same cause in the same area, those that funded the most first."""
    found = LikelyFunders.of(database, body, cause, area)
    return pager.reply(found.rows.page, [found.explanation])


router.include_router(_in_json)
