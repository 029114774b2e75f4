"""Finds the lines that one publisher has published more than once.

Files are taken from the oldest to the newest and compared as multisets of lines, so identical lines within one file
all count. Where a file has most of what an earlier one has for a month, it is a reissue and replaces that month of
it. Otherwise it is a supplement, and only the lines that it repeats are set aside.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

COUNTS = -1
"""In place of a superseding file's position, for a line that counts."""

_UNKNOWN = 0
_MONTH, _DAY = 0, 1
_BEYOND_COINCIDENCE = 5
_STRAY_SHARE = 0.05

Numbers = NDArray[np.int64]


class Line(NamedTuple):
    """A payment, reduced to what survives a change of format. Texts are hashes and dates are day numbers."""

    month: int
    day: int
    supplier: int
    pence: int
    reference: int
    entity: int


@dataclass(frozen=True)
class Issue:
    lines: Numbers
    """One row for each `Line`."""
    url: str | None = None
    checksum: str | None = None


def fingerprints(payments: pa.Table) -> Numbers:
    def hashes(texts: pa.ChunkedArray) -> Numbers:
        coded = texts.fill_null("").combine_chunks().dictionary_encode()
        bare = pc.replace_substring_regex(pc.ascii_upper(coded.dictionary), r"^0+|\.0+$|[^A-Z0-9]", "")
        words = bare.to_numpy(zero_copy_only=False)
        hashed = np.where(words == "", _UNKNOWN, pd.util.hash_array(words, categorize=False).view(np.int64))
        return hashed.take(np.asarray(coded.indices, dtype=np.int64))

    def day_numbers(dates: pa.ChunkedArray) -> Numbers:
        return np.asarray(dates.cast(pa.int32()).fill_null(_UNKNOWN), dtype=np.int64)

    references = payments["transaction_number"]
    # "Various" identifies nothing, and nor does a long number that a spreadsheet has rounded to 4.72E+21.
    identifies = pc.and_not(
        pc.match_substring_regex(references, r"\d"), pc.match_substring_regex(references, r"[Ee]\+")
    )
    columns = (
        day_numbers(payments["month"]),
        day_numbers(payments["date"]),
        hashes(pc.binary_join_element_wise(payments["supplier"].fill_null(""), payments["currency"], "")),
        np.asarray(pc.multiply(payments["amount"], pa.scalar(100, pa.int16())).cast(pa.int64())),
        hashes(pc.if_else(identifies, references, "")),
        hashes(payments["entity"]),
    )
    return np.column_stack(columns)


def find_superseded(issues: Sequence[Issue]) -> list[Numbers]:
    """For each line of each file, oldest file first, the position of the file that supersedes it, or `COUNTS`."""
    verdicts = [np.full(len(issue.lines), COUNTS) for issue in issues]
    first_with: dict[str, int] = {}
    for position, issue in enumerate(issues):
        if issue.checksum and first_with.setdefault(issue.checksum, position) != position:
            verdicts[position][:] = first_with[issue.checksum]
    for later, related in sorted(_related_files(issues).items()):
        for earlier in sorted(_with_their_successors(related, verdicts) - {later}):
            old = _counting(issues[earlier], verdicts[earlier], beside=issues[later])
            new = _counting(issues[later], verdicts[later], beside=issues[earlier])
            same_address = issues[later].url is not None and issues[later].url == issues[earlier].url
            is_like_for_like = not any(_dwarfs(*pair) for pair in permutations((issues[earlier], issues[later])))
            replaced, repeated = _compare(old, new, same_address, is_like_for_like)
            verdicts[earlier][replaced] = later
            verdicts[later][repeated] = earlier
    return verdicts


