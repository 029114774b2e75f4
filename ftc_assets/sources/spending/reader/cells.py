"""What a cell holds, and what a column of cells holds."""

import re
from collections.abc import Sequence
from enum import IntEnum, auto
from functools import cached_property, lru_cache

from ftc_assets.reading.dates import MONTH_NAME, parse_date
from ftc_assets.reading.money import parse_amount
from ftc_assets.reading.redactions import REDACTED

_BEGINS_A_DATE = f"{MONTH_NAME}|mon|tue|wed|thu|fri|sat|sun"
_USUAL_KINDS = re.compile(
    r"(?P<NUMBER>\d+$)|(?P<MONEY>-?£?[1-9]\d{0,2}(?:,?\d{3})*\.\d\d?$)|(?P<DATE>[0-3]\d/[01]\d/20\d\d$)"
    rf"|(?P<WORDS>[A-Za-z]\D*$|(?!(?i:{_BEGINS_A_DATE}))[A-Za-z]{{4,}} |.{{0,40}}?[A-Za-z]{{10}})"
    r"|(?P<CODE>[A-Z]\d{3,}$)"
)
"""The commonest forms of cell, which spare most the slower parsers."""
_MONEY_MARK = re.compile(r"[£$€]|\d[.,]\d")
_PENCE_MARK = re.compile(r"£|\d[.,]\d\d\D*$|\d,\d{3}")
_CODE = re.compile(r"\S{0,12}\d{3}\S{0,12}|[\W\d]*")
_LEGAL_FORM = re.compile(r"^.*\b(?:ltd|limited|plc|llp|inc|cic|t/a|& co|& sons?)\b", re.MULTILINE)
_PUBLIC_BODY = re.compile(r"^.*\b(?:council|trust|university|college|association)$", re.MULTILINE)
_REDACTED = re.compile(rf"^.*?(?:{REDACTED})", re.MULTILINE)
_DAY_COUNTS = range(38_353, 54_789)
"""The days from 2005 to 2049, as a spreadsheet counts them."""


class CellKind(IntEnum):
    MONEY = auto()
    """With pence, grouped thousands or a currency sign."""
    NUMBER = auto()
    DATE = auto()
    """Written so that it could not be a number."""
    CODE = auto()
    WORDS = auto()


_KINDS = {kind.name: kind for kind in CellKind}


@lru_cache(maxsize=2**16)
def kind_of(cell: str) -> CellKind:
    if usual := _USUAL_KINDS.match(cell):
        return _KINDS[usual.lastgroup or ""]
    if parse_amount(cell) is not None or ("," in cell and parse_amount(cell, decimal_comma=True) is not None):
        return CellKind.MONEY if _MONEY_MARK.search(cell) and "E" not in cell.replace("EUR", "") else CellKind.NUMBER
    if parse_date(cell, False, True) or parse_date(cell, True, True):
        return CellKind.DATE
    return CellKind.CODE if _CODE.fullmatch(cell) else CellKind.WORDS


def count_filled(row: list[str]) -> int:
    return sum(map(bool, row))


def is_written_date(cell: str) -> bool:
    return kind_of(cell) is CellKind.DATE


def is_money(cell: str) -> bool:
    return kind_of(cell) is CellKind.MONEY


def is_number(cell: str) -> bool:
    return kind_of(cell) in (CellKind.MONEY, CellKind.NUMBER)


def is_worded(cell: str) -> bool:
    return kind_of(cell) is CellKind.WORDS


class ColumnContent:
    """What a sample of a column holds. `filled` is a share of its rows; the other shares are of its filled cells."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = cells
        self.texts = list(filter(None, cells))
        self.distinct = len(set(self.texts))
        self.filled = len(self.texts) / max(len(cells), 1)
        self._kinds = list(map(kind_of, self.texts))
        self.numbers = self._share(self._kinds.count(CellKind.MONEY) + self._kinds.count(CellKind.NUMBER))
        self.names = self._share(self._kinds.count(CellKind.WORDS))
        self.written_dates = self._share(self._kinds.count(CellKind.DATE))

    @property
    def is_constant(self) -> bool:
        return self.distinct == 1 and len(self.texts) > 2

    @property
    def is_repetitive(self) -> bool:
        """Whether it has as few values as a column of payers does."""
        return self.is_constant or 0 < self.distinct <= len(self.texts) / 10

    @cached_property
    def money(self) -> float:
        """The share that is money; none in a column of days and times, which are numbers with fractions too."""
        return 0 if self.holds_day_counts else self._share(self._kinds.count(CellKind.MONEY))

    @cached_property
    def pence(self) -> float:
        """Money that could not be a reference such as 1001.1."""
        return self.money and self._share(sum(1 for cell in self.texts if _PENCE_MARK.search(cell) and is_money(cell)))

    @cached_property
    def dates(self) -> float:
        """Dates in any spelling, day counts and bare digits included."""
        if self.written_dates > 0.9:
            return self.written_dates
        return self._share(sum(1 for cell in self.texts if is_written_date(cell) or _is_numbered_date(cell)))

    @cached_property
    def holds_day_counts(self) -> bool:
        """Whether its numbers, read as a spreadsheet's day counts, keep as close together as a return's dates do."""
        days = sorted(int(cell[:5]) for cell in self.texts if cell[:5].isdecimal() and cell[5:6] in ("", "."))
        if len(days) < max(5, 0.9 * len(self.texts)):
            return False
        early, late = days[len(days) // 5], days[-len(days) // 5]
        return early in _DAY_COUNTS and late - early < 100

    @cached_property
    def references(self) -> float:
        """Codes, and long runs of digits that are not round sums."""
        serials = sum(1 for cell in self.texts if cell.isdecimal() and len(cell) >= 6 and not cell.endswith("00"))
        return self._share(serials + self._kinds.count(CellKind.CODE))

    @cached_property
    def companies(self) -> float:
        """Names that have a legal form, unless they are all one, as the payer's would be."""
        return 0 if self.is_constant else self._share(len(_LEGAL_FORM.findall(self._lines)))

    @cached_property
    def payees(self) -> float:
        """Names that read as a company's or a public body's, and the words that stand for a withheld one."""
        if self.companies > 0.25:
            return self.companies
        public_bodies = 0 if self.is_repetitive else len(_PUBLIC_BODY.findall(self._lines))
        return self.companies + self._share(public_bodies + len(_REDACTED.findall(self._lines)))

    def goes_with(self, other: "ColumnContent") -> bool:
        """Whether the two change together, as a code and its name do."""
        return min(self.distinct, other.distinct) > 0.7 * len(set(zip(self.cells, other.cells, strict=True)))

    @cached_property
    def _lines(self) -> str:
        return "\n".join(cell[:100].replace("\n", " ") for cell in self.texts).lower()

    def _share(self, count: int) -> float:
        return count / max(len(self.texts), 1)


def _is_numbered_date(cell: str) -> bool:
    return is_number(cell) and parse_date(cell, False, True) is not None
