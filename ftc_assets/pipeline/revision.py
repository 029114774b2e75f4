"""Lets a step work out again only what its inputs' changes touch, with the SQL that it uses for everything."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from ftc_assets.errors import DamageError
from ftc_assets.pipeline.recall import recalled
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.roll_up import RollUp
from ftc_assets.schema.table import Excerpt, Table
from ftc_assets.storage.database import column_list, parquet_rows, patched_rows, quoted, save_for_look_ups, stored_rows
from ftc_assets.storage.draft import Draft, Patched, Piece
from ftc_assets.storage.manifest import TableFile
from ftc_assets.storage.patches import MOST_CHANGES, NET, changed_rows, patched, with_keys

MOST_PATCHED_SHARE = 0.05
"""Once its patches pass this share of its rows, a step builds whole, and so compacts them."""
FEW_ROWS = 5000
"""A patch or a change of this size is small, whatever the size of its tables."""
TOUCHED = "FROM touched"


class Revision:
    """One build by a step that has `traces`: either whole, or partial and published as patches.

    If it is partial, the connection has `changed_NAME` for each traced table. That holds the traced columns of at
    least the rows that came or went since the step last published; a row that was altered did both. A step that
    traces `NET` too gets, for each set of values, how many more rows have them now.
    """

    def __init__(self, run: Run, database: duckdb.DuckDBPyConnection, whole: bool = False) -> None:
        self._run = run
        self._database = database
        self._narrowed: set[Table] = set()
        self._saved: dict[Table, Path | TableFile | Patched] = {}
        changes = None if whole else _changes(run)
        self.is_partial = changes is not None
        self.changes = changes or {}
        for table, rows in self.changes.items():
            database.register(f"changed_{table.name}", rows)

    def has_changed(self, read: Table | str) -> bool:
        """Whether a traced table, or something that the step watches, may have."""
        before, now = self._run.previous.basis, self._run.basis
        if not (self.is_partial and before and now):
            return True
        return before.watched[read] != now.watched[read] if isinstance(read, str) else len(self.changes[read]) > 0

    def touch(self, keys: str) -> int:
        """Add the query's keys to `touched(key)`, which lists those to work out again. Returns how many are new."""
        found = f"SELECT DISTINCT key FROM ({keys}) AS _(key) WHERE key IS NOT NULL"
        statements = f"""
            CREATE TEMP TABLE IF NOT EXISTS touched AS {found} LIMIT 0; INSERT INTO touched {found} EXCEPT {TOUCHED}
        """
        return int(self._database.execute(statements).fetchall()[0][0])

    def narrow(self, columns: Mapping[Table, str], keys: str = TOUCHED, shared: bool = False) -> None:
        """Leave in each table only the rows whose column has one of the keys. `whole_NAME` still has them all.

        Tables that are derived from these shrink with them. The rows are read at once, except those of a bulk table.
        If `shared`, the step must read these tables whole, and rows that other steps have found are not read again.
        """
        for table, column in columns.items():
            name, rows = table.name, with_keys(f"FROM whole_{table.name}", quoted(column), keys)
            if table not in self._narrowed:
                self._database.execute(f"ALTER VIEW {quoted(name)} RENAME TO whole_{name}")
                self._narrowed.add(table)
            if shared:
                version = self._run.store.url, self._run.manifest.version_of(table)
                rows = recalled(self._database, f"whole_{name}", column, keys, version)
            kind = "VIEW" if table.bulk and not shared else "TABLE"
            self._database.execute(f"CREATE OR REPLACE {kind} {quoted(name)} AS {rows}")

    def among(self, column: str, keys: str = TOUCHED) -> str:
        """SQL for whether the column has one of the keys. In a whole build it is always true."""
        return f"{column} IN ({keys})" if self.is_partial else "true"

    def before(self, rows: str, traced: Excerpt) -> str:
        """SQL for the excerpt of the rows as they were. It must be traced with all its columns and `NET`."""
        columns = column_list(traced.columns)
        went, came = (f"SELECT {columns} FROM changed_{traced.table.name}, range({net})" for net in (f"-{NET}", NET))
        return f"(SELECT {columns} FROM ({rows}) UNION ALL {went}) EXCEPT ALL {came}"

    def last(self, table: Table) -> str:
        """SQL for the rows of a table that the step last published."""
        return stored_rows(self._run.store, table, self._run.previous.files_of(table))

    def save(self, table: Table, query: str, keys: str = TOUCHED) -> Piece:
        """The query's rows: all of them, or else as a patch for the keys, which are values of its `patched_by`."""
        run, database = self._run, self._database
        if self.is_partial and table.patched_by:
            (file,) = run.previous.files_of(table)
            self._saved[table] = patched(database, run.store, table, file, query, keys, run.scratch)
        else:
            self._saved[table] = save_for_look_ups(database, table, query, run.scratch)
        return self._saved[table]

    def saved(self, table: Table) -> str:
        """SQL for all the table's rows, as `save` has left them."""
        store, piece = self._run.store, self._saved[table]
        if isinstance(piece, Patched):
            return " UNION ALL BY NAME ".join(
                [parquet_rows(table, []), patched_rows(table, store.local(piece.file.key), piece.patch)]
            )
        return parquet_rows(table, [piece]) if isinstance(piece, Path) else stored_rows(store, table, [piece])

    def count(self, table: Table) -> int:
        """The number of the table's rows, as `save` has left them."""
        piece = self._saved[table]
        return int(pq.read_metadata(piece).num_rows if isinstance(piece, Path) else piece.rows)

    def draft(self, summary: str, state: Mapping[str, object] | None = None) -> Draft:
        """What has been saved, with the step's other tables as they were."""
        last, step = self._run.previous, self._run.step
        tables: dict[Table, Sequence[Piece]] = {one: last.files_of(one) for one in (step.writes if step else ())}
        return Draft(summary, tables=tables | {one: [piece] for one, piece in self._saved.items()}, state=state or {})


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
            # A roll-up without files is worked out from the records, whose changes were not traced.
            if isinstance(table, RollUp) and not all(versions):
                return None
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
