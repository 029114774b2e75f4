"""Combines a load with what each table keeps of earlier ones."""

from collections import Counter
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from ftc_assets.engine import engine
from ftc_assets.errors import FtcError
from ftc_assets.ingestion.load import Load
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.table import Keeps, Table
from ftc_assets.storage import bulk, history
from ftc_assets.storage.database import column_list, parquet_rows, parquet_scan
from ftc_assets.storage.draft import Piece

_MOST_HISTORY_FILES = 32


class Retention:
    """The next files of each of a source's tables, from a load and from what is stored."""

    def __init__(self, run: Run, load: Load, reread: Load | None, at: datetime, rerouted: bool) -> None:
        """`reread` is the last observation as it reads today, if that may differ from how it was stored.

        `rerouted` says that the load came by another of its source's routes than the last one did.
        """
        self._run, self._load, self.reread, self._at, self._rerouted = run, load, reread, at, rerouted
        self._previously_at = run.previous.load.fetched_at if run.previous.load else None
        self.records: dict[Table, int] = {}
        """For each table, the rows that were listed; or if it accumulates, all that stand."""
        self.changes = ""
        self._pieces: dict[Table, dict[Table, list[Piece]]] = {}
        self._differing: dict[Table, tuple[pa.Table, pa.Table]] = {}

    def apply(self, table: Table) -> dict[Table, list[Piece]]:
        """The pieces of the table, and of its earlier versions. They are worked out once, in scratch space."""
        if table not in self._pieces:
            self._pieces[table] = self._combined(table)
        return self._pieces[table]

    def differing(self, table: Table) -> tuple[pa.Table, pa.Table, int] | None:
        """The stored and the listed rows that differ, and how many are the same, if `apply` finds that out anyway."""
        if table.keeps is not Keeps.VERSIONS or table.bulk or table.accumulates_by or self.reread or self._rerouted:
            return None
        self.apply(table)
        stored, listed = self._differing[table]
        return stored, listed, self.records[table] - len(listed)

    def _combined(self, table: Table) -> dict[Table, list[Piece]]:
        listed = self._load.result_file(table) if table.bulk else self._load.result(table)
        self.records[table] = _length(listed)
        if table.keeps is Keeps.VERSIONS:
            return self._with_versions(table, listed)
        if (table.keeps is Keeps.DEPARTED or table.accumulates_by) and self._run.previous.files_of(table):
            return {table: self._with_unlisted(table, listed)}
        return {table: [listed] if table.bulk or self.records[table] else []}

    def _with_versions(self, table: Table, listed: "pa.Table | Path") -> dict[Table, list[Piece]]:
        run, tally, covered = self._run, Counter[str](), self._covered(table, listed)
        stored = run.previous.files_of(table)
        latest: Piece
        if isinstance(listed, Path):
            latest, replaced = self._advance_in_slices(table, listed, covered, tally)
        else:
            reread = self.reread.result(table) if self.reread else None
            latest, replaced = self._advance(table, run.store.read(table, stored), listed, reread, covered, tally)
        if table.accumulates_by:
            self.records[table] = tally["standing"]
        if run.previous.rows(table):
            self.changes = self.changes or " ({new:,} new, {changed:,} changed, {gone:,} gone)".format_map(tally)

        earlier: list[Piece] = [*run.previous.files_of(table.earlier)]
        if len(earlier) >= _MOST_HISTORY_FILES:
            earlier = [bulk.merged(table, self._files(table.earlier), run.scratch)]
        return {
            table: [latest] if tally["rewritten"] else [*stored],
            table.earlier: [*earlier, replaced] if tally["changed"] else earlier,
        }

    def _advance_in_slices(
        self, table: Table, listed: Path, covered: pa.Table | None, tally: Counter[str]
    ) -> tuple[Path, Path]:
        scratch = self._run.scratch
        sets = [self._files(table), [listed], [self.reread.result_file(table)] if self.reread else []]
        with (
            closing(bulk.BulkWriter(table, scratch / f"{table.name}.parquet")) as latest,
            closing(bulk.BulkWriter(table, scratch / f"{table.earlier.name}.parquet")) as earlier,
        ):
            for stored, seen, reread in bulk.slices(table, sets, scratch):
                standing, replaced = self._advance(table, stored, seen, reread, covered, tally)
                latest.write(standing)
                earlier.write(replaced)
        return latest.path, earlier.path

    def _advance(
        self,
        table: Table,
        stored: pa.Table,
        seen: pa.Table,
        reread: pa.Table | None,
        covered: pa.Table | None,
        tally: Counter[str],
    ) -> tuple[pa.Table, pa.Table]:
        """The latest versions and those that they replace, for all of a table or a slice of it."""
        latest = stored
        if self.reread and reread is not None:
            latest = history.restate(table, stored, reread.filter(~history.fits(reread, self.reread.held(table))))
        if self._rerouted:
            latest = history.restate(table, latest, history.of_same_gist(table, latest, seen))
        if clues := self._load.held(table):
            seen = history.held(table, latest, seen, clues)
        step = history.advance(table, latest, seen, self._at, self._previously_at, self._load.unread(table), covered)
        tally.update(new=step.new, changed=step.changed, gone=step.gone, standing=step.latest["valid_to"].null_count)
        self._differing[table] = step.differing
        tally["rewritten"] += bool(step) or not (latest is stored or latest.equals(stored))
        return step.latest, step.replaced

    def _with_unlisted(self, table: Table, listed: "pa.Table | Path") -> list[Piece]:
        """The rows that are listed, and the stored ones that stay though they are not."""
        key, covered, stamps = column_list(table.key), self._covered(table, listed), table.keeps is Keeps.DEPARTED
        with engine(bulk.MEMORY_LIMIT, self._run.scratch) as database:
            database.execute(f"CREATE VIEW old AS {parquet_rows(table, self._files(table))}")
            _show(database, table, listed)
            if clues := self._load.held(table):
                standing = f"FROM old WHERE {history.fitting(database, clues)}{' AND last_seen IS NULL' * stamps}"
                rows = f"FROM new ANTI JOIN ({standing}) USING ({key}) UNION ALL {standing} ORDER BY {key}"
                database.sql(rows).write_parquet(str(listed := self._run.scratch / f"{table.name}-listed.parquet"))
                _show(database, table, listed)
            gone = f"NOT {history.fitting(database, self._load.unread(table))}"
            gone += "" if covered is None else f" AND {history.fitting(database, [covered])}"
            unlisted = f"FROM old ANTI JOIN new USING ({key})"
            stamped = f"SELECT * REPLACE (coalesce(last_seen, if({gone}, $seen, NULL)) AS last_seen) {unlisted}"
            rows, seen = (stamped, {"seen": self._previously_at}) if stamps else (f"{unlisted} WHERE NOT ({gone})", {})
            kept = self._run.scratch / f"{table.name}-unlisted.parquet"
            database.sql(f"{rows} ORDER BY {key}", params=seen).write_parquet(str(kept))
        if table.accumulates_by:
            still = pq.read_table(kept, columns=["last_seen"])[0].null_count if stamps else _length(kept)
            self.records[table] = _length(listed) + still
        return [listed, kept] if _length(kept) else [listed]

    def _covered(self, table: Table, listed: "pa.Table | Path") -> pa.Table | None:
        """A clue to the stored rows that have gone if they are not listed. None stands for all."""
        if not table.accumulates_by:
            return None
        if set(table.accumulates_by) == set(table.key):
            return table.arrow.empty_table()
        with engine(bulk.MEMORY_LIMIT, self._run.scratch) as database:
            _show(database, table, listed)
            return database.sql(f"SELECT DISTINCT {column_list(table.accumulates_by)} FROM new").to_arrow_table()

    def _files(self, table: Table) -> list[Path]:
        return [self._run.store.local(file.key) for file in self._run.previous.files_of(table)]


