"""Judges from a title whether a page or file is a spending return, and which version or part of one."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from ftc_assets.reading.dates import MONTH_NUMBERS

STANDARD_THRESHOLD = 25_000

_SPENDING = re.compile(r"spend|expenditure|payment|transaction|invoice")
_STANDARD_THRESHOLD = re.compile(r"(?<!\d)25 ?(000|k)(?!\d)")
_CORRECTION = re.compile(
    r"(?<![a-z])(revis(ed|ion)|rev|correct(ed|ions?)|amend(ed|ments?)|amd|re ?(issued?|published|stated|submitted)"
    r"|updated?|replacement|fixed(?! asset))(?![a-z])"
)
_VERSION = re.compile(r"(?<![a-z])(?:v|version|rev|revision|revised) ?([1-9])(?!\d)")
_PART = re.compile(
    r"(?<![a-z])(additional|additions|addendum|supplement(ary|al)?|extra|late|further|omitted|missing"
    r"|(part|pt|batch|week) ?([2-9](?!\d)|(two|three|b|c|ii|iii)\b))(?![a-z])"
)
_WORD_OR_SMALL_NUMBER = re.compile(r"[a-z]+|(?<!\d)\d{1,3}(?!\d)")
_COMMON_WORDS = re.compile(
    r"spend\w*|expenditure|payments?|transactions?|invoices?|transparency|data|report|return|over|above|for|of|in|to"
    r"|k|original|final|new|old|copy|version|part|pt|csv|xlsx?|ods|zip"
)
_OTHER_KINDS = re.compile(
    r"(?<![a-z])(gpc|e ?pcs|(p|barclay|credit|procurement|purchase)?cards?"
    r"|hospitality|gifts?|travel|meetings?|prompt payments?|workforce|organogram"
    r"|salar(y|ies)|expenses|exceptions?|moratori\w+|spend(ing)? (approvals?|controls?))(?![a-z])"
)
_CARDS_BESIDES = re.compile(
    r"((?:spend|expenditure|payment|invoice)\w* (?:\w+ ){0,3}\w{0,3}(?:100|250|500) .*?)"
    r"\b(?:and|inc|incl|including|includes|excl|excluding) (?:\w+ ){0,3}(?:p?cards?|gpc)\b"
)


class Label(NamedTuple):
    """What a file's title and name say of its place among the files for its month."""

    subject: frozenset[str] = frozenset()
    """The words that set it apart, such as an agency's name or the month's number."""
    version: int = 1
    part: str = ""
    """Such as `additional` or `part2`; empty for the main file."""


def announces_return(title: str, threshold: int = STANDARD_THRESHOLD) -> bool:
    """For a title among all kinds, as in search results: it must speak of spending over the threshold."""
    words = plain_words(title)
    names_threshold = _STANDARD_THRESHOLD.search(words) or re.search(rf"(?<!\d){threshold}(?!\d)", words)
    return bool(_SPENDING.search(words) and names_threshold) and not is_another_kind(title)


def is_another_kind(*titles: str) -> bool:
    """For a title among returns. The £25,000 threshold outweighs the rest, as real returns have been named GPC."""
    words = " ".join(_CARDS_BESIDES.sub(r"\1", plain_words(title)[:500]) for title in titles)
    return bool(_OTHER_KINDS.search(words)) and not names_standard_threshold(*titles)


def names_standard_threshold(*titles: str) -> bool:
    return bool(_STANDARD_THRESHOLD.search(plain_words(" ".join(titles))))


def label_of(*titles: str) -> Label:
    words = plain_words(" ".join(titles))
    is_correction = bool(_CORRECTION.search(words))
    # `Revised 2` is later than `revised`, which is as late as `v2`.
    version = max(map(int, _VERSION.findall(words)), default=1) + is_correction
    part = _PART.search(words)
    rest = _WORD_OR_SMALL_NUMBER.findall(_PART.sub(" ", _CORRECTION.sub(" ", _VERSION.sub(" ", words))))
    subject = frozenset(
        str(MONTH_NUMBERS.get(word, word)).lstrip("0") for word in rest if not _COMMON_WORDS.fullmatch(word)
    )
    return Label(subject, version, part[0].replace(" ", "") if part else "")


def speaks_of_spending(title: str) -> bool:
    words = plain_words(title)
    return bool(_SPENDING.search(words) or _STANDARD_THRESHOLD.search(words))


def plain_words(title: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_C2_A3", " ", unquote(title))
    return re.sub(r"[^a-z0-9]+", " ", spaced.lower())
