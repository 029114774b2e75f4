"""Picks the pairs of one publisher's files that are worth comparing, and collects the verdicts.

Files are taken from the oldest to the newest and compared as multisets of lines, so identical lines within one file
all count. A reissue replaces a month of an earlier file. Of a supplement, only the lines that it repeats are set aside.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ftc_assets.reading import values
from ftc_assets.sources.spending.periods import Period
from ftc_assets.sources.spending.repeats.line_pairs import UNKNOWN, IndexedLines, Line, pair_repeats
from ftc_assets.sources.spending.repeats.overlaps import Scope, are_alike_by_chance, overlap
from ftc_assets.sources.spending.repeats.reissues import Kinship, claim_of_names, compare, could_be_one_return, dwarfs
from ftc_assets.sources.spending.titles import Label

COUNTS = -1
"""In place of a superseding file's position, for a line that counts."""

_MONTH, _DAY, _SUPPLIER, _PENCE, _REFERENCE = range(5)

Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class Issue:
    lines: Numbers
    """One row for each `Line`."""
    url: str | None = None
    checksum: str | None = None
    label: Label = field(default_factory=Label)
    dropped_for: tuple[str, ...] = ()
    """The URLs that its page gained when it dropped this file."""
    name: str = ""
    titled: Period | None = None
    added_at: datetime | None = None
    """When it was added, if by hand."""

    @cached_property
    def scope(self) -> Scope:
        months, counts = np.unique(self.lines[:, _MONTH], return_counts=True)
        return Scope.of(Counter(dict(zip(months.tolist(), counts.tolist(), strict=True))), self.titled, self.name)

    def was_added_again(self, older: "Issue") -> bool:
        return bool(self.name == older.name and self.added_at and older.added_at and self.added_at > older.added_at)


