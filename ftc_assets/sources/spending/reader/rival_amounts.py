"""Chooses between columns that all claim to be the amount."""

import re
from functools import reduce

import numpy as np

from ftc_assets.sources.spending.reader.amounts import AmountColumn, Pence
from ftc_assets.sources.spending.reader.grids import Mask
from ftc_assets.sources.spending.reader.headings import ColumnRole, words_of
from ftc_assets.sources.spending.reader.refusals import DoubtError
from ftc_assets.sources.spending.reader.scores import ColumnCandidate
from ftc_assets.sources.spending.reader.sections import Section

_MOST_VAT = 1.21
_FOREIGN = re.compile(r"\b(currency|curr|foreign|original|local|entered|eur|euros?|usd|dollars?)\b")
_STERLING = re.compile(r"\b(gbp|sterling)\b")
_GROSS = re.compile(r"\bgross\b|\b(inc|incl|including|inclusive|with)( of)? vat")
_NET = re.compile(r"\bnett?\b|\b(ex|exc|excl|excluding|exclusive|before)( of)? vat")
_LINE = re.compile(r"\b(line|dist|distrib|distribution|item)\b")
_WHOLE_INVOICE = re.compile(r"\b(total|invoice|payment|paid)\b")
_SURELY_MONEY = re.compile(r"\b(amount|amt|value|total|gbp|gross|nett?)\b")
_PLAIN = re.compile(r"^amount( gbp)?$")


def choose_amount(section: Section, rivals: list[ColumnCandidate]) -> ColumnCandidate:
    """The best rival: filled over empty, sterling over foreign, a line over its invoice's total, gross over net."""
    if len(rivals) == 1:
        return rivals[0]
    cells = section.grid.filled_counts[section.rows]
    lines = cells >= min(4, np.median(cells))
    pence = {one.column: AmountColumn(section.cells(one.column)).pence[lines] for one in rivals}
    has_foreign = any(_FOREIGN.search(words_of(heading)) for heading in section.headings)

    def better(first: ColumnCandidate, second: ColumnCandidate) -> ColumnCandidate:
        words = words_of(first.heading), words_of(second.heading)
        verdict = has_foreign * _says(_STERLING, words) or _by_figures(pence[first.column], pence[second.column], words)
        verdict = verdict or round(2 * (first.weight(ColumnRole.AMOUNT) - second.weight(ColumnRole.AMOUNT)))
        if not verdict:
            raise DoubtError(
                f"has two columns that could be the amount, {first.heading!r} and {second.heading!r}, "
                "and their figures differ"
            )
        return first if verdict > 0 else second

    return reduce(better, rivals)


def _by_figures(first: Pence, second: Pence, words: tuple[str, str]) -> int:
    """1 if the first column is the amount, -1 if the second is, or 0. Each test that gives 0 leaves it to the next."""
    has_first, has_second = np.abs(first) > 0, np.abs(second) > 0
    only_first, only_second = int((has_first & ~has_second).sum()), int((has_second & ~has_first).sum())
    if min(only_first, only_second) > len(first) / 50:
        return 0
    both = ~np.isnan(first + second)
    one, other = first[both], second[both]
    if abs(only_first - only_second) > len(first) / 5 or (one == other).all():
        return int(np.sign(only_first - only_second)) or 1
    # An invoice's total that is given on only one of its lines leaves the others blank.
    fewer_blanks = int((has_first & np.isnan(second)).sum()) - int((has_second & np.isnan(first)).sum())
    return (
        -_says(_FOREIGN, words)
        or _adds_up_to(one, other) - _adds_up_to(other, one)
        or int(np.sign(fewer_blanks)) * (abs(fewer_blanks) > max(2, len(first) / 100))
        or _says(_GROSS, words)
        or _says(_LINE, words)
        or _is_net_of(other, one) - _is_net_of(one, other)
        or _holds_codes(other, one, words[1]) - _holds_codes(one, other, words[0])
        or -_says(_WHOLE_INVOICE, words)
        or -_says(_NET, words)
        or _says(_PLAIN, words)
    )


def _says(pattern: re.Pattern[str], headings: tuple[str, str]) -> int:
    """1 if only the first heading has the words, -1 if only the second has."""
    return bool(pattern.search(headings[0])) - bool(pattern.search(headings[1]))


def _holds_codes(figures: Pence, others: Pence, heading: str) -> bool:
    """Whether they are whole numbers under a heading such as `Expenditure`, beside a column with pence."""
    return bool((others % 100).any() and not (figures % 100).any()) and not _SURELY_MONEY.search(heading)


def _within_vat(net: Pence, gross: Pence) -> Mask:
    return (np.abs(net) <= np.abs(gross)) & (np.abs(gross) <= np.abs(net) * _MOST_VAT)


def _is_net_of(net: Pence, gross: Pence) -> bool:
    return bool(_within_vat(net, gross).sum() >= 0.9 * len(net) > 0)


def _adds_up_to(lines: Pence, totals: Pence) -> bool:
    """Whether the second figure is an invoice's total, repeated on each of the lines that make it up."""
    distinct, invoice, counts = np.unique(totals, return_inverse=True, return_counts=True)
    largest = np.zeros(len(distinct))
    np.maximum.at(largest, invoice, np.abs(lines))
    is_split = (counts > 1) & (distinct != 0) & ~_within_vat(largest, distinct)
    return bool((is_split & _within_vat(np.bincount(invoice, lines).astype(float), distinct)).any())
