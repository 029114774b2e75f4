"""Judges from a title whether a page or file is a spending return."""

import re
from urllib.parse import unquote

STANDARD_THRESHOLD = 25_000

_SPENDING = re.compile(r"spend|expenditure|payment|transaction|invoice")
_STANDARD_THRESHOLD = re.compile(r"(?<!\d)25 ?(000|k)(?!\d)")
_CORRECTION = re.compile(r"\b(revised|correct(ed|ion)|amended|amd|re ?issued?|republished|updated|v[2-9])\b")
_OTHER_KINDS = re.compile(
    r"(?<![a-z])(gpc|e ?pcs|cards?|hospitality|gifts?|travel|meetings?|prompt payments?|workforce|organogram"
    r"|salar(y|ies)|expenses|exceptions?|moratori\w+|spend(ing)? (approvals?|controls?))(?![a-z])"
)


def announces_return(title: str, threshold: int = STANDARD_THRESHOLD) -> bool:
    """For a title among all kinds, as in search results: it must speak of spending over the threshold."""
    words = _words(title)
    names_threshold = _STANDARD_THRESHOLD.search(words) or re.search(rf"(?<!\d){threshold}(?!\d)", words)
    return bool(_SPENDING.search(words) and names_threshold) and not is_another_kind(title)


def is_another_kind(*titles: str) -> bool:
    """For a title among returns. The £25,000 threshold outweighs the rest, as real returns have been named GPC."""
    return bool(_OTHER_KINDS.search(_words(" ".join(titles)))) and not names_standard_threshold(*titles)


def names_standard_threshold(*titles: str) -> bool:
    return bool(_STANDARD_THRESHOLD.search(_words(" ".join(titles))))


def announces_correction(*titles: str) -> bool:
    return bool(_CORRECTION.search(_words(" ".join(titles))))


def speaks_of_spending(title: str) -> bool:
    words = _words(title)
    return bool(_SPENDING.search(words) or _STANDARD_THRESHOLD.search(words))


def _words(title: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_C2_A3", " ", unquote(title))
    return re.sub(r"[^a-z0-9]+", " ", spaced.lower())
