"""Lets a step work out again only what its inputs' changes touch, with the SQL that it uses for everything."""

from collections.abc import Mapping
from contextlib import suppress

import duckdb
import pyarrow as pa

from ftc_assets.errors import DamageError
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.table import Excerpt, Table
from ftc_assets.storage.database import quoted, save_for_look_ups, stored_rows
from ftc_assets.storage.draft import Piece
from ftc_assets.storage.manifest import TableFile
from ftc_assets.storage.patches import MOST_CHANGES, changed_rows, patched, with_keys

MOST_PATCHED_SHARE = 0.05
"""Once its patches pass this share of its rows, a step builds whole, and so compacts them."""
FEW_ROWS = 5000
"""A patch or a change of this size is small, whatever the size of its tables."""
TOUCHED = "FROM touched"


class Revision:
    """One build by a step that has `traces`: either whole, or partial and published as patches.

    If it is partial, the connection has `changed_NAME` for each traced table. That holds the traced columns of at
    least the rows that came or went since the step last published; a row that was altered did both.
    """

    def __init__(self, run: Run, database: duckdb.DuckDBPyConnection, whole: bool = False) -> None:
        self._run = run
        self._database = database
        self.changes = None if whole else _changes(run)
        self.is_partial = self.changes is not None
        for table, rows in (self.changes or {}).items():
            database.register(f"changed_{table.name}", rows)

    def touch(self, keys: str) -> int:
        """Add the query's keys to `touched(key)`, which lists those to work out again. Returns how many are new."""
        found = f"SELECT DISTINCT key FROM ({keys}) AS _(key) WHERE key IS NOT NULL"
        if not self._database.execute("FROM duckdb_tables() WHERE table_name = 'touched'").fetchall():
            return self._count(f"CREATE TEMP TABLE touched AS {found}")
        return self._count(f"INSERT INTO touched {found} EXCEPT {TOUCHED}")

    def narrow(self, columns: "Mapping[Table | Excerpt, str]", keys: str = TOUCHED) -> None:
        """Leave in each table only the rows whose column has one of the keys, and in an excerpt only its columns.

        Tables that are derived from these shrink with them. The rows are read at once, so name only what is needed.
        """
        for read, column in columns.items():
            excerpt = Excerpt.of(read)
            name, kept = excerpt.table.name, excerpt.columns or excerpt.table.names
            values = ", ".join(map(quoted, kept))
            rows = with_keys(f"FROM {quoted(name)}", quoted(column), keys)
            self._database.execute(f"""
                CREATE OR REPLACE TABLE narrowed_{name} AS SELECT {values} FROM ({rows});
                CREATE OR REPLACE VIEW {quoted(name)} AS
                {stored_rows(self._run.store, excerpt.table, [])} UNION ALL BY NAME FROM narrowed_{name}
            """)

    def last(self, table: Table) -> str:
        """SQL for the rows of a table that the step last published."""
        return stored_rows(self._run.store, table, self._run.previous.files_of(table))

    def save(self, table: Table, query: str, keys: str = TOUCHED) -> Piece:
        """The query's rows: all of them, or else as a patch for the keys, which are values of its `patched_by`."""
        run, database = self._run, self._database
        if not self.is_partial:
            return save_for_look_ups(database, table, query, run.scratch)
        (file,) = run.previous.files_of(table)
        if not database.execute(f"FROM ({keys}) LIMIT 1").fetchall():
            return file
        return patched(database, run.store, table, file, query, keys, run.scratch)

    def _count(self, statement: str) -> int:
        return int(self._database.execute(statement).fetchall()[0][0])


def _changes(run: Run) -> dict[Table, pa.Table] | None:
    """None if the step must build whole."""
    step, before, now = run.step, run.previous.basis, run.basis
    if run.options.fresh or run.name in run.manifest.failures or not (step and before and now):
        return None
    if before.rest != now.rest or not _has_room([run.previous.files_of(one) for one in step.writes if one.patched_by]):
        return None
    most = min(2 * _few_of(sum(file.rows for files in now.traced.values() for file in files)), MOST_CHANGES - 1)
    changes = {}
    with suppress(DamageError):
        for read, wanted in step.traces.items():
            table = (excerpt := Excerpt.of(read)).table
            versions = before.traced[table.name], now.traced[table.name]
            changes[table] = changed_rows(run.store, table, versions, excerpt.columns or table.names, wanted)
            if sum(map(len, changes.values())) > most:
                return None
        return changes
    return None


def _has_room(shares: list[list[TableFile]]) -> bool:
    """Whether each table is one file, and their patches are still small."""
    files = [file for share in shares for file in share]
    patched_rows = sum(file.patch.rows for file in files if file.patch)
    return all(len(share) == 1 for share in shares) and patched_rows <= _few_of(sum(file.rows for file in files))


def _few_of(rows: int) -> int:
    return max(FEW_ROWS, round(rows * MOST_PATCHED_SHARE))
