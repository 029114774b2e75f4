"""What all registers share: the record that they map to, and the links that they may state."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.source import Source
from ftc_assets.reading import lists, values
from ftc_assets.reading.identifiers import org_id
from ftc_assets.reading.rows import Rows
from ftc_assets.reading.values import Values
from ftc_assets.schema.linkage import OTHER_NAME
from ftc_assets.schema.organisations import REGISTER_LINK, REGISTER_RECORD
from ftc_assets.schema.table import Table
from ftc_assets.sources.registers.supplements import shipped

CLOSED_REGISTERS = "https://raw.githubusercontent.com/drkane/registers-backup/main"
"""Frozen copies of the GOV.UK registers, which closed in 2021."""

_ONE_LINE = ("name", "streetAddress", "addressLocality", "addressRegion", "addressCountry", "telephone", "parent")


@dataclass(frozen=True, kw_only=True)
class Register(Source):
    tables: tuple[Table, ...] = (REGISTER_RECORD, REGISTER_LINK)


def emit_organisations(load: Load, rows: Rows, into: Table = REGISTER_RECORD, /, **fields: Any) -> None:
    """Emit a record for each row. The fields are columns of `organisation`, each a Series or one value for all.

    Postcodes, URLs, spacing and lists are cleaned here. `orgIDs` need only hold ids other than the record's own and
    its company's. `organisationTypePrimary` defaults to the first type. `stand_in=True` marks records whose id
    another register issues.
    """
    record = pd.DataFrame(fields, index=rows.index, copy=False)
    for name in record.columns.intersection(list(_ONE_LINE)):
        record[name] = values.one_line(record[name])
    for name, clean in (("postalCode", values.postcode), ("url", values.url), ("description", values.plain_text)):
        if name in record:
            record[name] = clean(record[name])
    if "alternateName" in record:
        other_names = lists.cleaned(record["alternateName"], values.plain_text)
        record["alternateName"] = lists.distinct(other_names, other_than=record["name"])

    ids = [record["id"]]
    ids += [org_id("GB-COH", record["companyNumber"])] if "companyNumber" in record else []
    ids += [record["orgIDs"]] if "orgIDs" in record else []
    record["orgIDs"] = lists.distinct(lists.listed(*ids))
    record["organisationType"] = lists.distinct(record["organisationType"])
    defaults = {
        "alternateName": lists.empty(rows.index),
        "organisationTypePrimary": lists.first(record["organisationType"]),
        "stand_in": False,
    }
    rows.reject(record["name"].isna(), "has no name")
    load.emit(into, {**defaults, **{str(name): column for name, column in record.items()}}, rows)


def emit_links(load: Load, rows: Rows, a: Values, b: Values, relationship: "Values | str", **fields: Any) -> None:
    """Emit a link for each row: `a` is the same as `b`, is succeeded by it (`successor`), or is its `parent`."""
    rows.reject(a.isna() | b.isna(), "lacks one of its two ids")
    columns = {"organisation_id_a": a, "organisation_id_b": b, "relationship": relationship, **fields}
    load.emit(REGISTER_LINK, columns, rows.where(a != b))


def emit_pairs(load: Load, pairs: Iterable[tuple[str | None, str | None]], relationship: str, **fields: str) -> None:
    """Emit links that were worked out from nested records, once each. A pair that lacks an id is left out."""
    rows = Rows.from_records("", ("a", "b"), [{"a": a, "b": b} for a, b in dict.fromkeys(pairs) if a and b])
    emit_links(load, rows, rows["a"], rows["b"], relationship, **fields)


def emit_shipped_names(load: Load, table: str) -> None:
    """Emit the names that one of our own tables has for the records that were emitted."""
    rows = Rows.from_records("", ("id", "name", "role", "until"), shipped_for(load, table))
    columns = {"org_id": rows["id"], "name": rows["name"], "role": rows["role"], "until": rows.date("until")}
    load.emit(OTHER_NAME, columns, rows)


def shipped_for(load: Load, table: str) -> list[dict[str, str]]:
    """The rows of one of our own tables whose `id` is that of a record. Call it once all records are emitted."""
    ids = set(load.result(REGISTER_RECORD)["id"].to_pylist())
    return [row for row in shipped(table) if row["id"] in ids]


def first_of_each(rows: Rows, key: Values) -> Rows:
    """One row for each key. Rows with no key stay, to be set aside."""
    key = key[rows.index]
    return rows.where(key.isna() | ~key.duplicated())
