"""What a cell holds, and what a column of cells holds."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ftc_assets.reading.dates import parse_date
from ftc_assets.reading.money import parse_amount

_MONEY_MARK = re.compile(r"[£$€]|\d[.,]\d")
_PENCE = re.compile(r"£|\d[.,]\d\d\D*$|\d,\d{3}")
_CODE = re.compile(r"\S{0,12}\d{3}\S{0,12}")
_KIND_OF_BODY = re.compile(r"\b(ltd|limited|plc|llp|inc|council|trust|university)\b", re.IGNORECASE)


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


@dataclass
class ColumnContent:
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

    @cached_property
    def single_words(self) -> float:
        return self._share(lambda cell: " " not in cell)

    @cached_property
    def codes(self) -> float:
        return self._share(lambda cell: bool(_CODE.fullmatch(cell)))

    @cached_property
    def bodies(self) -> float:
        """Names that say what kind of body they are."""
        return self._share(lambda cell: bool(_KIND_OF_BODY.search(cell)))

    def _share(self, test: Callable[[str], bool]) -> float:
        return sum(count for cell, count in Counter(self.cells).items() if cell and test(cell)) / max(
            len(self.cells), 1
        )
