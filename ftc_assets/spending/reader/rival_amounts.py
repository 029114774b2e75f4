"""Chooses between columns that all claim to be the amount."""

import re
from decimal import Decimal
from functools import reduce
from itertools import groupby

from ftc_assets.spending.reader.amounts import parse_column
from ftc_assets.spending.reader.headings import meaning_of, words_of
from ftc_assets.spending.reader.refusals import DoubtError
from ftc_assets.spending.reader.sections import Section, count_filled

_MOST_VAT = Decimal("1.21")
_FOREIGN = re.compile(r"\b(currency|curr|foreign|original|local|entered|eur|euros?|usd|dollars?)\b")
_STERLING = re.compile(r"\b(gbp|sterling)\b")
_GROSS = re.compile(r"\bgross\b|\b(inc|incl|including|inclusive|with)( of)? vat")
_NET = re.compile(r"\bnett?\b|\b(ex|exc|excl|excluding|exclusive|before)( of)? vat")
_LINE = re.compile(r"\b(line|distribution|item)\b")
_WHOLE_INVOICE = re.compile(r"\b(total|invoice|payment|paid)\b")

Pairs = list[tuple[Decimal, Decimal]]


def choose_amount(section: Section, columns: list[int]) -> int:
    """A filled column over an empty one, sterling over foreign, a line over its invoice's total, gross over net."""
    return reduce(lambda first, second: _better(section, first, second), columns)


def _better(section: Section, first: int, second: int) -> int:
    both = zip(parse_column(section.cells(first)), parse_column(section.cells(second)), section.rows, strict=True)
    lines = [(one, other) for one, other, row in both if count_filled(row) > 3 or len(section.headings) <= 4]
    pairs = [(one, other) for one, other in lines if one is not None and other is not None]
    only_first = sum(1 for one, other in lines if one and not other)
    only_second = sum(1 for one, other in lines if other and not one)
    words = words_of(section.heading(first)), words_of(section.heading(second))
    verdicts = (
        _says(_STERLING, words) if _says(_FOREIGN, words) else 0,
        -_says(_FOREIGN, words) if not only_first + only_second else 0,
        _sign(only_first - only_second)
        if abs(only_first - only_second) > len(lines) / 5 and min(only_first, only_second) <= len(lines) / 50
        else 0,
        int(not only_second and all(one == other for one, other in pairs)),
        -int(not only_first and all(one == other for one, other in pairs)),
    )
    if not any(verdicts) and min(only_first, only_second) <= len(lines) / 50:
        swapped = [(other, one) for one, other in pairs]
        ranks = [meaning.rank for column in (first, second) if (meaning := meaning_of(section.heading(column)))]
        verdicts = (
            _adds_up_to(pairs) - _adds_up_to(swapped),
            _says(_GROSS, words),
            _is_net_of(swapped) - _is_net_of(pairs),
            _says(_LINE, words),
            -_says(_NET, words) or -_says(_WHOLE_INVOICE, words) or _sign(ranks[1] - ranks[0]),
        )
    if verdict := next(filter(None, verdicts), 0):
        return first if verdict > 0 else second
    raise DoubtError(
        f"has two columns that could be the amount, {section.heading(first).strip()!r} and "
        f"{section.heading(second).strip()!r}, and their figures differ"
    )


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


def _says(pattern: re.Pattern[str], headings: tuple[str, str]) -> int:
    """1 if only the first heading has the words, -1 if only the second has."""
    return bool(pattern.search(headings[0])) - bool(pattern.search(headings[1]))


def _is_net_of(pairs: Pairs) -> bool:
    with_vat = sum(1 for net, gross in pairs if abs(net) <= abs(gross) <= abs(net) * _MOST_VAT)
    return with_vat >= 0.9 * len(pairs) > 0


def _adds_up_to(pairs: Pairs) -> bool:
    """Whether the second figure is an invoice's total, repeated on each of the lines that make it up."""
    runs = [(total, [line for line, _ in run]) for total, run in groupby(pairs, key=lambda pair: pair[1])]
    return any(
        len(lines) > 1
        and total
        and _is_net_of([(sum(lines, Decimal()), total)])
        and not _is_net_of([(max(lines), total)])
        for total, lines in runs
    )
