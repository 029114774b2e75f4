"""Sums of money, exactly."""

import re
from decimal import Decimal

_AMOUNT = re.compile(r"(\d{1,3}(,\d{3})+|\d+)(\.\d+)?")


def parse_amount(text: str) -> Decimal | None:
    """The amount, or None. Brackets or a minus sign make it negative."""
    digits = re.sub(r"[£\s]", "", text)
    negative = digits.startswith(("-", "(")) or digits.endswith("-")
    digits = digits.strip("-()")
    if not _AMOUNT.fullmatch(digits):
        return None
    amount = Decimal(digits.replace(",", ""))
    return -amount if negative else amount
