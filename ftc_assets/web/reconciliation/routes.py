"""The endpoint, which does three jobs, and the services beside it."""

from collections.abc import Collection, Sized
from typing import Annotated, Any, NamedTuple, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from markupsafe import Markup
from pydantic import BaseModel, ValidationError

from ftc_assets.search.finder import Filters, search
from ftc_assets.web.editions import Edition
from ftc_assets.web.faults import describe
from ftc_assets.web.findthatcharity import known_types
from ftc_assets.web.labels import address, one_line_about
from ftc_assets.web.parameters import Blankable, Current, Database, Text
from ftc_assets.web.reconciliation import extension
from ftc_assets.web.reconciliation.candidates import (
    ANY_TYPE,
    ID_PROPERTIES,
    POSTCODE_PROPERTIES,
    chosen_types,
    reconcile,
)
from ftc_assets.web.reconciliation.protocol import (
    ANY_ORGANISATION,
    MAX_BATCH,
    ExtensionQuery,
    QueryBatch,
    Suggested,
    as_type,
    manifest,
)
from ftc_assets.web.rendering import Json
from ftc_assets.web.safety import MAX_BODY_MB
from ftc_assets.web.summaries import TYPES

SUGGESTIONS = 10
DEFAULT_TYPES = 12

Model = TypeVar("Model", bound=BaseModel)
Prefix = Annotated[Text, Query(description="What has been typed so far")]
Cursor = Annotated[int, Query(ge=0, le=10_000, description="How many suggestions to skip")]


class Endpoint(NamedTuple):
    path: str
    slugs: Collection[str]
    """The types that it is for; none for all."""


async def _endpoint(request: Request, edition: Current) -> Endpoint:
    joined = request.path_params.get("types", "")
    slugs = () if joined.lower() in ANY_TYPE else known_types(edition, joined)
    return Endpoint(address("/reconcile", "+".join(slugs)) if slugs else "/reconcile", slugs)


Here = Annotated[Endpoint, Depends(_endpoint)]

router = APIRouter(tags=["Reconciliation"])
_service = APIRouter()


@_service.get("/suggest/entity")
@_service.get("/suggest", include_in_schema=False)
def suggest_entity(
    edition: Current,
    database: Database,
    here: Here,
    prefix: Prefix = "",
    cursor: Cursor = 0,
    kind: Annotated[Text, Query(alias="type", description="Only bodies of this type")] = "",
) -> Response:
    """Bodies with a name, present or former, whose words begin with these. An id finds its body."""
    asked = chosen_types(kind, here.slugs)
    filters = Filters(types=tuple(slug for slug in asked if slug in edition.summary(TYPES)))
    if not prefix.strip() or (asked and not filters.types):
        return Json({"result": []})
    hits = search(database, prefix, filters, SUGGESTIONS, cursor, lambda: edition.matcher).hits
    return Json({"result": [_suggestion(hit) for hit in hits]})


@_service.get("/suggest/type")
def suggest_type(edition: Current, prefix: Prefix = "", cursor: Cursor = 0) -> Response:
    """The types of the loaded bodies."""
    return _fitting([ANY_ORGANISATION, *_types(edition)], prefix, cursor)


@_service.get("/suggest/property")
def suggest_property(prefix: Prefix = "", cursor: Cursor = 0) -> Response:
    """Properties. Of them `postalCode`, `org_id`, `charityNumber` and `companyNumber` also help a query."""
    return _fitting(_properties(), prefix, cursor)


@_service.get("/suggest/{kind}/flyout", include_in_schema=False)
def flyout(request: Request, kind: Suggested, chosen: Annotated[Text, Query(alias="id")]) -> Response:
    """What OpenRefine shows beside the suggestion under the pointer. It asks whether or not this is offered."""
    html = Markup()
    if kind == "entity":
        source = f"{_site(request)}{address('/orgid', chosen, 'preview')}"
        html = Markup('<iframe src="{}" width="100%" height="240" frameborder="0"></iframe>').format(source)
    elif kind == "property" and chosen not in (*POSTCODE_PROPERTIES, *ID_PROPERTIES):
        html = Markup("<p>This can be added as a column, but does not help to match.</p>")
    return Json({"id": chosen, "html": html})


