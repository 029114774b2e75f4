"""The documents of the search indexes, and their mapping."""

import re
from typing import Any

import pyarrow as pa

from ftc_assets.schema.organisations import ORGANISATION
from ftc_assets.schema.table import Table
from ftc_assets.servers.documents import document_id, keeps_id_apart
from ftc_assets.servers.json_form import json_of
from ftc_assets.storage.database import literal, quoted

ANALYSIS = {"analyzer": {"default": {"tokenizer": "standard", "filter": ["lowercase", "asciifolding"]}}}

_CODE = re.compile(r"(?i)(^|_)id(_|$)|ids$|code|number|^(identifier|source|spider|publisher|currency|relationship)$")
_KEYWORD = {"type": "keyword", "ignore_above": 1024}
_PLAIN_TYPES = {pa.bool_(): "boolean", pa.int32(): "integer", pa.int64(): "long", pa.float64(): "double"}

_ORGANISATION_MAPPING = {
    "type": _KEYWORD,
    "geo": {"properties": {"location": {"type": "geo_point", "ignore_malformed": True}}},
    "complete_names": {
        "type": "completion",
        "analyzer": "default",
        "contexts": [{"name": "organisationType", "type": "category"}],
    },
}

# A completion field refuses control characters. It also demands a context of every document and every query: `all`.
_NAMES_AS_WORDS = r"""[
    regexp_extract_all(left(n, 1000), '[^\s\p{Cc}]+') FOR n IN list_prepend(name, alternateName) IF n IS NOT NULL
]"""
_COMPLETE_NAMES = f"""{{
    input: list_sort(list_distinct(flatten([
        [array_to_string(words[first:], ' ') FOR first IN range(1, len(words) + 1)] FOR words IN {_NAMES_AS_WORDS}
    ]))),
    weight: greatest(1, ceil(ln(1 + greatest(latestIncome, 0)::DOUBLE)))::INTEGER,
    contexts: {{organisationType: list_prepend('all', [
        regexp_replace(kind, '\\p{{Cc}}', ' ', 'g') FOR kind IN organisationType IF kind != ''
    ])}}
}}"""
_GEO = "[{location: {lat: area.latitude, lon: area.longitude}} FOR area IN location IF area.latitude IS NOT NULL][1]"


def mapping(table: Table) -> dict[str, Any]:
    fields = {column.name: _field(column.name, column.type) for column in table.columns}
    return fields | _ORGANISATION_MAPPING if table is ORGANISATION else fields


def documents_query(table: Table, organisation_type: str) -> str:
    """SQL for each document's id and its JSON."""
    fields = {
        column.name: f"coalesce({json_of(column)}::VARCHAR, 'null')"
        for column in table.columns
        if not (column.name == "id" and keeps_id_apart(table))
    }
    if table is ORGANISATION:
        extras = {"type": literal(organisation_type), "geo": _GEO, "complete_names": _COMPLETE_NAMES}
        fields |= {name: f"coalesce(to_json({value})::VARCHAR, 'null')" for name, value in extras.items()}
    members = ", ',', ".join(f"""'"{name}":', {value}""" for name, value in fields.items())
    return f"SELECT {document_id(table)} AS id, concat('{{', {members}, '}}') AS body FROM {quoted(table.name)}"


def _field(name: str, kind: pa.DataType) -> dict[str, Any]:
    if pa.types.is_list(kind):
        return _field(name, kind.value_type)
    if pa.types.is_struct(kind):
        return {"properties": {field.name: _field(field.name, field.type) for field in kind}}
    if pa.types.is_decimal(kind):
        return {"type": "scaled_float", "scaling_factor": 10**kind.scale}
    if pa.types.is_temporal(kind):
        return {"type": "date"}
    if pa.types.is_string(kind):
        # Queries written for the 2019 scrapers' index, whose mapping was dynamic, expect `.keyword` on all text.
        return {**(_KEYWORD if _CODE.search(name) else {"type": "text"}), "fields": {"keyword": _KEYWORD}}
    return {"type": _PLAIN_TYPES[kind]}
