"""The history engine, for any table with a key.

A table's `latest` rows are the newest version of every record ever seen; a record that has gone keeps its last
version there, closed. Versions that were replaced never change again, so they are only ever appended.

A clue is a table of some of a table's columns, which picks out the rows that have those values.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from ftc_assets.engine import side_engine
from ftc_assets.schema.table import Table
from ftc_assets.storage.database import column_list, quoted

_ABSENT = -1


@dataclass(frozen=True)
class Advance:
    """What one observation makes of a table."""

    latest: pa.Table
    replaced: pa.Table
    differing: tuple[pa.Table, pa.Table]
    """The stored rows that were not seen as they stood, and the rows seen that were not stored so."""
    new: int
    changed: int
    gone: int

    def __bool__(self) -> bool:
        return bool(self.new or self.changed or self.gone)


@dataclass(frozen=True)
class _Pairing:
    """For each row of `latest`: where its record is among the rows seen, and whether their content is equal."""

    position: NDArray[np.int64]
    equal: NDArray[np.bool_]
    current: NDArray[np.bool_]

    @property
    def seen(self) -> NDArray[np.bool_]:
        return np.asarray(self.position != _ABSENT)


def advance(
    table: Table,
    latest: pa.Table,
    seen: pa.Table,
    at: datetime,
    previously_at: datetime | None = None,
    unknown: Sequence[pa.Table] = (),
    covered: pa.Table | None = None,
) -> Advance:
    """Record one complete observation, made `at`, of a table that was last observed `previously_at`.

    A record that is not seen has gone, unless the clues in `unknown` say that it could not be read this time, or the
    clue `covered` says that the observation does not speak for it.
    """
    pairing = _pair(table, latest, seen)
    unchanged = pairing.current & pairing.equal
    replaced = pairing.seen & ~unchanged
    gone = pairing.current & ~pairing.seen
    if covered is not None and gone.any():
        gone &= fits(latest, [covered])
    if gone.any():
        gone &= ~fits(latest, unknown)

    opened = np.ones(len(seen), dtype=bool)
    opened[pairing.position[unchanged]] = False
    news = seen if opened.all() else seen.filter(opened)
    pieces = [_stamp(latest.filter(gone), valid_to=at, last_seen=previously_at), _stamp(news, valid_from=at)]
    closed = [
        _stamp(latest.filter(replaced & pairing.current), valid_to=at),
        latest.filter(replaced & ~pairing.current),
    ]
    return Advance(
        latest=_amended(table, latest, ~replaced & ~gone, pieces),
        replaced=pa.concat_tables(closed),
        differing=(latest.filter(replaced | (pairing.current & ~pairing.seen)), news),
        new=int(opened.sum() - replaced.sum()),
        changed=int(replaced.sum()),
        gone=int(gone.sum()),
    )


def restate(table: Table, latest: pa.Table, reread: pa.Table) -> pa.Table:
    """Put a new reading of the last observation in place of the old one, so that the difference makes no version."""
    pairing = _pair(table, latest, reread, compare=False)
    affected = pairing.current & pairing.seen
    stamps, content = latest.filter(affected), reread.take(pairing.position[affected])
    columns = [(content if column.compared else stamps)[column.name] for column in table.columns]
    return _amended(table, latest, ~affected, [pa.table(columns, schema=table.arrow)])


def of_same_gist(table: Table, latest: pa.Table, seen: pa.Table) -> pa.Table:
    """The rows that another route has seen, less those that have plainly changed."""
    gists = f"SELECT {column_list(table.key)}, {table.gist} AS gist"
    with side_engine() as database:
        database.register("old", latest).register("new", seen)
        keys = database.sql(f"{gists} FROM new INTERSECT {gists} FROM old").to_arrow_table()
    return seen.filter(_pair(table, seen, keys, compare=False).seen)


def held(table: Table, latest: pa.Table, seen: pa.Table, clues: Sequence[pa.Table]) -> pa.Table:
    """`seen`, with the current version in place of each record that the clues pick out."""
    picked = latest.filter(fits(latest, clues))
    standing = picked.filter(picked["valid_to"].is_null())
    return pa.concat_tables([seen.filter(~_pair(table, seen, standing, compare=False).seen), standing])


def fits(rows: pa.Table, clues: Sequence[pa.Table]) -> NDArray[np.bool_]:
    """Which of the rows any of the clues picks out."""
    picked = np.zeros(len(rows), dtype=bool)
    if len(rows) and any(map(len, clues)):
        with side_engine() as database:
            database.register("old", _numbered(rows))
            picked[database.sql(f"SELECT _row FROM old WHERE {fitting(database, clues)}").fetchnumpy()["_row"]] = True
    return picked


def fitting(database: DuckDBPyConnection, clues: Sequence[pa.Table]) -> str:
    """SQL for whether any of the clues picks out a row of the table `old`."""
    conditions = []
    for clue in filter(len, clues):
        database.register(name := f"clue_{id(clue)}", clue)
        same = " AND ".join(f"{name}.{column} = old.{column}" for column in map(quoted, clue.column_names))
        conditions.append(f"EXISTS (FROM {name} WHERE {same})")
    return f"({' OR '.join(conditions) or 'false'})"


def _numbered(rows: pa.Table) -> pa.Table:
    return rows.append_column("_row", pa.array(np.arange(len(rows))))


def _pair(table: Table, latest: pa.Table, seen: pa.Table, compare: bool = True) -> _Pairing:
    position = np.full(len(latest), _ABSENT)
    equal = np.zeros(len(latest), dtype=bool)
    if len(latest) and len(seen):
        key = list(table.key)
        with side_engine() as database:
            database.register("old", _numbered(latest.select(key))).register("new", _numbered(seen.select(key)))
            joined = f"SELECT old._row AS old, new._row AS new FROM old JOIN new USING ({column_list(key)})"
            pairs = database.sql(joined).fetchnumpy()
            position[pairs["old"]] = pairs["new"]
            if compare:
                equal = _equal(database, table, latest, seen, position)
    return _Pairing(position, equal, latest["valid_to"].is_null().to_numpy(zero_copy_only=False).astype(bool))


def _equal(
    database: DuckDBPyConnection, table: Table, latest: pa.Table, seen: pa.Table, position: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Whether each row of `latest` has the content of the row at its position in `seen`.

    A column at a time, so that no second copy of the table is made.
    """
    equal, places = np.asarray(position != _ABSENT), pa.array(position, mask=position == _ABSENT)
    deciding = [table.digest] if table.digest else [column.name for column in table.columns if column.compared]
    for name in (name for name in deciding if name not in table.key):
        old, new = latest[name], seen[name].take(places)
        if not old.equals(new):
            sides = database.from_arrow(pa.table({"old": old, "new": new}))
            equal &= sides.project("old IS NOT DISTINCT FROM new AS equal").fetchnumpy()["equal"]
    return equal


def _stamp(rows: pa.Table, **times: datetime | None) -> pa.Table:
    for name, time in times.items():
        index = rows.schema.get_field_index(name)
        rows = rows.set_column(index, name, pa.repeat(pa.scalar(time, rows.schema[index].type), len(rows)))
    return rows


def _amended(table: Table, latest: pa.Table, stays: NDArray[np.bool_], pieces: list[pa.Table]) -> pa.Table:
    """The rows of `latest` that stay, and the pieces. They are in key order, so that a look-up reads one row group."""
    if stays.all() and not any(map(len, pieces)):
        return latest
    rows = pa.concat_tables(filter(len, [latest, *pieces]))
    wanted = np.concatenate([stays, np.ones(len(rows) - len(latest), dtype=bool)])
    order = pc.sort_indices(rows.select(table.key).combine_chunks(), [(name, "ascending") for name in table.key])
    return rows.take(order.filter(wanted[order.to_numpy()]))
