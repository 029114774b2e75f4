"""Adds columns of `body` to the matches of a user's rows, and sums those up."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.matching.rows import Row
from ftc_assets.queries.bodies import body_columns
from ftc_assets.queries.unloaded import unloaded_registers, unloaded_warnings
from ftc_assets.schema.bodies import BODY
from ftc_assets.storage.database import connect
from ftc_assets.storage.manifest import Manifest
from ftc_assets.storage.store import Store


def details_named(typed: Iterable[str], own_register: object = None) -> list[str]:
    """The columns of `body` that these texts name, each of which may list several."""
    names = [name.strip().lower().replace(" ", "_") for text in typed for name in text.split(",") if name.strip()]
    for name in (name for name in names if name not in BODY.names):
        close = get_close_matches(name, BODY.names, n=1)
        hint = f"Did you mean {close[0]}? " if close else ""
        raise FtcError(f"A body has no column '{name}'. {hint}Its columns are: {', '.join(BODY.names)}.")
    if names and own_register:
        raise FtcError("Columns can be added only from the store's bodies, so not when matching to your own register.")
    return list(dict.fromkeys(names))


def with_details(matches: pa.Table, columns: Sequence[str], database: DuckDBPyConnection) -> pa.Table:
    """They are filled for matched rows alone, as a suggestion's details would pass for the row's own."""
    statuses = zip(matches["match_id"].to_pylist(), matches["match_status"].to_pylist(), strict=True)
    ids = [org_id if status == "matched" else "" for org_id, status in statuses]
    bodies = body_columns(database, set(filter(None, ids)), columns) if columns else {}
    for field in map(BODY.arrow.field, columns):
        values = [bodies.get(org_id, {}).get(field.name) for org_id in ids]
        matches = matches.append_column(field, pa.array(values, field.type))
    return matches


def with_stored_details(matches: pa.Table, columns: Sequence[str], store: Store) -> pa.Table:
    if not columns:
        return matches
    with connect(store, [BODY]) as database:
        return with_details(matches, columns, database)


def outcome_of(rows: Sequence[Row], matches: pa.Table, manifest: Manifest | None) -> Iterator[str]:
    """Sentences on how many rows matched and, unless the user's own register was asked, on what the store lacks."""
    statuses = zip(rows, matches["match_status"].to_pylist(), strict=True)
    counts = Counter(status for row, status in statuses if row.name or row.ids)
    yield f"{counts['matched']:,} matched, {counts['review']:,} to review and {counts['none']:,} not found."
    if manifest and (caveat := unloaded_registers(manifest, found=not counts["none"])):
        yield caveat
    has_warnings = {"warnings", "warning_details"} & set(matches.column_names)
    if manifest and has_warnings and (caveat := unloaded_warnings(manifest)):
        yield caveat
