"""Sums of money, exactly."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

_SYMBOLS = {"£": "GBP", "€": "EUR", "¥": "JPY", "₹": "INR", "US$": "USD", "$": "$"}
_CODES = "GBP|EUR|USD|JPY|CHF|CAD|AUD|NZD|CNY|HKD|SGD|INR|ZAR|SEK|NOK|DKK|PLN|AED|SAR|BRL|KES|NGN|PKR"
_CURRENCY = re.compile(rf"US\$|[£€¥₹$]|(?<![A-Z])(?:{_CODES})(?![A-Z])", re.IGNORECASE)
# What a pound sign turns into when a file is saved in one code page and opened in another.
_GARBLED_POUND = re.compile(r"ï¿½|[ÂÃ‚¬œúŁ¿\x9c\ufffd]|\?(?= *\d)")
_DASHES = str.maketrans("−–—", "---")
_USUAL = re.compile(r"(?:-?£?|£-)(?:[0-9]{1,30}|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]+)?")
_SIGNED = re.compile(
    r"\(-?(?P<bracketed>.+)\)|(?:-|CR)(?P<leading>.+)|(?P<trailing>.+?)(?:-|CR)|\+?(?P<debit>.+?)(?:DR|\+)?"
)
_POINT_NUMBER = re.compile(r"([1-9]\d{0,2}([, '’]\d{3})+|\d{1,30})(\.\d*)?(E[-+]?\d\d?)?|\.\d+", re.ASCII)
_LONGEST_AMOUNT = 64
_SWAP_MARKS = str.maketrans(",.", ".,")


def parse_amount(text: str, decimal_comma: bool = False) -> Decimal | None:
    """The amount, or None. Brackets, or a minus sign or `CR` at either end, make it negative."""
    if decimal_comma:
        text = text.translate(_SWAP_MARKS)
    if _USUAL.fullmatch(text):
        return Decimal(text.replace(",", "").replace("£", ""))
    if len(text) > _LONGEST_AMOUNT or not any(map(str.isdigit, text)):
        return None
    bare = _CURRENCY.sub("", unicodedata.normalize("NFKC", _GARBLED_POUND.sub("", text))).translate(_DASHES).upper()
    signed = _SIGNED.fullmatch(" ".join(bare.split()).lstrip("'=").strip('"'))
    if signed is None or signed.lastgroup is None:
        return None
    number = signed[signed.lastgroup].strip()
    if not _POINT_NUMBER.fullmatch(number):
        return None
    amount = Decimal(re.sub("[, '’]", "", number))
    return amount if signed.lastgroup == "debit" else -amount


def count_decimal_marks(texts: Iterable[str]) -> tuple[int, int]:
    """How many of the amounts can be read only with a decimal point, and how many only with a decimal comma."""
    readable = [(parse_amount(text) is not None, parse_amount(text, True) is not None) for text in texts]
    return readable.count((True, False)), readable.count((False, True))


def named_currency(text: str) -> str | None:
    """The ISO code of the currency that the text names. A bare dollar sign, which names none for sure, is `$`."""
    found = _CURRENCY.search(text)
    return _SYMBOLS.get(found[0].upper(), found[0].upper()) if found else None
