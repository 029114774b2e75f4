"""Combines a load with what each table keeps of earlier ones."""

from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ftc_assets.ingestion.load import Load
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.table import Keeps, Table
from ftc_assets.storage import bulk, history
from ftc_assets.storage.draft import Piece
from ftc_assets.storage.manifest import TableFile

_MOST_HISTORY_FILES = 32


class Retention:
    def __init__(self, run: Run, load: Load, reread: Load | None, at: datetime, rerouted: bool) -> None:
        """`reread` is the last observation as it reads today, if that may differ from how it was stored.

        `rerouted` says that the load came by another of its source's routes than the last one did.
        """
        self._run, self._load, self._reread, self._at, self._rerouted = run, load, reread, at, rerouted
        self._previously_at = run.previous.load.fetched_at if run.previous.load else None
        self.records: dict[Table, int] = {}
        self.changes = ""

    def apply(self, table: Table) -> dict[Table, list[Piece]]:
        if table.keeps is Keeps.VERSIONS:
            return self._with_versions(table)
        if table.bulk:
            return {table: list(self._with_departed(table))}
        rows = self._load.result(table)
        self.records[table] = len(rows)
        return {table: [rows] if len(rows) else []}

    def _with_versions(self, table: Table) -> dict[Table, list[Piece]]:
        seen = self._load.result(table)
        self.records[table] = len(seen)
        latest = stored = self._run.store.read(table, self._stored(table))
        if self._reread:
            reread = self._reread.result(table)
            incomplete = pc.is_in(reread[table.key[0]], pa.array(self._reread.incomplete, pa.string()))
            latest = history.restate(table, stored, reread.filter(pc.invert(incomplete)))
        if self._rerouted:
            latest = history.restate(table, latest, history.of_same_gist(table, latest, seen))
        if self._load.incomplete:
            seen = history.held(table, latest, seen, pa.table({table.key[0]: self._load.incomplete}))
        step = history.advance(table, latest, seen, self._at, self._previously_at, self._unknown(table, latest))
        if len(stored):
            self.changes = f" ({step.new:,} new, {step.changed:,} changed, {step.gone:,} gone)"

        earlier: list[Piece] = [*self._stored(table.earlier)]
        if len(earlier) >= _MOST_HISTORY_FILES:
            earlier = [self._run.store.read(table, self._stored(table.earlier))]
        return {
            table: [step.latest] if step or not latest.equals(stored) else [*self._stored(table)],
            table.earlier: [*earlier, step.replaced] if len(step.replaced) else earlier,
        }

    def _with_departed(self, table: Table) -> list[Path]:
        listed = self._load.result_file(table)
        self.records[table] = pq.read_metadata(listed).num_rows
        before = [self._run.store.local(file.key) for file in self._stored(table)]
        if table.keeps is Keeps.NOTHING or self._previously_at is None or not before:
            return [listed]
        return [listed, bulk.departed(table, before, listed, self._previously_at, self._unknown(table))]

    def _stored(self, table: Table) -> list[TableFile]:
        return self._run.previous.files_of(table)

    def _unknown(self, table: Table, latest: pa.Table | None = None) -> pa.Table:
        """The keys of the records whose rows were set aside. A row that has lost its key is known by its name."""
        rejected, key = self._load.rejected, table.key[0]
        keys = rejected["id"].drop_null().chunks
        if latest is not None and "name" in table.names:
            names = pa.array([*rejected["name"].drop_null().to_pylist(), *self._load.cells_set_aside], pa.string())
            keys += latest[key].filter(pc.is_in(latest["name"], names)).chunks
        return pa.table({key: pa.chunked_array(keys, pa.string()).unique()})
