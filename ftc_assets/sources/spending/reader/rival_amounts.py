"""Chooses between columns that all claim to be the amount."""

import re
from collections import defaultdict
from decimal import Decimal
from functools import reduce

from ftc_assets.sources.spending.reader.amounts import parse_column
from ftc_assets.sources.spending.reader.cells import count_filled
from ftc_assets.sources.spending.reader.headings import words_of
from ftc_assets.sources.spending.reader.refusals import DoubtError
from ftc_assets.sources.spending.reader.sections import Section

_MOST_VAT = Decimal("1.21")
_FOREIGN = re.compile(r"\b(currency|curr|foreign|original|local|entered|eur|euros?|usd|dollars?)\b")
_STERLING = re.compile(r"\b(gbp|sterling)\b")
_GROSS = re.compile(r"\bgross\b|\b(inc|incl|including|inclusive|with)( of)? vat")
_NET = re.compile(r"\bnett?\b|\b(ex|exc|excl|excluding|exclusive|before)( of)? vat")
_LINE = re.compile(r"\b(line|distribution|item)\b")
_WHOLE_INVOICE = re.compile(r"\b(total|invoice|payment|paid)\b")
_SURELY_MONEY = re.compile(r"\b(amount|amt|value|total|gbp|gross|nett?)\b")
_PLAIN = re.compile(r"^amount( gbp)?$")

Pairs = list[tuple[Decimal, Decimal]]


def choose_amount(section: Section, columns: list[int]) -> int:
    """A filled column over an empty one, sterling over foreign, a line over its invoice's total, gross over net."""
    return reduce(lambda first, second: _better(section, first, second), columns)


def _better(section: Section, first: int, second: int) -> int:
    """Each test gives 1 for the first column, -1 for the second, or 0 to leave it to the next test."""
    rows = zip(parse_column(section.cells(first)), parse_column(section.cells(second)), section.rows, strict=True)
    lines = [(one, other) for one, other, row in rows if count_filled(row) > 3 or len(section.headings) <= 4]
    only_first = sum(1 for one, other in lines if one and not other)
    only_second = sum(1 for one, other in lines if other and not one)
    words = words_of(section.heading(first)), words_of(section.heading(second))
    verdict = _says(_STERLING, words) if any(_FOREIGN.search(words_of(text)) for text in section.headings) else 0
    if not verdict and min(only_first, only_second) <= len(lines) / 50:
        is_much_fuller = abs(only_first - only_second) > len(lines) / 5
        pairs = [(one, other) for one, other in lines if one is not None and other is not None]
        if is_much_fuller or all(one == other for one, other in pairs):
            verdict = _sign(only_first - only_second) or 1
        else:
            verdict = _by_relation(pairs, words)
    if verdict:
        return first if verdict > 0 else second
    raise DoubtError(
        f"has two columns that could be the amount, {section.heading(first).strip()!r} and "
        f"{section.heading(second).strip()!r}, and their figures differ"
    )


def _by_relation(pairs: Pairs, words: tuple[str, str]) -> int:
    swapped = [(other, one) for one, other in pairs]
    return (
        -_says(_FOREIGN, words)
        or _adds_up_to(pairs) - _adds_up_to(swapped)
        or _says(_GROSS, words)
        or _is_net_of(swapped) - _is_net_of(pairs)
        or _holds_codes(swapped, words[1]) - _holds_codes(pairs, words[0])
        or _says(_LINE, words)
        or -_says(_WHOLE_INVOICE, words)
        or -_says(_NET, words)
        or _says(_PLAIN, words)
    )


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


def _says(pattern: re.Pattern[str], headings: tuple[str, str]) -> int:
    """1 if only the first heading has the words, -1 if only the second has."""
    return bool(pattern.search(headings[0])) - bool(pattern.search(headings[1]))


def _holds_codes(pairs: Pairs, heading: str) -> bool:
    """Whole numbers under a heading such as `Expenditure`, beside a column with pence."""
    has_pence = any(other % 1 for _, other in pairs)
    return has_pence and not any(figure % 1 for figure, _ in pairs) and not _SURELY_MONEY.search(heading)


def _is_net_of(pairs: Pairs) -> bool:
    with_vat = sum(1 for net, gross in pairs if abs(net) <= abs(gross) <= abs(net) * _MOST_VAT)
    return with_vat >= 0.9 * len(pairs) > 0


def _adds_up_to(pairs: Pairs) -> bool:
    """Whether the second figure is an invoice's total, repeated on each of the lines that make it up."""
    invoices = defaultdict(list)
    for line, total in pairs:
        invoices[total].append(line)
    return any(
        _is_net_of([(sum(lines, Decimal()), total)]) and not _is_net_of([(max(lines, key=abs), total)])
        for total, lines in invoices.items()
        if total and len(lines) > 1
    )
