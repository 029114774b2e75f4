"""Turns an answer into a page or into JSON."""

from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse, JSONResponse
from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PackageLoader, StrictUndefined

from ftc_assets.catalogue import SUBJECTS
from ftc_assets.exports.plain_values import to_json
from ftc_assets.queries import formats, passages
from ftc_assets.queries.bodies import trouble_of
from ftc_assets.queries.registers import slug_of
from ftc_assets.web import labels
from ftc_assets.web.safety import may_be_indexed
from ftc_assets.wording import counted

_TEMPLATES = Environment(
    loader=ChoiceLoader([PackageLoader("ftc_assets.web"), FileSystemLoader([s.path("templates") for s in SUBJECTS])]),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=lambda value: "" if value is None else value,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {"address": labels.address, "abridged": passages.abridged, "long_passage": passages.LONG_PASSAGE}
_TEMPLATES.filters |= {
    "number": "{:,}".format,
    "money": formats.money,
    "rough_money": formats.rough_money,
    "trouble": trouble_of,
    "counted": counted,
    "day": formats.day,
    "month": formats.month,
    "web_address": labels.web_address,
    "domain": labels.domain_of,
    "words": labels.words,
    "field": labels.field,
    "value": labels.value,
    "cell": labels.cell,
    "filled_columns": labels.filled_columns,
    "narrowest": labels.narrowest,
    "with_days": labels.with_days,
    "slug": slug_of,
    "zip": zip,
    "with_code": formats.with_code,
}
_TEMPLATES.tests["org_id"] = labels.is_org_id


class Json(JSONResponse):
    """Spells dates and amounts as the command line does."""

    def render(self, content: object) -> bytes:
        return to_json(content).encode(errors="replace")


def render(request: Request, template: str, status_code: int = 200, **context: Any) -> HTMLResponse:
    def here(**changes: object) -> str:
        """This page's address, with some parameters changed."""
        given: dict[str, object] = {name: request.query_params.getlist(name) for name in request.query_params}
        return labels.address("", **given | changes) or "?"

    common = {
        "sample": request.app.state.editions.store.sample,
        "menu": request.app.state.menu,
        "may_be_indexed": may_be_indexed(request.url.path),
        "path": request.url.path,
        "here": here,
        "given": request.query_params,
        "fault": "",
    }
    return HTMLResponse(_TEMPLATES.get_template(template).render(common | context), status_code)
