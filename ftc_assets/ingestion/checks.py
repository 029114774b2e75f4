"""Compares a load with the last good one, file by file, before anything is written."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from functools import partial
from itertools import islice

from pydantic import BaseModel, Field

from ftc_assets.errors import Cause
from ftc_assets.reading.delimited import LARGEST_SAVED_BYTES
from ftc_assets.reading.files import InputFile, Kind

LARGE_FILE_RECORDS = 20_000
_LOSS_ALLOWED, _LOSS_ALLOWED_IN_LARGE_FILE = 0.10, 0.02
_FEWEST_VALUES_LOST = 50
_ODD_ROWS_ALWAYS_ALLOWED = 3
_LOSSES_ALLOWED_IN_A_MONTH = 1.5
_MONTH = timedelta(days=35)
"""Long enough to hold two loads of a monthly source."""


class Peak(BaseModel, frozen=True):
    """A size that a file had in the last month, and has fallen from."""

    until: datetime
    records: int
    active: int


class Profile(BaseModel):
    """The size and fullness of one of a source's files."""

    file: str
    records: int = 0
    set_aside: int = 0
    first_reason: str = ""
    active: int = 0
    most_lost: int | None = None
    """Set by a parser whose source is known to shrink by fewer records than the usual share."""
    free_losses: int = 0
    """Set by the parser of a short list from which this many records can rightly go, whatever share that is."""
    columns: Counter[str] = Field(default_factory=Counter)
    """For each mapped column that the file has, its values."""
    fields: Counter[str] = Field(default_factory=Counter)
    """For each of our own columns, the values that came out."""
    peaks: list[Peak] = []


def unreadable_files(profiles: Mapping[str, Profile]) -> Iterator[str]:
    """A sentence on each file that has more unreadable rows than a few odd ones would explain."""
    for profile in profiles.values():
        if profile.set_aside > max(_ODD_ROWS_ALWAYS_ALLOWED, _allowance(profile.records)):
            yield (
                f"{profile.file} is not in the expected format: {profile.set_aside:,} of its {profile.records:,} rows "
                f"cannot be read (the first: {profile.first_reason})"
            )


def losses(before: Mapping[str, Profile], now: Mapping[str, Profile], only: str | None = None) -> Iterator[Cause]:
    """The first way in which each file has lost too much, by any check or `only` one."""
    for name, profile in now.items():
        found = _losses(before[name], profile) if name in before else ()
        yield from islice((loss for loss in found if only in (None, loss.check)), 1)


def carry_peaks(before: Mapping[str, Profile], now: Mapping[str, Profile], at: datetime) -> None:
    """Give each profile of a load, made `at`, the greater sizes of the last month, so that small losses add up."""
    for name in before.keys() & now.keys():
        old, new = before[name], now[name]
        peaks = [*old.peaks, Peak(until=at, records=old.records, active=old.active)]
        new.peaks = [p for p in peaks if at - p.until <= _MONTH and (p.records > new.records or p.active > new.active)]


def cut_short(file: InputFile, before: Iterable[InputFile]) -> bool:
    """Whether it stops part-way through a row of the last good file. In a row's last cell, nothing else shows that."""
    if file.kind is not Kind.TEXT or file.size > LARGEST_SAVED_BYTES:
        return False
    content = file.read_bytes()
    ending = content[content.rfind(b"\n") :]
    if not ending.strip():
        return False
    earlier = b"\n".join(old.read_bytes() for old in before if old.size <= LARGEST_SAVED_BYTES)
    remainders = re.findall(re.escape(ending) + rb"([^\r\n]*)", earlier)
    return bool(remainders) and all(rest.strip(b",; \t") for rest in remainders)


def _losses(before: Profile, now: Profile) -> Iterator[Cause]:
    shrank = partial(_shrinkage, now.file)
    allowed = min(_allowance(before.records), now.most_lost or before.records)
    if before.records - now.records > max(allowed, now.free_losses):
        yield shrank("records", before.records, now.records, "records")
    if missing := [column for column in before.columns if column not in now.columns]:
        text = f"{now.file} lacks the column {', '.join(map(repr, missing))}, which the last good load had"
        yield Cause("columns", text, len(missing), len(before.columns))
    # The records of rows that were set aside stay as they were, so they are no loss. Nor is one closure,
    # which in a very small file is over a tenth.
    if before.active - now.active - now.set_aside > max(1, _allowance(before.active, of=before.records)):
        yield shrank("active", before.active, now.active, "active records")
    for had, has in ((before.columns, now.columns), (before.fields, now.fields)):
        for column, count in had.items():
            lost = count - has[column] - now.set_aside
            if lost >= max(_FEWEST_VALUES_LOST, count * _LOSS_ALLOWED):
                yield shrank("values", count, has[column], f"values of '{column}'")
    yield from _months_losses(now)


def _months_losses(now: Profile) -> Iterator[Cause]:
    for peak in now.peaks:
        for what, most, left in (("records", peak.records, now.records), ("active records", peak.active, now.active)):
            allowed = _allowance(most, of=peak.records) * _LOSSES_ALLOWED_IN_A_MONTH
            if most - left - now.set_aside > max(_ODD_ROWS_ALWAYS_ALLOWED, allowed, now.free_losses):
                yield _shrinkage(now.file, "month", most, left, what, f" since {peak.until:%Y-%m-%d}")


def _shrinkage(file: str, check: str, had: int, has: int, what: str, when: str = "") -> Cause:
    return Cause(check, f"{file} shrank from {had:,} {what} to {has:,}{when}", had - has, had)


def _allowance(count: int, of: int | None = None) -> float:
    return count * (_LOSS_ALLOWED_IN_LARGE_FILE if (of or count) > LARGE_FILE_RECORDS else _LOSS_ALLOWED)
