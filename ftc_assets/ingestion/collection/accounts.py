"""Turns held files into tables. A file is parsed once, and a publisher is rewritten only when its own files change."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from uuid import uuid4

import pyarrow.parquet as pq
from pydantic import BaseModel, Field
from pydantic_core import to_json

from ftc_assets.ingestion.collection.declaration import Collection
from ftc_assets.ingestion.collection.files import FileResult, HeldFile
from ftc_assets.ingestion.collection.holdings import Holdings
from ftc_assets.ingestion.collection.parsing import Batch, FileToParse, parse_files
from ftc_assets.ingestion.collection.record import Record
from ftc_assets.ingestion.collection.rewriting import Rewrite, RowFile
from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.cores import side_by_side
from ftc_assets.pipeline.step import Run
from ftc_assets.pipeline.workers import Worker
from ftc_assets.storage.manifest import TableFile, fingerprint

_RECORDS_WORTH_A_WORKER = 100_000
_LONGEST_REWRITE_SECONDS = 7200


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


class Bookkeeping:
    """Brings publishers' accounts up to date, from their last ones and the files that are now held."""

    def __init__(self, collection: Collection, run: Run, holdings: Holdings, last: Mapping[str, Account]) -> None:
        self._collection, self._run, self._holdings = collection, run, holdings
        files: dict[str, list[list[HeldFile]]] = defaultdict(list)
        for editions in collection.editions(run, holdings):
            if kept := [file for file in editions if file.id not in holdings.removals]:
                files[kept[0].publisher].append(kept)
        declared = [table.definition for table in collection.tables]
        blank = Account(parser=fingerprint(code_version(collection.parse), code_version(parse_files), declared))
        usable = {name: account for name, account in last.items() if account.parser == blank.parser}
        self._shares = {name: _Share(collection, run, files[name], usable.get(name, blank)) for name in sorted(files)}
        self.parsed = 0
        """The number of files that had to be parsed."""

    def bytes_to_parse(self) -> dict[str, int]:
        """For each publisher that has any files to parse."""
        unparsed = {name: share.next_to_parse() for name, share in self._shares.items()}
        return {name: sum(file.size for file in files) for name, files in unparsed.items() if files}

    def update(self, publishers: Iterable[str] | None = None) -> dict[str, Account]:
        """The accounts of these publishers, or else of all."""
        chosen = self._shares if publishers is None else {name: self._shares[name] for name in publishers}
        self._parse(list(chosen.values()))
        # A file that another machine is parsing is taken to have records.
        files = (file for share in self._shares.values() for file in (*share.with_records, *share.next_to_parse()))
        originals = _originals(self._holdings, files)
        changed = [share for share in chosen.values() if share.has_changed(originals)]
        changed.sort(key=lambda share: -share.records)
        worth = min(sum(share.records for share in changed) // _RECORDS_WORTH_A_WORKER, len(changed))
        list(side_by_side([share.rewrite for share in changed], worth, "writing records", here_too=True))
        return {name: share.account for name, share in chosen.items()}

    def _parse(self, shares: list["_Share"]) -> None:
        collection, run = self._collection, self._run
        while unparsed := [FileToParse(f, run.store.local(f.key)) for one in shares for f in one.next_to_parse()]:
            self.parsed += len(unparsed)
            for batch in parse_files(collection.parse, collection.tables, unparsed, run.scratch):
                self._shares[batch.publisher].take(batch)


def publisher_rows(accounts: Mapping[str, Account], last: Mapping[str, Account]) -> list[dict[str, str | int]]:
    """What became of each publisher. Those that changed come first."""
    rows: list[dict[str, str | int]] = [
        {
            "publisher": name,
            "outcome": "unchanged" if name in last and last[name].pieces == account.pieces else "rebuilt",
            "files": len(account.results),
            "unreadable": sum(result.outcome == "unreadable" for result in account.results.values()),
            "records": account.records,
        }
        for name, account in accounts.items()
    ]
    return sorted(rows, key=lambda row: row["outcome"] == "unchanged")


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
        self.account = last
        self._stamp = ""
        self._copies: dict[str, str] = {}
        self._results = {key: one for key, one in last.results.items() if key in files}
        self._batches: list[Batch] = []

    def next_to_parse(self) -> list[HeldFile]:
        """The new files, or else those whose hints have changed. An edition without records brings in the last."""
        self._files |= _in_use(self._datasets, self._results)
        if new := [file for file in self._files.values() if file.id not in self._results]:
            # Rows lie in this order, so a question about one month reads few row groups.
            return sorted(new, key=lambda file: (file.published, file.name))
        hint = self._collection.second_hints
        more = hint([(self._files[key], result) for key, result in self._results.items()]) if hint else {}
        for key, hints in more.items():
            self._files[key] = self._files[key].model_copy(update={"hints": self._files[key].hints | hints})
        return [file for file in self._files.values() if file.hints != self._results[file.id].hints]

    @property
    def with_records(self) -> list[HeldFile]:
        return [self._files[key] for key, result in self._results.items() if result.records]

    def take(self, batch: Batch) -> None:
        for key in batch.results:
            self._results.pop(key, None)
        self._results |= batch.results
        self._batches.append(batch)

    @property
    def records(self) -> int:
        return sum(result.records for result in self._results.values())

    def has_changed(self, originals: dict[str, HeldFile]) -> bool:
        """Once its files are parsed: whether its tables must be rewritten."""
        repeats, roll_ups = self._collection.repeats, self._collection.roll_ups
        self._copies = {
            file.id: original.id
            for file in self.with_records
            if (original := originals[file.sha256]).publisher != file.publisher
        }
        code = code_version(Bookkeeping), repeats and code_version(repeats.find), [one.definition for one in roll_ups]
        files = [self._files[key] for key in sorted(self._files)]
        self._stamp = hashlib.sha256(to_json([files, sorted(self._copies.items()), code])).hexdigest()[:24]
        return self._stamp != self.account.stamp

    def rewrite(self, worker: Worker) -> None:
        collection, store, last = self._collection, self._run.store, self.account
        names = [table.name for table in collection.tables if table.name in last.pieces]
        pieces = {name: store.local(last.pieces[name].key) for name in names}
        row_files = [
            RowFile(table, path, [key for key, result in batch.results.items() if self._results.get(key) is not result])
            for batch in (Batch("", last.results, pieces), *self._batches)
            for table, path in batch.rows.items()
        ]
        rewrite = Rewrite(
            collection.tables,
            collection.roll_ups,
            collection.repeats,
            collection.looked_up_by,
            read=[(file, self._results[file.id]) for file in self.with_records],
            copies=self._copies,
            rows=row_files,
            folder=self._run.scratch / uuid4().hex,
        )
        rewritten = worker.call(rewrite, _LONGEST_REWRITE_SECONDS)
        self.account = Account(
            parser=last.parser,
            stamp=self._stamp,
            results=self._results,
            superseded=rewritten.superseded,
            copies=self._copies,
            pieces={
                name: TableFile(key=store.stage(self._run.name, file), rows=rows)
                for name, file in rewritten.files.items()
                if (rows := pq.read_metadata(file).num_rows)
            },
        )