def fingerprints(payments: pa.Table) -> Numbers:
    def hashes(texts: pa.ChunkedArray) -> Numbers:
        coded = texts.fill_null("").combine_chunks().dictionary_encode()
        is_odd = pc.or_(pc.invert(pc.ascii_is_alnum(coded.dictionary)), pc.starts_with(coded.dictionary, "0"))
        bare = values.replaced(pc.ascii_upper(coded.dictionary), is_odd, r"^0+|\.0+$|[^A-Z0-9]", "")
        words = bare.to_numpy(zero_copy_only=False)
        hashed = np.where(words == "", UNKNOWN, pd.util.hash_array(words, categorize=False).view(np.int64))
        return hashed.take(np.asarray(coded.indices, dtype=np.int64))

    def whole(numbers: pa.ChunkedArray) -> Numbers:
        return np.asarray(numbers.fill_null(UNKNOWN), dtype=np.int64)

    references = payments["transaction_number"]
    # "Various" identifies nothing, and nor does a long number that a spreadsheet has rounded to 4.72E+21.
    identifies = pc.and_not(
        pc.match_substring_regex(references, r"\d"), pc.match_substring_regex(references, r"[Ee]\+")
    )
    columns = (
        whole(pc.add(pc.multiply(pc.year(payments["month"]), 12), pc.subtract(pc.month(payments["month"]), 1))),
        whole(payments["date"].cast(pa.int32())),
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
    # Of two copies, the one whose name gives undated lines a month is the better.
    for position, issue in sorted(enumerate(issues), key=lambda entry: UNKNOWN in entry[1].scope.months):
        if issue.checksum and first_with.setdefault(issue.checksum, position) != position:
            verdicts[position][:] = first_with[issue.checksum]
    for later, related in sorted(_related_files(issues).items()):
        for earlier in sorted(_with_their_successors(related, verdicts) - {later}):
            replaced, repeated = _compare(issues[earlier], issues[later], verdicts[earlier], verdicts[later])
            verdicts[earlier][replaced] = later
            verdicts[later][repeated] = earlier
    return verdicts


def _compare(older: Issue, newer: Issue, old_verdict: Numbers, new_verdict: Numbers) -> tuple[list[int], list[int]]:
    """Only the lines that still count are at stake, but all are evidence of an overlap."""
    whole = _relevant(older, beside=newer), _relevant(newer, beside=older)
    old, new = _counting(whole[0], old_verdict), _counting(whole[1], new_verdict)
    overlapping = False
    if old is not whole[0] or new is not whole[1]:
        evidence = older.scope, newer.scope, *whole, pair_repeats(*map(dict, whole))
        overlapping = overlap(*evidence) and not are_alike_by_chance(*evidence)
    return compare(older.scope, newer.scope, old, new, _claim(older, newer, old, new), overlapping)


def _claim(older: Issue, newer: Issue, old: IndexedLines, new: IndexedLines) -> Kinship:
    if newer.url is not None and newer.url == older.url:
        return Kinship.NEW_VERSION
    claim = claim_of_names(older.label, newer.label, old, new)
    if claim is not Kinship.NOTHING or not could_be_one_return(old, new):
        return claim
    # Unrelated files share names such as download.csv, so a name counts only beside many of the same lines.
    is_edited = newer.was_added_again(older) and len(pair_repeats(dict(old), dict(new))) >= len(old) / 2
    return Kinship.NEW_VERSION if is_edited or newer.url in older.dropped_for else claim


def _related_files(issues: Sequence[Issue]) -> dict[int, set[int]]:
    """The earlier files that each is worth comparing with. To compare all would take quadratic time.

    They are the last to have its address or each of its lines, and those for its month that it may replace.
    """
    related: dict[int, set[int]] = defaultdict(set)
    last_at: dict[str, int] = {}
    for_month: dict[int, list[int]] = defaultdict(list)
    for position, issue in enumerate(issues):
        if len(issue.lines):
            months, counts = np.unique(issue.lines[:, _MONTH], return_counts=True)
            peers = for_month[int(months[counts.argmax()])]
            if rivals := [peer for peer in peers if issue.label.version > 1 or issue.url in issues[peer].dropped_for]:
                related[position].update(rivals)
            peers.append(position)
        if issue.url in last_at:
            related[position].add(last_at[issue.url])
        if issue.url:
            last_at[issue.url] = position
    if len(issues) < 2:
        return related
    files = np.repeat(np.arange(len(issues), dtype=np.int32), [len(issue.lines) for issue in issues])
    least_shares = {_payment_key: 0, _reference_key: 0, _day_and_supplier_key: 0.25, _amount_key: 0.25}
    for key, least_share in least_shares.items():
        keys = np.concatenate([key(issue.lines) for issue in issues])
        order = np.argsort(keys, kind="stable")
        keys, holders = keys[order], files[order]
        shared = (keys[1:] == keys[:-1]) & (holders[1:] != holders[:-1]) & (keys[1:] != UNKNOWN)
        pairs = holders[1:][shared].astype(np.int64) * len(issues) + holders[:-1][shared]
        for pair, count in zip(*np.unique(pairs, return_counts=True), strict=True):
            later, earlier = divmod(int(pair), len(issues))
            if count >= least_share * min(len(issues[later].lines), len(issues[earlier].lines)):
                related[later].add(earlier)
    return related


def _day_and_supplier_key(lines: Numbers) -> Numbers:
    return (lines[:, _DAY] * 1_000_000_007) ^ lines[:, _SUPPLIER]


def _payment_key(lines: Numbers) -> Numbers:
    return _day_and_supplier_key(lines) + (abs(lines[:, _PENCE]) + 50) // 100 * 998_244_353


def _amount_key(lines: Numbers) -> Numbers:
    return lines[:, _PENCE] * 100_003 + lines[:, _MONTH]


def _reference_key(lines: Numbers) -> Numbers:
    return np.where(lines[:, _REFERENCE] == UNKNOWN, UNKNOWN, lines[:, _REFERENCE] + lines[:, _MONTH])


def _with_their_successors(files: set[int], verdicts: list[Numbers]) -> set[int]:
    """The files that now hold these files' lines."""
    found, waiting = set(files), list(files)
    while waiting:
        successors = set(np.unique(verdicts[waiting.pop()]).tolist()) - found - {COUNTS}
        found |= successors
        waiting += successors
    return {file for file in found if (verdicts[file] == COUNTS).any()}


def _counting(lines: IndexedLines, verdict: Numbers) -> IndexedLines:
    superseded = set(np.flatnonzero(verdict != COUNTS).tolist())
    return {index: line for index, line in lines.items() if index not in superseded} if superseded else lines


def _relevant(issue: Issue, beside: Issue) -> IndexedLines:
    """Of a yearly file beside a monthly one, only that month's lines matter."""
    wanted = np.ones(len(issue.lines), bool)
    if dwarfs(issue.scope, beside.scope):
        wanted = np.isin(issue.lines[:, _MONTH], beside.lines[:, _MONTH])
    lines = issue.lines[wanted]
    if not beside.lines[:, _MONTH].any():
        # The other may be this same file, under a name that does not give the month.
        lines[lines[:, _DAY] == UNKNOWN, _MONTH] = UNKNOWN
    return dict(zip(np.flatnonzero(wanted).tolist(), map(Line._make, lines.tolist()), strict=True))
