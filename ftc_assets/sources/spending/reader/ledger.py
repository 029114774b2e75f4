"""The account of a file's rows that are not payments."""

from collections.abc import Iterable
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ftc_assets.schema.spending import MONEY
from ftc_assets.sources.spending.reader.amounts import Pence, as_money
from ftc_assets.sources.spending.reader.sections import Section

LEFT_OUT_SCHEMA = pa.schema({"sheet": pa.string(), "row": pa.int64(), "reason": pa.string(), "amount": MONEY})


class Reason(StrEnum):
    """Why a row with content is not a payment."""

    HEADING = auto()
    NOTE = auto()
    """A title or a remark, with no amount."""
    NO_AMOUNT = auto()
    """It is filled in like a payment, but has a blank, a dash, a word or an error for its amount."""
    TOTAL = auto()
    SUBTOTAL = auto()
    NOT_A_PAYMENT = auto()
    """A page number, a count, a balance, a check figure, or a zero that stands for no payment."""
    UNEXPLAINED = auto()
    """A small amount with nothing to show whether it is a payment."""
    SUMMARY = auto()
    """Of a table that adds up the payments."""
    COPY = auto()
    """Of a table that gives the file's payments again."""
    HIDDEN_SHEET = auto()
    OTHER_TABLE = auto()


class LeftOut(NamedTuple):
    """The rows of one section that are not payments."""

    section: Section
    reasons: dict[int, Reason]
    """By index among the section's rows."""
    pence: Pence | None = None
    """Of all the section's rows, if it has a column of amounts."""

    @classmethod
    def whole(cls, section: Section, reason: Reason) -> "LeftOut":
        return cls(section, dict.fromkeys(range(len(section.rows)), reason))


def left_out_table(parts: Iterable[LeftOut]) -> pa.Table:
    sheets: list[str | None] = []
    rows: list[tuple[int, str, float]] = []
    for section, reasons, pence in parts:
        headers = section.grid.numbers[section.header_rows].tolist()
        own = [(number, Reason.HEADING.value, np.nan) for number in headers]
        own += [(section.number(at), why.value, np.nan if pence is None else pence[at]) for at, why in reasons.items()]
        rows += sorted(own)
        sheets += [section.grid.name or None] * len(own)
    numbers, words, amounts = zip(*rows, strict=True) if rows else ((), (), ())
    columns = [pa.array(sheets, pa.string()), pa.array(numbers, pa.int64()), pa.array(words, pa.string())]
    return pa.Table.from_arrays([*columns, as_money(np.array(amounts, float))], schema=LEFT_OUT_SCHEMA)
