"""Reads a column of amounts, and the currency of each."""

import re
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ftc_assets.reading.money import count_decimal_marks, named_currency, parse_amount
from ftc_assets.schema.spending import MONEY
from ftc_assets.sources.spending.reader.refusals import DoubtError

STERLING = "GBP"

Pence = NDArray[np.float64]
"""Whole numbers of pence, which a float holds exactly; NaN where there is no amount."""

LARGEST_PENCE = 10**14

_STERLING_CELL, _NO_CELL = pa.scalar(STERLING), pa.scalar(None, pa.string())
_PLAIN = r"^(-?£?|£-)([0-9]+|[1-9][0-9]?[0-9]?(,[0-9][0-9][0-9])+)(\.[0-9][0-9]?)?$"
_DECIMAL_POINT = r"\.([0-9][0-9]?|[0-9]{4,})([^0-9.]|$)"
_THOUSANDS_OR_DECIMALS = re.compile(r"\D*[1-9]\d{0,2}\.\d{3}\D*")
_SHORTENED = re.compile(r"(?<![\d.])\d(?:\.\d{1,5})?[Ee]\+\d")
_SCALED_HEADING = re.compile(
    r"[£(]\s*['’,]?(k|m|bn)\b|(?<![\d,'’])(?<!\d )(['’,]?000s?\b|thousand|million)|\((in )?pence\)", re.IGNORECASE
)
_SCALED_CAPTION = re.compile(r"£ ?['’,]?000s?\b|^\W*£ ?(k|m|bn)\W*$|\bin (£ ?)?(thousands|millions)\b", re.IGNORECASE)
_STERLING_WORDS = re.compile(r"((GB|UK|BRITISH) )?(POUNDS?( STERLING)?|STERLING)|STG|UKP")
_CURRENCY_WORDS = {"EURO": "EUR", "EUROS": "EUR", "US DOLLAR": "USD", "US DOLLARS": "USD", "$": "USD"}


class AmountColumn:
    """A column of cells as pence. Plain figures are read all at once, and the unusual ones one by one."""

    def __init__(self, cells: pa.StringArray) -> None:
        self.cells = cells
        is_plain = pc.match_substring_regex(cells, _PLAIN)
        digits = pc.if_else(is_plain, cells, _NO_CELL) if is_plain.false_count else cells
        digits = pc.replace_substring(pc.replace_substring(digits, ",", ""), "£", "")
        pounds = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
        self.pence: Pence = np.rint(pounds.clip(-LARGEST_PENCE, LARGEST_PENCE) * 100)
        self.unusual: dict[int, str] = {}
        if is_plain.false_count:
            places = pc.indices_nonzero(pc.invert(is_plain))
            self.unusual = dict(zip(places.to_pylist(), cells.take(places).to_pylist(), strict=True))
            decimal_comma = self._has_decimal_commas()
            if decimal_comma:
                self.unusual = {place: text for place, text in enumerate(cells.to_pylist()) if text}
            self.pence[list(self.unusual)] = [_pence(text, decimal_comma) for text in self.unusual.values()]

    def count_shortened(self) -> int:
        return len(_SHORTENED.findall("\n".join(self.unusual.values())))

    def signs(self) -> dict[int, str]:
        """By place, the currency that each unusual cell names."""
        signs = {place: named_currency(text) for place, text in self.unusual.items() if not np.isnan(self.pence[place])}
        # Dollar signs all down a column are a slip of the spreadsheet's locale. Beside pound signs they are meant.
        dollar = "USD" if "$" in signs.values() and self.has_pound_signs().any() else None
        return {place: code for place, sign in signs.items() if (code := dollar if sign == "$" else sign)}

    def has_pound_signs(self) -> NDArray[np.bool_]:
        return np.asarray(pc.match_substring(self.cells, "£").fill_null(False))

    def _has_decimal_commas(self) -> bool:
        """Whether the column's decimal mark is a comma, as only the column as a whole can show."""
        if (self.pence % 100 > 0).any() or pc.match_substring_regex(self.cells, _DECIMAL_POINT).true_count:
            return False
        texts = self.cells.drop_null().to_pylist()
        only_point, only_comma = count_decimal_marks(texts)
        marked = [text for text in texts if "." in text and parse_amount(text) is not None]
        if not only_point + only_comma and marked and all(map(_THOUSANDS_OR_DECIMALS.fullmatch, marked)):
            raise DoubtError(f"has amounts such as {marked[0]!r}, whose point could mark thousands or decimals")
        return only_comma > only_point


def _pence(text: str, decimal_comma: bool) -> float:
    amount = parse_amount(text, decimal_comma)
    return np.nan if amount is None else float(amount.scaleb(2).to_integral_value(ROUND_HALF_UP))


def as_pounds(pence: float) -> Decimal:
    return Decimal(int(pence)).scaleb(-2)


def as_money(pence: Pence) -> pa.Array:
    """The pence as Arrow's decimals, each of which is a 128-bit count of its smallest unit."""
    is_known = np.abs(pence) < LARGEST_PENCE
    low = np.where(is_known, pence, 0).astype("<i8")
    buffers = np.packbits(is_known, bitorder="little"), np.column_stack([low, low >> 63])
    return pa.Array.from_buffers(MONEY, len(pence), list(map(pa.py_buffer, buffers)))


def require_pounds_and_pence(heading: str, captions: list[str]) -> None:
    """Refuse amounts in another unit, which the heading may give, or a cell above or below the header."""
    units = [*filter(_SCALED_HEADING.search, [heading]), *filter(_SCALED_CAPTION.search, captions)]
    if units:
        raise DoubtError(f"says {units[0].strip()!r}, so its amounts seem to be in thousands or another unit")


def currencies(amounts: AmountColumn, heading: str, stated: pa.StringArray | None, kept: NDArray[np.int64]) -> pa.Array:
    """Each kept row's currency: by the amount's own sign, else its heading, else the currency column, else sterling."""
    of_heading = STERLING if "sterling" in heading.lower() else named_currency(heading)
    signs = amounts.signs()
    if {*signs.values(), _currency_code(of_heading or "")} == {STERLING} and (of_heading or stated is None):
        return pa.repeat(_STERLING_CELL, len(kept))
    signs |= dict.fromkeys(np.flatnonzero(amounts.has_pound_signs()).tolist(), STERLING)
    texts = [None] * len(kept) if stated is None else stated.take(kept).to_pylist()
    codes = {text: _currency_code(of_heading or text or "") for text in set(texts)}
    return pa.array(
        [signs.get(row) or codes[text] for row, text in zip(kept.tolist(), texts, strict=True)], pa.string()
    )


def _currency_code(text: str) -> str:
    words = text.upper()
    if words.strip("-") in ("", "N/A") or _STERLING_WORDS.fullmatch(words):
        return STERLING
    code = _CURRENCY_WORDS.get(words) or named_currency(words) or words
    if re.fullmatch("[A-Z]{3}", code):
        return code
    raise DoubtError(f"has {text!r} in its currency column, which is not a currency code")