def require_fit(table: Table, run: Run) -> None:
    """Refuses a declaration that has changed so that it no longer describes the rows kept from earlier loads."""
    files = [run.store.local(file.key) for file in run.previous.files_of(table)]
    if not files or (table.keeps is Keeps.NOTHING and not table.accumulates_by):
        return
    with engine(bulk.MEMORY_LIMIT, run.scratch) as database:
        stored, declared = database.sql(f"FROM {parquet_scan(files, 'union_by_name')}"), parquet_rows(table, [])
        stored_types = dict(zip(stored.columns, stored.types, strict=True))
        for name, kind in zip(table.names, database.sql(declared).types, strict=True):
            if (was := stored_types.get(name, kind)) != kind:
                raise FtcError(
                    f"{table.name} keeps rows whose {name} is {was}, not {kind}. Give the column a new name."
                )
        keys = f"SELECT {column_list(table.key)} FROM ({parquet_rows(table, files)})"
        if database.sql(f"SELECT DISTINCT * FROM ({keys}) WHERE COLUMNS(*) IS NOT NULL").shape[0] < stored.shape[0]:
            key = " and ".join(table.key)
            raise FtcError(
                f"{table.name} keeps rows that {key} cannot tell apart. Restore its key, or rename the table."
            )


def _show(database: DuckDBPyConnection, table: Table, rows: "pa.Table | Path") -> None:
    """Make the rows the table `new`."""
    if isinstance(rows, Path):
        database.sql(parquet_rows(table, [rows])).create_view("new")
    else:
        database.from_arrow(rows).create_view("new")


def _length(rows: "pa.Table | Path") -> int:
    return int(pq.read_metadata(rows).num_rows) if isinstance(rows, Path) else len(rows)
