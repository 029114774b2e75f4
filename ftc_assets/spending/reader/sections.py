"""Finds the tables on a sheet: each header, and the rows under it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from ftc_assets.reading.dates import parse_date
from ftc_assets.reading.money import parse_amount
from ftc_assets.reading.sheets import Sheet
from ftc_assets.spending.reader.headings import WEAK, Role, meaning_of, names_another_table, words_of

_VALUE = re.compile(r"[^A-Za-z\d]*\d[^A-Za-z]*")
_MONEY_MARK = re.compile(r"[£$€]|\d[.,]\d")
_PENCE = re.compile(r"£|\d[.,]\d\d\D*$|\d,\d{3}")
_ESSENTIAL = {Role.DATE, Role.SUPPLIER, Role.AMOUNT}
_PROFILED_ROWS = 100
_MOST_TITLE_ROWS = 200
_MOST_COLUMNS = 512


@dataclass
class Profile:
    """What a column holds, as shares of the table's rows."""

    cells: list[str]

    @cached_property
    def filled(self) -> float:
        return self._share(bool)

    @cached_property
    def numbers(self) -> float:
        return self._share(is_number)

    @cached_property
    def money(self) -> float:
        return self._share(is_money)

    @cached_property
    def pence(self) -> float:
        """Money that could not be a reference such as 1001.1 or 4.72E+21."""
        return self._share(lambda cell: bool(_PENCE.search(cell)) and is_number(cell))

    @cached_property
    def serials(self) -> float:
        """Long runs of digits that are not round sums."""
        return self._share(lambda cell: cell.isdigit() and len(cell) >= 6 and not cell.endswith("00"))

    @cached_property
    def dates(self) -> float:
        return self._share(lambda cell: bool(parse_date(cell, False, True) or parse_date(cell, True, True)))

    @cached_property
    def names(self) -> float:
        return self._share(lambda cell: sum(map(str.isalpha, cell)) * 2 > len(cell))

    def _share(self, test: Callable[[str], bool]) -> float:
        return sum(map(test, filter(None, self.cells))) / max(len(self.cells), 1)


@dataclass
class Section:
    sheet: str
    headings: list[str]
    """Empty for rows that have no header above them."""
    numbers: list[int]
    rows: list[list[str]]

    @cached_property
    def width(self) -> int:
        return max(map(len, [self.headings, *self.rows]))

    def heading(self, column: int) -> str:
        return self.headings[column] if column < len(self.headings) else ""

    def cells(self, column: int | None) -> list[str]:
        if column is None or not 0 <= column < self.width:
            return [""] * len(self.rows)
        return [row[column].strip() if column < len(row) else "" for row in self.rows]

    def profile(self, column: int) -> Profile:
        if column not in self._profiles:
            self._profiles[column] = Profile(
                [row[column].strip() if 0 <= column < len(row) else "" for row in self._typical]
            )
        return self._profiles[column]

    @cached_property
    def _profiles(self) -> dict[int, Profile]:
        return {}

    @cached_property
    def _typical(self) -> list[list[str]]:
        """Rows from all down the table, leaving out notes and totals."""
        spread = self.rows[:: len(self.rows) // _PROFILED_ROWS + 1]
        return [row for row in spread if count_filled(row) >= 3 and _has_value(row)] or spread


def find_sections(sheet: Sheet) -> Iterator[Section]:
    """First the rows above any header, then each header with its rows. Empty rows and repeats of the header go."""
    numbers = [number for number, row in enumerate(sheet.rows, 1) if any(row) and "".join(row).strip()]
    rows = [sheet.rows[number - 1][:_MOST_COLUMNS] for number in numbers]
    headings: list[str] = []
    start = 0
    repeats: set[int] = set()

    def section(end: int) -> Section:
        own = [index for index in range(start, end) if index not in repeats]
        return Section(sheet.name, headings, [numbers[index] for index in own], [rows[index] for index in own])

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
            headings, start = found, index + height
    yield section(len(rows))


def count_filled(row: list[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def is_written_date(cell: str) -> bool:
    """A date that could not be taken for a number, as a spreadsheet's day count could."""
    return parse_date(cell, short_years=True) is not None and parse_amount(cell) is None


def is_money(cell: str) -> bool:
    """A number written as only money is: with pence, grouped thousands or a currency sign."""
    return bool(_MONEY_MARK.search(cell)) and is_number(cell)


def is_number(cell: str) -> bool:
    return parse_amount(cell) is not None or parse_amount(cell, decimal_comma=True) is not None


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
    return [f"{above.strip()} {below.strip()}".strip() for above, below in zip_longest(upper, lower, fillvalue="")]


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