@_service.get("/extend/propose")
@_service.get("/propose_properties", include_in_schema=False)
def propose_properties(
    kind: Annotated[Text, Query(alias="type", description="Any type, or none")] = "",
    limit: Annotated[Blankable[Annotated[int, Query(ge=0)]], Query(description="How many, at most")] = None,
) -> Response:
    """The columns that `extend` can add."""
    return Json({"type": kind, "properties": _properties()[:limit]} | ({} if limit is None else {"limit": limit}))


@_service.get("")
@_service.post("")
@_service.api_route("/", methods=["GET", "POST"], include_in_schema=False)
async def answer(request: Request, edition: Current, here: Here) -> Response:
    """With `queries`, candidates for each name; with `extend`, columns for each id; with neither, the manifest.

    Each is JSON, in the query string or a form field.
    """
    async with request.form(max_part_size=MAX_BODY_MB * 2**20) as form:
        fields = {**request.query_params, **form}
        given = {name: text if isinstance(text, str) else await text.read() for name, text in fields.items()}
    if "queries" in given:
        batch = _parsed(QueryBatch, "queries", given["queries"]).root
        _require_small(batch, "queries")
        return Json(await run_in_threadpool(reconcile, edition, batch, here.slugs))
    if "extend" in given:
        query = _parsed(ExtensionQuery, "extend", given["extend"])
        _require_small(query.ids, "ids")
        return Json(await run_in_threadpool(extension.extend, edition.cursor(), query))
    if request.method == "POST":
        raise HTTPException(400, "Send a form with the field `queries` or `extend`, holding JSON.")
    own = [one for one in _types(edition) if one["id"] in here.slugs]
    name = f"ftc-assets: {', '.join(one['name'] for one in own) or 'UK organisations'}"
    offered = own or [ANY_ORGANISATION, *_types(edition)[:DEFAULT_TYPES]]
    return Json(manifest(_site(request), here.path, name, offered))


router.include_router(_service, prefix="/reconcile")
router.include_router(_service, prefix="/reconcile/{types}", include_in_schema=False)
router.include_router(_service, prefix="/api/v1/reconcile", include_in_schema=False)


def _site(request: Request) -> str:
    return str(request.base_url).rstrip("/")


def _parsed(model: type[Model], field: str, text: str | bytes) -> Model:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        raise HTTPException(400, f"`{field}` is not valid. {describe(error)}") from error


def _require_small(items: Sized, noun: str) -> None:
    if len(items) > MAX_BATCH:
        raise HTTPException(413, f"A request can have at most {MAX_BATCH:,} {noun}, and this has {len(items):,}.")


def _types(edition: Edition) -> list[dict[str, str]]:
    return [as_type(titles[0]) for titles in edition.summary(TYPES).values()]


def _properties() -> list[dict[str, str]]:
    return [{"id": pid, "name": offered.name} for pid, offered in extension.PROPERTIES.items()]


def _fitting(choices: list[dict[str, str]], prefix: str, cursor: int) -> Response:
    fitting = [one for one in choices if any(prefix.strip().casefold() in text.casefold() for text in one.values())]
    return Json({"result": fitting[cursor : cursor + SUGGESTIONS]})


def _suggestion(hit: dict[str, Any]) -> dict[str, Any]:
    other_name = hit["matched_name"] and f"also {hit['matched_name']}"
    return {
        "id": hit["id"],
        "name": hit["name"],
        "description": one_line_about(hit["id"], hit["type"], hit["town"], other_name, active=hit["active"]),
        "notable": [as_type(title) for title in hit["types"] or () if title],
    }
