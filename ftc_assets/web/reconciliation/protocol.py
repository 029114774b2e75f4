"""What a client may send, and the service's description of itself."""

from importlib.metadata import version
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, Field, RootModel

from ftc_assets.queries.registers import slug_of

BATCH_SIZE = 100
MAX_BATCH = 1000
"""Queries, or ids to extend, in one request. It is above `BATCH_SIZE` for the scripts that do not read a manifest."""
MAX_CANDIDATES = 50
MAX_PROPERTIES = 100

Suggested = Literal["entity", "type", "property"]

ANY_ORGANISATION = {"id": "Organization", "name": "Any organisation"}


class Entity(BaseModel):
    id: str


Value = str | int | float | bool | Entity | None


class PropertyValue(BaseModel):
    pid: str
    v: Value | list[Value]

    @property
    def text(self) -> str:
        value = next(iter(self.v), None) if isinstance(self.v, list) else self.v
        return value.id if isinstance(value, Entity) else "" if value is None else str(value).strip()


class ReconciliationQuery(BaseModel, coerce_numbers_to_str=True):
    query: str | None = None
    type: str | list[str] | None = None
    limit: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    properties: Annotated[list[PropertyValue], Field(max_length=MAX_PROPERTIES)] = []

    def value_of(self, *pids: str) -> str | None:
        return next((given.text for given in self.properties if given.pid in pids and given.text), None)


class QueryBatch(RootModel[dict[str, ReconciliationQuery]]):
    pass


class ExtensionQuery(BaseModel):
    ids: list[str]
    properties: Annotated[list[Entity], Field(max_length=MAX_PROPERTIES)]


def as_type(title: str) -> dict[str, str]:
    return {"id": slug_of(title), "name": title}


def manifest(site: str, endpoint: str, name: str, types: list[dict[str, str]]) -> dict[str, Any]:
    def service(path: str) -> dict[str, str]:
        return {"service_url": site + endpoint, "service_path": path}

    return {
        "versions": ["0.2"],
        "name": name,
        "serviceVersion": version("ftc-assets"),
        "documentation": f"{site}/api",
        "identifierSpace": "http://org-id.guide",
        "schemaSpace": "https://schema.org",
        "defaultTypes": types,
        "batchSize": BATCH_SIZE,
        "view": {"url": site + "/orgid/{{id}}"},
        "preview": {"url": site + "/orgid/{{id}}/preview", "width": 430, "height": 300},
        "suggest": {
            kind: service(f"/suggest/{kind}") | {"flyout_service_path": f"/suggest/{kind}/flyout?id=${{id}}"}
            for kind in get_args(Suggested)
        },
        "extend": {"propose_properties": service("/extend/propose"), "property_settings": []},
    }
