"""Writes a query's records as a name index, from the last one where few of them have changed."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from ftc_assets.matching.matcher.splicing import splice
from ftc_assets.matching.matcher.writer import RECORD, build_index
from ftc_assets.storage.database import parquet_rows, parquet_scan

_BATCH_ROWS = 50_000
_MOST_CHANGED_SHARE = 0.5

_CONTENTS = """
    SELECT id, sum(1 + coalesce(len(alternate_names), 0))::BIGINT AS names, bit_xor(hash(filed::VARCHAR)) AS digest
    FROM filed GROUP BY id ORDER BY id
"""
_PLACES = """
    CREATE TEMP TABLE place AS
    WITH earlier AS (SELECT *, sum(names) OVER (ORDER BY id) - names AS start FROM last_contents)
    SELECT id, names, start IS NULL AS is_changed, coalesce(
        start,
        (SELECT coalesce(sum(names), 0) FROM earlier) + sum(if(start IS NULL, names, 0)) OVER (ORDER BY id) - names
    )::BIGINT AS place
    FROM contents LEFT JOIN earlier USING (id, names, digest)
"""
_GONE = "SELECT id FROM last_contents ANTI JOIN contents USING (id)"


class Filed(NamedTuple):
    names: Path
    contents: Path
    """For each of its records: the id, how many names it has, and a digest."""


def file_records(database: DuckDBPyConnection, query: str, path: Path) -> int:
    """Returns the number of names."""
    _set_aside(database, query, path)
    return _build(database, "filed", path, None)


def file_over(base: Path, database: DuckDBPyConnection, query: str, target: Filed, last: Filed | None) -> int:
    """Writes an index that extends the base, as `last` does. Returns the number of names in it and the base."""
    _set_aside(database, query, target.names)
    database.sql(_CONTENTS).write_parquet(str(target.contents))
    if last:
        for view, file in (("contents", target.contents), ("last_contents", last.contents)):
            database.execute(f"CREATE TEMP VIEW {view} AS FROM {parquet_scan([file], 'union_by_name')}")
        ((changed_share,),) = database.execute(f"{_PLACES}; SELECT avg(is_changed::INTEGER) FROM place").fetchall()
        if changed_share is not None and changed_share <= _MOST_CHANGED_SHARE:
            return _splice(base, database, target.names, last.names)
    return _build(database, "filed", target.names, base)


def _set_aside(database: DuckDBPyConnection, query: str, path: Path) -> None:
    # At full size, the joins and the sort do not fit in the memory limit together.
    database.sql(query).write_parquet(str(unsorted := path.with_suffix(".parquet")))
    database.execute(f"CREATE OR REPLACE TEMP VIEW filed AS {parquet_rows(RECORD, [unsorted])}")


def _build(database: DuckDBPyConnection, records: str, path: Path, base: Path | None) -> int:
    return build_index(database.sql(f"FROM {records} ORDER BY id").to_arrow_reader(_BATCH_ROWS), path, base)


def _splice(base: Path, database: DuckDBPyConnection, path: Path, last: Path) -> int:
    changes = path.with_suffix(".changes")
    _build(database, "filed SEMI JOIN (FROM place WHERE is_changed) USING (id)", changes, base)
    records = database.sql("SELECT place, names FROM place ORDER BY id").to_arrow_table()
    places, names = records["place"].to_numpy(), records["names"].to_numpy()
    taken = np.repeat(places - (np.cumsum(names) - names), names) + np.arange(names.sum())
    return splice(base, last, changes, taken, [org_id for (org_id,) in database.sql(_GONE).fetchall()], path)
