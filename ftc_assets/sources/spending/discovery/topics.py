"""Judges the words of a link, a heading or an address on a site that is mostly about other things."""

import re
from enum import Enum, auto
from functools import lru_cache

from ftc_assets.reading.dates import MONTH_NUMBERS
from ftc_assets.sources.spending.titles import is_another_kind, plain_words

_THRESHOLD = re.compile(r"(?<!\d)(100|250|500|(25|30) ?(000|k))(?!\d| ?(000|[km]i?b))")
_SPENDING = re.compile(
    r"spend|expenditure|(supplier|creditor|vendor|large)s? (payment|invoice|transaction)|credit note"
    r"|payments? (made )?to (\w+ )?(supplier|creditor|vendor)|(invoices|suppliers) paid|paid invoices"
)
_PAYING = re.compile(r"payment|invoice|transaction|supplier|creditor|\b(over|above|exceeding)\b|transparency")
_OTHER_TABLES = re.compile(
    r"\b(contracts?|tenders?|purchase orders?|grants?|budgets?|assets?|allowances?|council tax|nn?dr|parking|fraud"
    r"|(business|domestic) rates|senior|trade union|pay (policy|multiple|gap)|statements? of accounts?"
    r"|annual (report|accounts)"
    r"|minutes|agendas?|elections?|pensions?|section 106|s106|spending review|performance|agency staff|disclosure logs?"
    r"|(direct|housing) payments?|fees|registers?)\b"
)
_NEVER_A_RETURN = re.compile(r"\b(earning|meta ?data|schema|glossary|guidance|explanat\w+)\b")
_CONJUNCTION = re.compile(r"(?i)[ -](?:and|&)[ -]")
_YEAR = re.compile(r"(?<!\d)20[0-4]\d(?!\d)|(?<!\d)[12]\d [12]\d(?!\d)")
_EARLIER = re.compile(r"\b(archived?|archives|previous|earlier|older|past|historic(al)?|next|current|latest)\b")
_FILLERS = re.compile(
    r"spend\w*|expenditures?|payments?|transactions?|invoices?|suppliers?|transparency|data(sets?)?|reports?|returns?"
    r"|over|above|exceeding|greater|more|than|for|of|in|to|the|and|from|by|our|all|a|k|f|ps|gbp|pounds?|amounts?"
    r"|financial|fy|years?|yearly|months?|monthly|quarters?|quarterly|qtr|q|period|p|pages?|list|this|st|nd|rd|th"
    r"|downloads?|view|open|opens|new|window|tab|click|here|link|files?|documents?|format|version|size|type|external"
    r"|csv|xlsx?|ods|excel|spreadsheets?|zip|pdf|[km]i?b|bytes|council|trust|nhs|published|details?|information"
)


class Topic(Enum):
    SPENDING = auto()
    OTHER = auto()
    """Cards, contracts, salaries and the rest of what is published beside spending."""


@lru_cache(maxsize=4096)
def topic_of(text: str) -> Topic | None:
    """What the text is about, which a month alone does not say. `Spending and purchase cards` is about spending."""
    if is_another_kind(text):
        parts = [part for part in _CONJUNCTION.split(text) if not is_another_kind(part) and not telling_words(part)]
        return Topic.SPENDING if any(map(_SPENDING.search, map(plain_words, parts))) else Topic.OTHER
    words = plain_words(text)
    if _NEVER_A_RETURN.search(words):
        return Topic.OTHER
    has_threshold = names_threshold(text)
    if other := _OTHER_TABLES.search(words):
        # `Budgets and spending` and `Payments over £500, grants included` are about spending; `Grant spend` is not.
        own = _SPENDING.search(words) or (has_threshold and re.search("payment|invoice|transaction", words))
        is_mixed = own and (" and " in words or (has_threshold and own.start() < other.start()))
        return Topic.SPENDING if is_mixed else Topic.OTHER
    return Topic.SPENDING if has_threshold or _SPENDING.search(words) else None


def names_threshold(text: str) -> bool:
    """Whether it names one, as `Payments over £500` does. An address spells the pound sign `ps`, `gbp` or `f`."""
    words = plain_words(text)
    figure = _THRESHOLD.search(words)
    return bool(figure and (_SPENDING.search(words) or _PAYING.search(words) or figure[2]))


def names_time(text: str) -> bool:
    """Whether it names a year or a month, or points to earlier or later ones."""
    words = plain_words(text)
    return bool(_YEAR.search(words) or _EARLIER.search(words) or MONTH_NUMBERS.keys() & words.split())


def last_year_in(text: str) -> int | None:
    """The year after the last one written in full, since `2024-25` runs into it."""
    years = re.findall(r"(?<!\d)20[0-4]\d(?!\d)", plain_words(text))
    return int(max(years)) + 1 if years else None


def telling_words(text: str) -> set[str]:
    """The words that are not about time, spending in general, or the file's format."""
    words = re.findall(r"[a-z]+", _EARLIER.sub(" ", plain_words(text)))
    return {word for word in words if word not in MONTH_NUMBERS and not _FILLERS.fullmatch(word)}
