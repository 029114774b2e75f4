"""Matches a user's own file or DataFrame, against the store or against their own list."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from ftc_assets.matching import decisions
from ftc_assets.matching.columns import Match, as_table
from ftc_assets.matching.decisions import Case, Review
from ftc_assets.matching.matcher.answers import CANDIDATES_SHOWN, Matcher, MatchStatus
from ftc_assets.matching.rows import Cells, Row, answer_rows, as_rows
from ftc_assets.matching.spreadsheets.days import read_days
from ftc_assets.matching.spreadsheets.own_register import matcher_for
from ftc_assets.matching.spreadsheets.spreadsheet import Spreadsheet
from ftc_assets.matching.stored import open_matcher
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store

_WORTH_SHOWING = 0.05


class Headings(NamedTuple):
    name: str
    postcode: str | None = None
    date: str | None = None
    ids: Sequence[str] = ()

    @property
    def given(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.name, self.postcode, self.date, *self.ids)))

    def read(self, cells: Callable[[str], Cells], title: str, first_row: int = 1) -> list[Row]:
        names, postcodes = cells(self.name), None if self.postcode is None else cells(self.postcode)
        days = None if self.date is None else read_days(cells(self.date), f"'{self.date}' in {title}", first_row)
        return as_rows(names, postcodes, days, list(map(cells, self.ids)))

    def read_sheet(self, sheet: Spreadsheet) -> list[Row]:
        return self.read(sheet.cells, sheet.file.name, sheet.first_row)


class OwnRows:
    """Rows with the matcher's answers, and what people have decided about them."""

    def __init__(self, rows: list[Row], matcher: Matcher, store: Store, register: Path | None) -> None:
        self.rows = rows
        self._matcher = matcher
        self.store = store
        self._register = register
        self._answers = answer_rows(matcher, rows)

    def matches(self) -> pa.Table:
        matches = {row: Match.of(answer) for row, answer in self._answers.items()} | self._decided()
        return as_table([matches[row] for row in self.rows])

    def review(self, reviewer: str) -> Review:
        return Review(self.store, decisions.ROWS, self._matcher, reviewer)

    def cases(self, sheet: Spreadsheet, names: Collection[str] = ()) -> list[Case]:
        """The rows with these names or, given none, the doubtful ones that nobody has decided. Each comes once."""
        if names:
            folded = set(map(_folded, names))
            wanted = {row for row in self._answers if _folded(row.name) in folded}
            if missing := folded - {_folded(row.name) for row in wanted}:
                raise sheet.file.unreadable(f"has no row with the name '{min(missing)}'")
        else:
            wanted = {row for row, answer in self._answers.items() if answer.status is MatchStatus.REVIEW}
            wanted -= self._decided().keys()
        answers = answer_rows(self._matcher, wanted, CANDIDATES_SHOWN)
        cases: dict[str, Case] = {}
        for position, row in enumerate(self.rows):
            if row in wanted and (subject := self._subject(row)) not in cases:
                found = answers[row].candidates
                candidates = [asdict(each) for each in found if each.score >= found[0].score * _WORTH_SHOWING]
                cases[subject] = Case(subject, row.name or subject, sheet.describe(position), candidates)
        return list(cases.values())

    def _decided(self) -> dict[Row, Match]:
        """The decided rows. A decision about the row comes first, then its own id, then a decision about a party."""
        own = decisions.decided_matches(self.store, self._matcher, decisions.ROWS)
        suppliers = {} if self._register else decisions.decided_matches(self.store, self._matcher)
        return {
            row: match
            for row in self._answers
            if (match := (own and own.get(self._subject(row))) or (None if row.ids else suppliers.get(row.name)))
        }

    def _subject(self, row: Row) -> str:
        """What a decision about the row is filed under: its name, postcode and ids, and the user's list if any."""
        details = [_folded(row.name), *(_folded(text).replace(" ", "") for text in (row.postcode, *row.ids))]
        return " | ".join(filter(None, [*details, self._register.name if self._register else ""]))


@contextmanager
def matching(rows: list[Row], register: Path | None, sample: bool) -> Iterator[OwnRows]:
    store = Store.open(Settings.load(sample))
    with matcher_for(register) if register else nullcontext(open_matcher(store)) as matcher:
        yield OwnRows(rows, matcher, store, register)


def _folded(text: str) -> str:
    return " ".join(text.upper().split()).removesuffix(".0")
