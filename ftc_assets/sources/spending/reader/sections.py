"""Finds the tables on a sheet: each header, and the rows under it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from ftc_assets.reading.money import parse_amount
from ftc_assets.reading.sheets import Sheet
from ftc_assets.sources.spending.reader.cells import ColumnContent, count_filled
from ftc_assets.sources.spending.reader.headings import WEAK, Role, meaning_of, names_another_table, words_of

_VALUE = re.compile(r"[^A-Za-z\d]*\d[^A-Za-z]*")
_ESSENTIAL = {Role.DATE, Role.SUPPLIER, Role.AMOUNT}
_PROFILED_ROWS = 100
_MOST_TITLE_ROWS = 200
_MOST_COLUMNS = 512


@dataclass
class Section:
    sheet: str
    headings: list[str]
    """Empty for rows that have no header above them."""
    numbers: list[int]
    rows: list[list[str]]
    titles: list[str] = field(default_factory=list)
    """The cells just above the header."""

    @cached_property
    def width(self) -> int:
        return max(map(len, [self.headings, *self.rows]))

    def heading(self, column: int) -> str:
        return self.headings[column] if column < len(self.headings) else ""

    def cells(self, column: int | None) -> list[str]:
        return [""] * len(self.rows) if column is None else list(map(str.strip, self._cells_as_saved(column)))

    def profile(self, column: int) -> ColumnContent:
        if column not in self._profiles:
            cells = self._cells_as_saved(column)
            self._profiles[column] = ColumnContent([cells[index].strip() for index in self._typical])
        return self._profiles[column]

    def _cells_as_saved(self, column: int) -> Sequence[str]:
        return self._columns[column] if 0 <= column < len(self._columns) else [""] * len(self.rows)

    @cached_property
    def _profiles(self) -> dict[int, ColumnContent]:
        return {}

    @cached_property
    def _columns(self) -> list[tuple[str, ...]]:
        return list(zip_longest(*self.rows, fillvalue=""))

    @cached_property
    def _typical(self) -> Sequence[int]:
        """Rows from all down the table, leaving out notes and totals."""
        spread = range(0, len(self.rows), len(self.rows) // _PROFILED_ROWS + 1)
        return [index for index in spread if count_filled(row := self.rows[index]) >= 3 and _has_value(row)] or spread


def find_sections(sheet: Sheet) -> Iterator[Section]:
    """First the rows above any header, then each header with its rows. Empty rows and repeats of the header go."""
    shown = _as_shown(sheet)
    numbers = [number for number, row in enumerate(shown, 1) if any(row) and "".join(row).strip()]
    rows = [shown[number - 1][:_MOST_COLUMNS] for number in numbers]
    headings: list[str] = []
    titles: list[str] = []
    start = 0
    repeats: set[int] = set()

    def section(end: int) -> Section:
        own = [index for index in range(start, end) if index not in repeats]
        return Section(sheet.name, headings, [numbers[index] for index in own], [rows[index] for index in own], titles)

    for index, row in enumerate(rows):
        # A first header may have a stray figure beside it. Further down, a row with a figure is a payment.
        has_value = _has_value(row)
        if index < start or (has_value and (headings or index > _MOST_TITLE_ROWS)):
            continue
        found, height = (row, 1) if has_value else _joined_header(rows, index, start)
        if found == headings:
            repeats.update(range(index, index + height))
        elif index not in repeats and _is_header(found, least_roles=4 if has_value else 3 if headings else 2):
            yield section(index)
            titles = [cell for above in rows[max(start, index - 10) : index] for cell in above if cell]
            headings, start = found, index + height
    yield section(len(rows))


def _as_shown(sheet: Sheet) -> list[list[str]]:
    """A name or date that is merged down several rows belongs to each. An amount counts once."""
    rows = [list(row) for row in sheet.rows] if sheet.merges else sheet.rows
    for top, bottom, column in sheet.merges:
        below = rows[top + 1 : bottom + 1]
        if below and column < len(rows[top]) and parse_amount(text := rows[top][column]) is None:
            for row in filter(any, below):
                row[column] = text
    return rows


def _has_value(row: list[str]) -> bool:
    return any(map(_VALUE.fullmatch, reversed(row)))


def _joined_header(rows: list[list[str]], index: int, start: int) -> tuple[list[str], int]:
    """The row, joined to the one above or below if headings run over two; and how many rows down it reaches."""
    row = rows[index]
    options = [(row, 1)]
    if count_filled(row) > 1:
        if index > start and _could_be_half(rows[index - 1]):
            options.append((_join(rows[index - 1], row), 1))
        if index + 1 < len(rows) and _could_be_half(rows[index + 1]) and _roles(row):
            options.append((_join(row, rows[index + 1]), 2))
    return max(options, key=lambda option: _clarity(option[0]))


def _clarity(headings: list[str]) -> tuple[int, int]:
    meanings = {words_of(heading): meaning for heading in headings if (meaning := meaning_of(heading))}
    return len(_roles(headings) & _ESSENTIAL), len(meanings)


def _could_be_half(row: list[str]) -> bool:
    return all(len(cell.split()) <= 3 and not re.search(r"\d|\bnil\b", cell, re.IGNORECASE) for cell in row)


def _join(upper: list[str], lower: list[str]) -> list[str]:
    halves = zip_longest(map(str.strip, upper), map(str.strip, lower), fillvalue="")
    return [above if above == below else f"{above} {below}".strip() for above, below in halves]


def _roles(row: list[str]) -> set[Role]:
    return {meaning.role for meaning in map(meaning_of, row) if meaning and meaning.rank < WEAK}


def _is_header(row: list[str], least_roles: int) -> bool:
    roles = _roles(row)
    if len(roles) < least_roles:
        return False
    has_payee_and_amount = {Role.SUPPLIER, Role.AMOUNT} <= roles
    if names_another_table(" ".join(row)):
        # A register of contracts has suppliers and values too.
        return has_payee_and_amount and bool(roles & {Role.DATE, Role.EXPENSE_TYPE, Role.TRANSACTION_NUMBER})
    if has_payee_and_amount:
        return True
    if any(meaning and meaning.role is Role.SUPPLIER for meaning in map(meaning_of, row)) and Role.DATE in roles:
        return len(roles & _ESSENTIAL) >= 2
    return len(roles) >= 4 and bool(roles & {Role.SUPPLIER, Role.AMOUNT})
