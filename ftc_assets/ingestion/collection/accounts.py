"""Turns held files into tables. A file is parsed once, and a publisher is rewritten only when its own files change."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import BaseModel, Field
from pydantic_core import to_json

from ftc_assets.ingestion.collection.declaration import Collection
from ftc_assets.ingestion.collection.files import FileResult, HeldFile
from ftc_assets.ingestion.collection.holdings import Holdings
from ftc_assets.ingestion.collection.parsing import Batch, FileToParse, parse_files
from ftc_assets.ingestion.collection.record import Record
from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.table import Table
from ftc_assets.storage.manifest import TableFile, fingerprint


class Account(BaseModel, frozen=True):
    """What became of one publisher's files."""

    parser: str = ""
    """The version of the code that gave `results`."""
    stamp: str = ""
    """A digest of all that it was made from."""
    results: dict[str, FileResult] = {}
    """By file id, in the order of their rows in `pieces`."""
    superseded: dict[str, dict[str, int]] = {}
    """For each file, how many of its records each other file supersedes."""
    copies: dict[str, str] = {}
    """For each file that has the same bytes as another publisher's, the id of that one."""
    pieces: dict[str, TableFile] = {}
    """Its share of each table."""

    @property
    def records(self) -> int:
        """Those that count."""
        superseded = sum(count for by_file in self.superseded.values() for count in by_file.values())
        return sum(result.records for result in self.results.values()) - superseded


class Accounts(Record):
    publishers: dict[str, Account] = Field(default_factory=dict)
    loads: dict[str, int] = Field(default_factory=dict)
    """For each file, the number of the load that brought it; 0 if that is not known."""


def update_accounts(collection: Collection, run: Run, holdings: Holdings, accounts: Accounts) -> int:
    """Bring every publisher's account up to date. Returns the number of files that had to be parsed."""
    files: dict[str, list[list[HeldFile]]] = defaultdict(list)
    for editions in _editions(collection, run, holdings):
        if kept := [file for file in editions if file.id not in holdings.removals]:
            files[kept[0].publisher].append(kept)
    parser = fingerprint(code_version(collection.parse), code_version(parse_files))
    usable = {name: one for name, one in accounts.publishers.items() if one.parser == parser and not run.options.fresh}
    shares = {
        name: _Share(collection, run, own, usable.get(name, Account(parser=parser))) for name, own in files.items()
    }
    parsed = 0
    while unparsed := [FileToParse(f, run.store.local(f.key)) for one in shares.values() for f in one.next_to_parse()]:
        parsed += len(unparsed)
        for batch in parse_files(collection.parse, collection.tables, unparsed, run.scratch):
            shares[batch.publisher].take(batch)
    originals = _originals(holdings, (file for share in shares.values() for file in share.with_records))
    accounts.publishers = {name: shares[name].settle(originals) for name in sorted(shares)}
    return parsed


def _editions(collection: Collection, run: Run, holdings: Holdings) -> list[list[HeldFile]]:
    if collection.editions:
        return collection.editions(run, holdings)
    return [[file] for file in (collection.arrange(run, holdings) if collection.arrange else holdings.files.values())]


def _in_use(datasets: list[list[HeldFile]], results: dict[str, FileResult]) -> dict[str, HeldFile]:
    """By id: each dataset's editions, down to the first that has records or has yet to be parsed."""
    files = {}
    for editions in datasets:
        for file in editions:
            files[file.id] = file
            if file.id not in results or results[file.id].records:
                break
    return dict(sorted(files.items()))


def _originals(holdings: Holdings, files: Iterable[HeldFile]) -> dict[str, HeldFile]:
    """For each checksum, the file whose publisher it counts for: one that fetched it, a configured one, the first."""

    def weakness(file: HeldFile) -> tuple[object, ...]:
        added_at = datetime.min if file.url else file.fetched
        return file.url is None, file.publisher not in holdings.names.configured, added_at, file.publisher

    return {file.sha256: file for file in sorted(files, key=weakness, reverse=True)}


