"""Compares a load with the last one record by record, to see what counts of rows hide. It serves any keyed table."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray
from pydantic import BaseModel

from ftc_assets.engine import engine
from ftc_assets.errors import Cause
from ftc_assets.ingestion.checks import LARGE_FILE_RECORDS
from ftc_assets.schema.table import TEXT, Column, Keeps, Table
from ftc_assets.storage.database import column_list, parquet_rows, quoted

Records: TypeAlias = "pa.Table | list[Path]"
"""Rows in memory, or Parquet files."""

_MONTH = timedelta(days=31)
_CHURN_ALLOWED, _CHURN_ALLOWED_IN_LARGE_TABLE, _GROWTH_ALLOWED = 0.10, 0.05, 0.25
"""The shares of records that may go or be renamed, and that may be new, in up to a month."""
_MOST_CHURN_ALLOWED = 0.5
_CHURN_ALWAYS_ALLOWED, _GROWTH_ALWAYS_ALLOWED = 10, 50
_MOVES_ALWAYS_ALLOWED, _SHARE_OF_MOVES_ALLOWED = 3, 0.0002
"""Bodies in one group do swap names."""
_CHANCE_MOVES = 0.4
"""Of a column's changed values. Drawn at random, under a fifth can look as if they had moved."""
_NAMES = ("name", "title")
_MOST_DETAILS = 16
_MEMORY_LIMIT = "800MB"


class Turnover(BaseModel, frozen=True):
    """What became of a table's records."""

    before: int
    gone: int
    new: int
    """Those never seen before, so not those that have come back."""
    renamed: int
    moved: int
    """Those that now have a value that was another record's alone."""
    moved_column: str = ""

    def causes(self, file: str, elapsed: timedelta) -> Iterator[Cause]:
        """The reasons to hold the load back. More may change over several months than in one."""
        months, had = max(1.0, elapsed / _MONTH), self.before
        share = _CHURN_ALLOWED_IN_LARGE_TABLE if had > LARGE_FILE_RECORDS else _CHURN_ALLOWED
        few = max(2, min(_CHURN_ALWAYS_ALLOWED, had / 2))
        churn = max(few, had * min(share * months, _MOST_CHURN_ALLOWED))
        if self.gone > churn:
            yield Cause("gone", f"{file} no longer lists {self.gone:,} of its {had:,} ids", self.gone, had)
        if self.new > max(_GROWTH_ALWAYS_ALLOWED, had * _GROWTH_ALLOWED * months):
            yield Cause("new", f"{file} has {self.new:,} new ids, where it had {had:,} in all", self.new, had)
        if self.renamed > churn:
            yield Cause("renamed", f"{file} renames {self.renamed:,} of its {had:,} records", self.renamed, had)
        if self.moved > max(_MOVES_ALWAYS_ALLOWED, had * _SHARE_OF_MOVES_ALLOWED):
            text = f"details have moved between ids: {file} gives {self.moved:,} records another's {self.moved_column}"
            yield Cause("moved", text, self.moved, had)


def measure(table: Table, before: Records, now: Records, set_aside: int, scratch: Path) -> Turnover:
    """The turnover between two loads. `set_aside` counts the rows that are unreadable now, and so not gone."""
    details = _details(table)
    listed = {Keeps.VERSIONS: "valid_to IS NULL", Keeps.DEPARTED: "last_seen IS NULL"}.get(table.keeps, "true")
    digests = "".join(f", hash({_comparable(table, column)}) AS d{at}" for at, column in enumerate(details))
    hashed = f"SELECT hash({column_list(table.key)}) AS key, {listed} AS listed{digests} FROM"
    pairs = "".join(f", coalesce(old.d{at}, 0) AS o{at}, coalesce(new.d{at}, 0) AS n{at}" for at in range(len(details)))
    differ = "".join(f" OR old.d{at} != new.d{at}" for at in range(len(details)))
    with engine(_MEMORY_LIMIT, scratch) as database:
        old, new = _source(database, "earlier", table, before), _source(database, "later", table, now)
        if groups := column_list(table.accumulates_by):
            # A load speaks only for the groups that it has, and one that is new has nothing to be compared with.
            old, new = (f"(FROM {one} SEMI JOIN {other} USING ({groups}))" for one, other in ((old, new), (new, old)))
        ((had,),) = database.sql(f"SELECT count(*) FROM {old} WHERE {listed}").fetchall()
        rows = database.sql(
            f"""
            SELECT old.key IS NULL AS new, new.key IS NULL AS gone{pairs}
            FROM ({hashed} {old}) AS old FULL JOIN ({hashed} {new}) AS new ON old.key = new.key
            WHERE old.key IS NULL OR (old.listed AND (new.key IS NULL{differ}))
            """
        ).fetchnumpy()
    stayed, renamed, moves = ~(np.asarray(rows["new"]) | np.asarray(rows["gone"])), 0, {}
    for at, column in enumerate(details):
        changed = stayed & (rows[f"o{at}"] != rows[f"n{at}"])
        renamed = max(renamed, int(changed.sum())) if column.name in _NAMES else renamed
        moved = len(np.intersect1d(_occurring_once(rows[f"o{at}"][changed]), _occurring_once(rows[f"n{at}"][changed])))
        if moved > _CHANCE_MOVES * changed.sum():
            moves[column] = moved
    # Numbers and dates that all step up together look as if they had moved, so one such column proves nothing.
    telling = moves if len(moves) > 1 else {column: moved for column, moved in moves.items() if column.type == TEXT}
    worst = max(telling, key=telling.__getitem__, default=None)
    return Turnover(
        before=had,
        gone=max(0, int(np.sum(rows["gone"])) - set_aside),
        new=int(np.sum(rows["new"])),
        renamed=renamed,
        moved=telling[worst] if worst else 0,
        moved_column=worst.name if worst else "",
    )


def _details(table: Table) -> list[Column]:
    """The columns to watch. In a bulk table they are few, as each costs a pass over millions of rows."""
    plain = [c for c in table.columns if c.compared and c.name not in table.key and not pa.types.is_nested(c.type)]
    names = [column for column in plain if column.name in _NAMES]
    return (names or plain[:2]) if table.bulk else list(dict.fromkeys([*names, *plain]))[:_MOST_DETAILS]


def _comparable(table: Table, column: Column) -> str:
    """SQL for the value to compare. Names are put in lower case, except in a bulk table, where that costs too much."""
    return f"lower({quoted(column.name)})" if column.name in _NAMES and not table.bulk else quoted(column.name)


def _source(database: DuckDBPyConnection, name: str, table: Table, records: Records) -> str:
    if isinstance(records, list):
        return f"({parquet_rows(table, records)})"
    database.register(name, records)
    return name


def _occurring_once(digests: NDArray[np.uint64]) -> NDArray[np.uint64]:
    distinct, counts = np.unique(digests, return_counts=True)
    return np.asarray(distinct[counts == 1])