def _related_files(issues: Sequence[Issue]) -> dict[int, set[int]]:
    """For each file, the last before it to have each of its lines or its address. This keeps the work linear."""
    related: dict[int, set[int]] = defaultdict(set)
    last_at: dict[str, int] = {}
    for position, issue in enumerate(issues):
        if issue.url in last_at:
            related[position].add(last_at[issue.url])
        if issue.url:
            last_at[issue.url] = position
    if len(issues) < 2:
        return related
    files = np.repeat(np.arange(len(issues), dtype=np.int32), [len(issue.lines) for issue in issues])
    for keys_of_file in zip(*(_kinship_keys(issue.lines) for issue in issues), strict=True):
        keys = np.concatenate(keys_of_file)
        order = np.argsort(keys, kind="stable")
        keys, holders = keys[order], files[order]
        shared = (keys[1:] == keys[:-1]) & (holders[1:] != holders[:-1]) & (keys[1:] != _UNKNOWN)
        for pair in np.unique(holders[1:][shared].astype(np.int64) * len(issues) + holders[:-1][shared]).tolist():
            related[pair // len(issues)].add(pair % len(issues))
    return related


def _kinship_keys(lines: Numbers) -> tuple[Numbers, Numbers]:
    month, day, supplier, pence, reference, _ = lines.T
    same_payment = (day * 1_000_000_007) ^ (supplier + (abs(pence) + 50) // 100 * 998_244_353)
    return same_payment, np.where(reference == _UNKNOWN, _UNKNOWN, reference + month)


def _with_their_successors(files: set[int], verdicts: list[Numbers]) -> set[int]:
    """The files that now hold these files' lines."""
    found, waiting = set(files), list(files)
    while waiting:
        successors = set(np.unique(verdicts[waiting.pop()]).tolist()) - found - {COUNTS}
        found |= successors
        waiting += successors
    return {file for file in found if (verdicts[file] == COUNTS).any()}


Lines = dict[int, Line]


def _dwarfs(issue: Issue, other: Issue) -> bool:
    return len(issue.lines) > 4 * len(other.lines)


def _counting(issue: Issue, verdict: Numbers, beside: Issue) -> Lines:
    """The lines that still count. Of a yearly file beside a monthly one, only that month's matter."""
    wanted = verdict == COUNTS
    if _dwarfs(issue, beside):
        wanted &= np.isin(issue.lines[:, _MONTH], beside.lines[:, _MONTH])
    lines = issue.lines[wanted]
    if not beside.lines[:, _MONTH].any():
        # The other may be this same file, under a name that does not give the month.
        lines[lines[:, _DAY] == _UNKNOWN, _MONTH] = _UNKNOWN
    return dict(zip(np.flatnonzero(wanted).tolist(), map(Line._make, lines.tolist()), strict=True))


def _pair_off(old: Lines, new: Lines, key: Callable[[Line], Hashable]) -> dict[int, int]:
    """Pair lines with equal keys, one to one, and take them out of both files. A key of None pairs with nothing."""
    waiting = defaultdict(list)
    for index, line in reversed(new.items()):
        waiting[key(line)].append(index)
    waiting.pop(None, None)
    pairs = {index: partners.pop() for index, line in old.items() if (partners := waiting.get(key(line)))}
    for old_index, new_index in pairs.items():
        del old[old_index], new[new_index]
    return pairs


def _pair_repeats(old: Lines, new: Lines) -> dict[int, int]:
    """Lines alike in date, supplier and amount are one payment, unless their references or payers tell them apart."""
    repeats = _pair_off(old, new, lambda line: line[:5] if line.reference else line)
    if not all(any(line.reference for line in lines.values()) for lines in (old, new)):
        if all(any(line.entity for line in lines.values()) for lines in (old, new)):
            return repeats | _pair_off(old, new, lambda line: (*line[:4], line.entity))
        return repeats | _pair_off(old, new, lambda line: line[:4])
    return repeats


def _pair_corrections(old: Lines, new: Lines) -> dict[int, int]:
    """Lines with one reference that differ in one thing; and, in number, lines renumbered or rounded to pounds."""
    corrections = _pair_off(old, new, lambda line: (*line[:3], line.reference) if line.reference else None)
    corrections |= _pair_off(old, new, lambda line: (*line[:2], *line[3:5]) if line.reference else None)
    corrections |= _pair_off(old, new, lambda line: (line.month, *line[2:5]) if line.reference else None)
    alike = _pair_off(dict(old), dict(new), lambda line: (*line[:3], (line.pence + 50) // 100))
    return corrections | alike if len(alike) >= _BEYOND_COINCIDENCE else corrections


def _compare(old: Lines, new: Lines, same_address: bool, is_like_for_like: bool) -> tuple[list[int], list[int]]:
    """The old lines that the new file replaces, and the new lines that merely repeat old ones."""
    old_left, new_left = dict(old), dict(new)
    repeats = _pair_repeats(old_left, new_left)
    carried_over = repeats | _pair_corrections(old_left, new_left)
    old_months, new_months = _by_month(old), _by_month(new)
    reissued = {
        month
        for month, lines in old_months.items()
        if month in new_months and _is_reissue(month, lines, new_months[month], carried_over.keys(), same_address)
    }
    replaced = {index for month in reissued for index in old_months[month]}
    if is_like_for_like and len(replaced) > len(old) / 2:
        # The few lines in other months, such as one with a mistyped year, go with the rest.
        fullest = max(map(len, old_months.values()))
        rest_are_strays = fullest >= len(old) * (1 - _STRAY_SHARE)
        replaced.update(old if rest_are_strays else _pair_off(old_left, new_left, lambda line: line[2:5]))
    # With no date at all, equal lines may well be one month's rent and the next.
    return list(replaced), [copy for index, copy in repeats.items() if index not in replaced and old[index].month]


def _by_month(lines: Lines) -> dict[int, Lines]:
    months: dict[int, Lines] = defaultdict(dict)
    for index, line in lines.items():
        months[line.month][index] = line
    return dict(months)


def _is_reissue(month: int, old: Lines, new: Lines, carried_over: Iterable[int], same_address: bool) -> bool:
    dropped = [old[index] for index in old.keys() - carried_over]
    kept = len(old) - len(dropped)
    if month == _UNKNOWN:
        return kept >= 0.9 * len(old)
    if same_address and len(new) >= len(old) / 2:
        return True
    is_most = kept > len(dropped) or (kept == len(dropped) and len(new) == len(old))
    return is_most and not (kept == len(new) and _is_extract(dropped, list(new.values())))


def _is_extract(dropped: list[Line], kept: list[Line]) -> bool:
    """Whether a file that adds nothing has only some of the days, the larger payments, or one of the payers."""
    first, last = min(line.day for line in kept), max(line.day for line in kept)
    smallest = min(abs(line.pence) for line in kept)
    payers = {line.entity for line in kept}
    return len(dropped) >= _BEYOND_COINCIDENCE and (
        not any(first <= line.day <= last for line in dropped)
        or all(abs(line.pence) < smallest for line in dropped)
        or not any(line.entity in payers for line in dropped)
    )
