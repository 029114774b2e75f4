"""Writes one publisher's tables anew. It uses nothing but local files, so it can run in another process."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ftc_assets.engine import engine
from ftc_assets.ingestion.collection.declaration import Repeats
from ftc_assets.ingestion.collection.files import ReadFiles
from ftc_assets.schema.roll_up import RollUp
from ftc_assets.schema.table import Table
from ftc_assets.storage.database import parquet_rows, quoted, save_for_look_ups

_MEMORY_LIMIT = "800MB"


class RowFile(NamedTuple):
    """A Parquet file of one table's rows."""

    table: str
    path: Path
    outdated: Sequence[str] = ()
    """The ids of the files whose rows in it are no longer wanted."""


class Rewritten(NamedTuple):
    superseded: dict[str, dict[str, int]]
    """For each file, how many of its records each other file supersedes."""
    files: dict[str, Path]
    """By table."""


@dataclass(frozen=True)
class Rewrite:
    """Decides which of a publisher's records count, writes them all out with that verdict, and rolls them up."""

    tables: tuple[Table, ...]
    roll_ups: tuple[RollUp, ...]
    repeats: Repeats | None
    looked_up_by: tuple[str, ...]
    read: ReadFiles
    """The files that have records, in the order of their rows in `rows`."""
    copies: dict[str, str]
    rows: Sequence[RowFile]
    folder: Path

    def __call__(self) -> Rewritten:
        self.folder.mkdir()
        (main, *others), verdicts = self.tables, self._verdicts()
        files = {table.name: self._written(table, self._rows(table, table.names)) for table in others}
        files[main.name] = self._written(main, _with_verdicts(self._rows(main, main.names[:-1]), verdicts.values()))
        superseded = {
            key: dict(sorted((row["values"], row["counts"]) for row in later.value_counts().to_pylist()))
            for key, verdict in verdicts.items()
            if len(later := verdict.drop_null())
        }
        return Rewritten(superseded, files | dict(self._rolled_up(main, files[main.name])))

    def _verdicts(self) -> dict[str, pa.Array]:
        """Each file's `superseded_by`. A copy of another publisher's file has no say over this one's."""
        verdicts = {
            file.id: pa.repeat(pa.scalar(self.copies.get(file.id), pa.string()), result.records)
            for file, result in self.read
        }
        own = [(file, result) for file, result in self.read if file.id not in self.copies]
        if self.repeats and own:
            found = self.repeats.find(own, self._rows(self.tables[0], self.repeats.columns, without=list(self.copies)))
            for file, result in own:
                verdicts[file.id], found = found[: result.records], found[result.records :]
        return verdicts

    def _rows(self, table: Table, columns: list[str], without: Sequence[str] = ()) -> Iterator[pa.Table]:
        for file in self.rows:
            if file.table == table.name:
                yield from _stream(file.path, table, columns, [*file.outdated, *without])

    def _written(self, table: Table, rows: Iterator[pa.Table]) -> Path:
        target = self.folder / f"{table.name}.parquet"
        filters = {name: {"ndv": table.group_rows, "fpp": 0.01} for name in self.looked_up_by if name in table.names}
        with pq.ParquetWriter(target, table.arrow, bloom_filter_options=filters) as writer:
            for group in rows:
                writer.write_table(group)
        return target

    def _rolled_up(self, main: Table, records: Path) -> Iterator[tuple[str, Path]]:
        if not self.roll_ups:
            return
        views = {main.name: parquet_rows(main, [records])}
        views |= {table.of.name: table.of.query for table in self.roll_ups if table.of.query}
        with engine(_MEMORY_LIMIT, self.folder) as database:
            for name, query in views.items():
                database.execute(f"CREATE VIEW {quoted(name)} AS {query}")
            for table in self.roll_ups:
                yield table.name, save_for_look_ups(database, table, f"{table.sums} ORDER BY ALL", self.folder)


def _stream(source: Path, table: Table, columns: list[str], without: Sequence[str]) -> Iterator[pa.Table]:
    with pq.ParquetFile(source) as file:
        for batch in file.iter_batches(table.group_rows, columns=list(dict.fromkeys([*columns, "file_id"]))):
            rows = pa.Table.from_batches([batch])
            if without:
                rows = rows.filter(pc.invert(pc.is_in(rows["file_id"], pa.array(without))))
            if len(rows):
                yield rows.select(columns)


def _with_verdicts(groups: Iterator[pa.Table], verdicts: Iterable[pa.Array]) -> Iterator[pa.Table]:
    superseded_by = pa.chunked_array(list(verdicts), pa.string())
    for rows in groups:
        yield rows.append_column("superseded_by", superseded_by[: len(rows)])
        superseded_by = superseded_by[len(rows) :]
