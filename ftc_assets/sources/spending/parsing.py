"""Reads stored files into Parquet, on all cores when there are enough of them."""

import multiprocessing
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel

from ftc_assets.errors import UnreadableFileError
from ftc_assets.reading.files import InputFile
from ftc_assets.schema.spending import PAYMENT_LINE
from ftc_assets.sources.spending.periods import Period, is_likely, listed_period
from ftc_assets.sources.spending.reader import LINE_SCHEMA, NotSpendingError, read_return
from ftc_assets.sources.spending.titles import names_standard_threshold

_BATCH_BYTES = 2 * 2**20
_BYTES_WORTH_A_WORKER = 4 * 2**20
_MAIN_MONTH_SHARE = 0.15


class Job(NamedTuple):
    publisher: str
    file_id: str
    file: InputFile
    size: int
    title: str
    page_title: str
    listed: bool


class FileResult(BaseModel, frozen=True):
    outcome: Literal["payments", "nil", "not_spending", "unreadable"]
    reason: str | None = None
    lines: int = 0
    period: Period | None = None
    unread_columns: list[str] = []
    notes: list[str] = []


class Batch(NamedTuple):
    """Some of one publisher's files, and their lines in the same order."""

    publisher: str
    readings: dict[str, FileResult]
    lines: Path


def read_files(jobs: Sequence[Job], scratch: Path) -> list[Batch]:
    batches = list(_batched(jobs))
    targets = [scratch / f"read-{number}.parquet" for number in range(len(batches))]
    workers = min(os.cpu_count() or 1, len(batches), sum(job.size for job in jobs) // _BYTES_WORTH_A_WORKER)
    # Celery's workers are daemons, which may not have children.
    if workers < 2 or multiprocessing.current_process().daemon:
        return list(map(_read_batch, batches, targets))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        return list(pool.map(_read_batch, batches, targets))


def _batched(jobs: Sequence[Job]) -> Iterator[list[Job]]:
    batch: list[Job] = []
    size = 0
    for job in sorted(jobs, key=lambda job: job.publisher):
        if batch and (size > _BATCH_BYTES or job.publisher != batch[0].publisher):
            yield batch
            batch, size = [], 0
        batch.append(job)
        size += job.size
    if batch:
        yield batch


def _read_batch(jobs: list[Job], target: Path) -> Batch:
    readings, tables = {}, []
    for job in jobs:
        readings[job.file_id], lines = _read(job)
        for name, value in (("publisher", job.publisher), ("file", job.file.name), ("file_id", job.file_id)):
            lines = lines.append_column(name, pa.repeat(pa.scalar(value), len(lines)))
        tables.append(lines)
    pq.write_table(PAYMENT_LINE.conform(pa.concat_tables(tables)), target)
    return Batch(jobs[0].publisher, readings, target)


def _read(job: Job) -> tuple[FileResult, pa.Table]:
    titled = listed_period(job.title, job.file.name, job.page_title)
    no_lines = LINE_SCHEMA.empty_table()
    try:
        found = read_return(job.file, titled)
    except OSError:
        raise
    except Exception as error:
        # Among thousands of files from everywhere, one that trips a library must not hold back the rest.
        cause = error.cause if isinstance(error, UnreadableFileError) else f"could not be read ({error!r})"
        outcome: Literal["not_spending", "unreadable"] = (
            "not_spending" if isinstance(error, NotSpendingError) else "unreadable"
        )
        return FileResult(outcome=outcome, reason=f"It {cause}.", period=titled), no_lines
    if found.is_card_statement and job.listed and not names_standard_threshold(job.title, job.file.name):
        return FileResult(outcome="not_spending", reason="It lists card payments to merchants."), no_lines
    reading = FileResult(
        outcome="payments" if len(found.payments) else "nil",
        reason=None if len(found.payments) else "It is a nil return.",
        lines=len(found.payments),
        period=_covered(found.payments["month"], found.titled_period),
        unread_columns=found.unread_columns,
        notes=found.notes,
    )
    return reading, found.payments


def _covered(months: pa.ChunkedArray, titled: Period | None) -> Period | None:
    """The title's months if most lines bear them out. Else the months with many lines, so that strays do not count."""
    counts = Counter({row["values"]: row["counts"] for row in months.drop_null().value_counts().to_pylist()})
    if titled and sum(counts[month] for month in titled.months()) > counts.total() / 2:
        return titled
    fullest = max(counts.values(), default=0)
    main = [month for month, count in counts.items() if count >= fullest * _MAIN_MONTH_SHARE and is_likely(month)]
    return Period(min(main), max(main)) if main else titled
