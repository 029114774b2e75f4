"""Values as the commands, the report and the website show them."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from markupsafe import Markup, escape

MOST_TOLD = 10
_SYMBOLS = {"GBP": "£", "EUR": "€"}
_MAGNITUDES = ((10**9, "bn"), (10**6, "m"), (10**3, "k"), (1, ""))


def money(amount: Decimal | int, currency: str = "GBP") -> str:
    """Exact: a decimal keeps its pence."""
    return _signed(amount, currency, f"{abs(amount):,}")


def rough_money(amount: Decimal | int, currency: str = "GBP") -> str:
    size = abs(Decimal(amount))
    unit, suffix = next((step for step in _MAGNITUDES if size >= step[0] * Decimal("0.9995")), _MAGNITUDES[-1])
    size /= unit
    decimals = 1 if size < 10 and unit > 1 else 0
    return _signed(amount, currency, f"{size:.{decimals}f}{suffix}")


def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def month(value: date) -> str:
    return f"{value:%b %Y}"


def some_of(names: Sequence[str]) -> str:
    """The first few, each once. Give more than `MOST_TOLD` if there are more."""
    return "; ".join(dict.fromkeys(names[:MOST_TOLD])) + "; and more" * (len(names) > MOST_TOLD)


def joined(value: object) -> object:
    """A list as one cell, and anything else as it is."""
    return "; ".join(map(str, filter(None, value))) if isinstance(value, list) else value


def with_code(sentence: str) -> Markup:
    """One of our messages, with what it has in backticks set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(sentence))))


def _signed(amount: Decimal | int, currency: str, digits: str) -> str:
    symbol = _SYMBOLS.get(currency) or f"{currency}\N{NO-BREAK SPACE}"
    return f"{'−' if amount < 0 else ''}{symbol}{digits}"
