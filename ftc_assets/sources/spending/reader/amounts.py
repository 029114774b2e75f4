"""Reads a column of amounts, and the currency of each."""

import re
from decimal import Decimal

from ftc_assets.reading.money import count_decimal_marks, named_currency, parse_amount
from ftc_assets.sources.spending.reader.refusals import DoubtError

STERLING = "GBP"

_DECIMAL_POINT = re.compile(r"\.(\d{1,2}|\d{4,})(?!\d|\.)")
_THOUSANDS_OR_DECIMALS = re.compile(r"\D*[1-9]\d{0,2}\.\d{3}\D*")
_SHORTENED = re.compile(r"(?<![\d.])\d(?:\.\d{1,5})?[Ee]\+\d")
_SCALED_HEADING = re.compile(
    r"[£(]\s*['’,]?(k|m|bn)\b|(?<![\d,'’])(?<!\d )(['’,]?000s?\b|thousand|million)|\((in )?pence\)", re.IGNORECASE
)
_SCALED_CAPTION = re.compile(r"£ ?['’,]?000s?\b|^\W*£ ?(k|m|bn)\W*$|\bin (£ ?)?(thousands|millions)\b", re.IGNORECASE)
_STERLING_WORDS = re.compile(r"((GB|UK|BRITISH) )?(POUNDS?( STERLING)?|STERLING)|STG|UKP")
_CURRENCY_WORDS = {"EURO": "EUR", "EUROS": "EUR", "US DOLLAR": "USD", "US DOLLARS": "USD", "$": "USD"}


def parse_column(cells: list[str]) -> list[Decimal | None]:
    """The column as a whole shows whether its decimal mark is a point or a comma."""
    decimal_comma = False
    if not any(map(_DECIMAL_POINT.search, cells)):
        only_point, only_comma = count_decimal_marks(cells)
        decimal_comma = only_comma > only_point
        marked = [cell for cell in cells if "." in cell and parse_amount(cell) is not None]
        if not only_point + only_comma and marked and all(map(_THOUSANDS_OR_DECIMALS.fullmatch, marked)):
            raise DoubtError(f"has amounts such as {marked[0]!r}, whose point could mark thousands or decimals")
    return [parse_amount(cell, decimal_comma) if cell else None for cell in cells]


def count_shortened(cells: list[str]) -> int:
    return len(_SHORTENED.findall("\n".join(cells)))


def signed(amounts: list[Decimal | None], indicators: list[str]) -> list[Decimal | None]:
    if not any(indicators):
        return amounts
    credits = (indicator.lower() in ("c", "cr", "credit") for indicator in indicators)
    return [-abs(amount) if amount and credit else amount for amount, credit in zip(amounts, credits, strict=True)]


def with_credits(
    amounts: list[Decimal | None], cells: list[str], dated: list[bool], row_numbers: list[int]
) -> list[Decimal | None]:
    """A figure in a column of credits is a negative payment, with or without its sign."""
    if not any(cells):
        return amounts
    merged = []
    for amount, credit, has_date, number in zip(amounts, parse_column(cells), dated, row_numbers, strict=True):
        is_credit = not amount or abs(amount) == abs(credit or 0)
        if credit and not is_credit and has_date:
            raise DoubtError(f"has both a payment and a credit on row {number}, so its amount is unclear")
        merged.append(-abs(credit) if credit and is_credit else amount)
    if sum(map(_is_negative, merged)) > max(2, len(merged) / 2):
        raise DoubtError("has most of its amounts in a column of credits, so their sign is unclear")
    return merged


def _is_negative(amount: Decimal | None) -> bool:
    return amount is not None and amount < 0


def require_pounds_and_pence(heading: str, captions: list[str]) -> None:
    """The unit may be in the heading, or in a cell above or below the header."""
    units = [*filter(_SCALED_HEADING.search, [heading]), *filter(_SCALED_CAPTION.search, captions)]
    if units:
        raise DoubtError(f"says {units[0].strip()!r}, so its amounts seem to be in thousands or another unit")


def currencies(cells: list[str], heading: str, stated: list[str]) -> list[str]:
    """By the amount's own sign, else its heading, else the currency column, else sterling."""
    marks = [cell.strip("0123456789,.-() ") for cell in cells]
    sign_of = {mark: named_currency(mark) for mark in set(marks)}
    signs = [sign_of[mark] for mark in marks]
    of_heading = STERLING if "sterling" in heading.lower() else named_currency(heading)
    codes = {text: _currency_code(of_heading or text) for text in set(stated)}
    defaults = [codes[text] for text in stated]
    # Dollar signs all down a column are a slip of the spreadsheet's locale. Beside pound signs they are meant.
    dollar = "USD" if STERLING in signs else None
    return [(dollar if sign == "$" else sign) or default for sign, default in zip(signs, defaults, strict=True)]


def _currency_code(text: str) -> str:
    words = text.upper()
    if words.strip("-") in ("", "N/A") or _STERLING_WORDS.fullmatch(words):
        return STERLING
    code = _CURRENCY_WORDS.get(words) or named_currency(words) or words
    if re.fullmatch("[A-Z]{3}", code):
        return code
    raise DoubtError(f"has {text!r} in its currency column, which is not a currency code")
