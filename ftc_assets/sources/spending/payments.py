"""Turns stored files into payments. A file is parsed once, and a publisher is rewritten only when it gains one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, Field

from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.step import Run
from ftc_assets.reading.files import InputFile
from ftc_assets.schema.spending import PAYMENT_LINE
from ftc_assets.schema.table import ROW_GROUP_ROWS
from ftc_assets.sources.spending.duplicates import COUNTS, Issue, Numbers, find_superseded, fingerprints
from ftc_assets.sources.spending.parsing import Batch, FileResult, Job, read_files
from ftc_assets.sources.spending.records import HeldFile, Record
from ftc_assets.sources.spending.titles import label_of
from ftc_assets.storage.manifest import TableFile

_COMPARED = ["date", "month", "supplier", "amount", "currency", "transaction_number", "entity"]
_SUPPLIER_FILTER = {"supplier": {"ndv": ROW_GROUP_ROWS, "fpp": 0.01}}
"""Lets a look-up of one body's payments skip nearly all the rest."""

Replacements = dict[str, tuple[str, ...]]


class Account(BaseModel):
    """What became of one publisher's files."""

    readings: dict[str, FileResult] = {}
    """By file id, in the order of their lines in `piece`."""
    order: list[str] = []
    """Their ids from the oldest to the newest."""
    superseded: dict[str, dict[str, int]] = {}
    """For each file, how many of its lines each other file supersedes."""
    piece: TableFile | None = None


class Accounts(Record):
    dataset = "spending/payments"
    code: str = ""
    by_publisher: dict[str, Account] = Field(default_factory=dict)


def update_accounts(run: Run, held: Sequence[HeldFile], replacements: Replacements) -> tuple[Accounts, int]:
    """Every publisher's account, up to date, and the number of files that had to be parsed."""
    accounts = Accounts.of(run)
    if run.options.fresh or accounts.code != code_version(read_files):
        accounts = Accounts(code=code_version(read_files))
    files: dict[str, dict[str, HeldFile]] = defaultdict(dict)
    for file in sorted(held, key=_place_in_time):
        files[file.publisher][file.id] = file
    jobs = [
        _job(run, file_id, file)
        for publisher, own in files.items()
        for file_id, file in own.items()
        if file_id not in accounts.by_publisher.setdefault(publisher, Account()).readings
    ]
    batches = read_files(jobs, run.scratch)
    for publisher, own in files.items():
        if accounts.by_publisher[publisher].order != list(own):
            new = [batch for batch in batches if batch.publisher == publisher]
            _settle(run, accounts.by_publisher[publisher], own, new, replacements)
    return accounts, len(jobs)


def _place_in_time(file: HeldFile) -> tuple[object, ...]:
    """Of files that appeared together, a correction is the later; and so is a workbook, as a CSV may drop pence.

    Files are added by hand in any order, so for them the name outweighs the time.
    """
    version = label_of(file.title, file.name).version
    is_workbook = not file.name.lower().endswith(".csv")
    return 1 if file.url else version, file.published, version, is_workbook, file.url or ""


def _job(run: Run, file_id: str, file: HeldFile) -> Job:
    stored = InputFile(run.store.local(file.key), file.name)
    return Job(file.publisher, file_id, stored, file.size, file.title, file.page_title, file.url is not None)


def _settle(
    run: Run, account: Account, files: dict[str, HeldFile], batches: list[Batch], replacements: Replacements
) -> None:
    """Decide which of the publisher's lines count, and write them all out with that verdict."""
    sources = [run.store.local(account.piece.key)] if account.piece else []
    for batch in batches:
        account.readings |= batch.readings
        sources.append(batch.lines)
    account.order = list(files)
    ids = [file_id for file_id in files if account.readings[file_id].lines]
    if not ids:
        return
    reduced = np.concatenate([fingerprints(lines) for lines in _stream(sources, _COMPARED)])
    ends = np.cumsum([reading.lines for reading in account.readings.values()])
    lines_of = dict(zip(account.readings, np.split(reduced, ends[:-1]), strict=True))
    issues = [_issue(files[file_id], lines_of[file_id], replacements) for file_id in ids]
    verdicts = dict(zip(ids, find_superseded(issues), strict=True))
    account.superseded = {
        file_id: {ids[by]: int(count) for by, count in zip(*np.unique(later, return_counts=True), strict=True)}
        for file_id, verdict in verdicts.items()
        if len(later := verdict[verdict != COUNTS])
    }
    positions = np.concatenate([verdicts[file_id] for file_id in account.readings if file_id in verdicts])
    superseded_by = pa.array(ids).take(pa.array(positions, mask=positions == COUNTS))
    target = run.scratch / f"{PAYMENT_LINE.name}.parquet"
    with pq.ParquetWriter(target, PAYMENT_LINE.arrow, bloom_filter_options=_SUPPLIER_FILTER) as writer:
        for lines in _stream(sources, PAYMENT_LINE.names[:-1]):
            writer.write_table(lines.append_column("superseded_by", superseded_by[: len(lines)]))
            superseded_by = superseded_by[len(lines) :]
    account.piece = TableFile(key=run.store.stage(run.name, target), rows=len(positions))


def _issue(file: HeldFile, lines: Numbers, replacements: Replacements) -> Issue:
    label = label_of(file.title, file.name)
    if file.url is None:
        return Issue(lines, None, file.sha256, label, added_as=file.name)
    return Issue(lines, file.url, file.sha256, label, dropped_for=replacements.get(file.url, ()))


def _stream(sources: list[Path], columns: list[str]) -> Iterator[pa.Table]:
    for source in sources:
        with pq.ParquetFile(source) as file:
            for batch in file.iter_batches(ROW_GROUP_ROWS, columns=columns):
                yield pa.Table.from_batches([batch])
