"""One body's page, and the small one that OpenRefine shows."""

from typing import Any

from fastapi import APIRouter, Response

from ftc_assets.catalogue import SECTIONS, SOURCES
from ftc_assets.errors import UnknownIdError
from ftc_assets.queries import spending
from ftc_assets.queries.bodies import Body, find_bodies, one_body
from ftc_assets.queries.profile import profile
from ftc_assets.queries.spending import Payee, PaymentFilter
from ftc_assets.schema.matching import SUPPLIER_MATCH
from ftc_assets.search.hits import hit_for
from ftc_assets.web.charts import over_time
from ftc_assets.web.parameters import Database, Text
from ftc_assets.web.summaries import PUBLISHERS
from ftc_assets.web.visits import ToAPage

LATEST_PAYMENTS = 5

_AREAS_SHOWN = {
    "Country": {"ctry"},
    "Region": {"RGN/GOR"},
    "County": {"CTY"},
    "Local authority": {"UA", "NMD", "MD", "LONB", "CA", "laua"},
    "Constituency": {"WPC", "pcon"},
    "Ward": {"WD", "ward"},
}

router = APIRouter(include_in_schema=False)


@router.get("/orgid/{org_id:path}/preview")
def preview(visit: ToAPage, database: Database, org_id: Text) -> Response:
    return visit.render("preview.html", **_about(one_body(database, org_id)))


@router.get("/orgid/{org_id:path}")
def organisation(visit: ToAPage, database: Database, org_id: Text) -> Response:
    bodies = find_bodies(database, org_id.removesuffix(".html"))
    if not bodies:
        raise UnknownIdError(f"No organisation has the id '{org_id}'.")
    if len(bodies) > 1:
        return visit.render("namesakes.html", typed=org_id, bodies=bodies, hit_for=hit_for)
    payee = Payee.of(database, bodies[0])
    known, chosen = profile(database, bodies[0], payee=payee), PaymentFilter(payee)
    paid, publishers = known["paid"], visit.edition.summary(PUBLISHERS)
    return visit.render(
        "organisation.html",
        **_about(bodies[0]),
        known=known,
        totals=spending.rolled_up(paid),
        chart=over_time(spending.rolled_up(paid, "year"), lambda: spending.totals(database, "month", of=chosen).all()),
        payers=spending.rolled_up(paid, "publisher", "publisher_name"),
        payments=spending.payments(database, chosen).page(LATEST_PAYMENTS) if paid else [],
        suppliers=payee.matched,
        doubtful=payee.doubtful,
        has_matches=visit.edition.has(SUPPLIER_MATCH),
        gaps=sum(publishers[one]["gaps"] or 0 for one in {row["publisher"] for row in paid} & publishers.keys()),
        sources=SOURCES,
        sections=[section for section in SECTIONS if known["sections"][section.name]],
    )


def areas_of(body: Body) -> dict[str, dict[str, Any]]:
    """The areas that people know, largest first."""
    return {label: area for label, kinds in _AREAS_SHOWN.items() for area in body.areas if area["geoCodeType"] in kinds}


def _about(body: Body) -> dict[str, Any]:
    return {"body": body, "merged": body.merged(body.id) if body.records else None, "areas": areas_of(body)}