class _Share:
    """One publisher's rows, on their way from its last account and its new files to its next account."""

    def __init__(self, collection: Collection, run: Run, datasets: list[list[HeldFile]], last: Account) -> None:
        self._collection = collection
        self._run = run
        self._datasets = datasets
        self._files = files = _in_use(datasets, last.results)
        self._last = last
        self._results = {
            key: one for key, one in last.results.items() if key in files and one.hints == files[key].hints
        }
        self._outdated = last.results.keys() - self._results.keys()
        self._batches: list[Batch] = []

    def next_to_parse(self) -> list[HeldFile]:
        """An edition that gave no records brings in the one before it."""
        self._files |= _in_use(self._datasets, self._results)
        return [file for file in self._files.values() if file.id not in self._results]

    @property
    def with_records(self) -> list[HeldFile]:
        return [self._files[key] for key, result in self._results.items() if result.records]

    def take(self, batch: Batch) -> None:
        self._results |= batch.results
        self._batches.append(batch)

    def settle(self, originals: dict[str, HeldFile]) -> Account:
        """Decide which of its records count, and write them all out with that verdict."""
        repeats, (main, *others) = self._collection.repeats, self._collection.tables
        copies = {
            file.id: original.id
            for file in self.with_records
            if (original := originals[file.sha256]).publisher != file.publisher
        }
        code = code_version(update_accounts), repeats and code_version(repeats.find)
        files = [self._files[key] for key in sorted(self._files)]
        stamp = hashlib.sha256(to_json([files, sorted(copies.items()), code])).hexdigest()[:24]
        if stamp == self._last.stamp:
            return self._last
        verdicts = self._verdicts(copies)
        superseded = {
            key: dict(sorted((row["values"], row["counts"]) for row in later.value_counts().to_pylist()))
            for key, verdict in verdicts.items()
            if len(later := verdict.drop_null())
        }
        pieces = {table.name: self._written(table, self._rows(table, table.names)) for table in others}
        pieces[main.name] = self._written(main, _with_verdicts(self._rows(main, main.names[:-1]), verdicts.values()))
        return Account(
            parser=self._last.parser,
            stamp=stamp,
            results=self._results,
            superseded=superseded,
            copies=copies,
            pieces={name: piece for name, piece in pieces.items() if piece},
        )

    def _verdicts(self, copies: dict[str, str]) -> dict[str, pa.Array]:
        """Each file's `superseded_by`. A copy of another publisher's file has no say over this one's."""
        read = [(file, self._results[file.id]) for file in self.with_records]
        verdicts = {file.id: pa.repeat(pa.scalar(copies.get(file.id), pa.string()), one.records) for file, one in read}
        own = [(file, result) for file, result in read if file.id not in copies]
        if (repeats := self._collection.repeats) and own:
            found = repeats.find(own, self._rows(self._collection.tables[0], repeats.columns, without=set(copies)))
            for file, result in own:
                verdicts[file.id], found = found[: result.records], found[result.records :]
        return verdicts

    def _rows(self, table: Table, columns: list[str], without: Iterable[str] = ()) -> Iterator[pa.Table]:
        if piece := self._last.pieces.get(table.name):
            yield from _stream(self._run.store.local(piece.key), table, columns, [*self._outdated, *without])
        for batch in self._batches:
            if table.name in batch.rows:
                yield from _stream(batch.rows[table.name], table, columns, list(without))

    def _written(self, table: Table, rows: Iterator[pa.Table]) -> TableFile | None:
        target, count = self._run.scratch / f"{table.name}.parquet", 0
        looked_up_by = [name for name in self._collection.looked_up_by if name in table.names]
        filters = {name: {"ndv": table.group_rows, "fpp": 0.01} for name in looked_up_by}
        with pq.ParquetWriter(target, table.arrow, bloom_filter_options=filters) as writer:
            for group in rows:
                writer.write_table(group)
                count += len(group)
        return TableFile(key=self._run.store.stage(self._run.name, target), rows=count) if count else None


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
