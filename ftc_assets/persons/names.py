"""Whether a name reads as a private person's, judged by its shape and by the word lists beside this module."""

import hashlib
import re
import tomllib
import unicodedata
from enum import IntEnum
from functools import cache
from importlib.resources import files
from itertools import groupby
from types import SimpleNamespace

from ftc_assets.reading.redactions import REDACTED

_LONGEST = 300
_MOST_WORDS = 4
"""In one person's name, besides titles and initials."""

_REDACTED = re.compile(rf"(?:{REDACTED})\w*", re.IGNORECASE)
_SILENT = re.compile("[\u0300-\u036f'`‘’ʼ\ufffd]")
_PLAIN_LETTERS = str.maketrans({"Ł": "L", "Ø": "O", "Đ": "D", "´": ""})
_WORD = re.compile(r"[^\W_]+|[&+]")
_MARK_OF_A_FIRM = re.compile(r"\((?:UK|U\.K\.)\)|\bS\.?p\.?A\b")
_ASIDE = re.compile(r"\b(?:T/AS?|C/O|TRADING AS|TA|RE|FAO)\b|[()\[\]/#*:;|@]|&&|\s[-–]|[-–]\s")
_JOINERS = frozenset({"&", "+", "AND"})
_VOWELS = frozenset("AEIOUY")


class Likeness(IntEnum):
    """How much a name is like a person's."""

    NONE = 0
    POSSIBLE = 1
    """Its words are not those of bodies' names, or a person is named in one part of it."""
    LIKELY = 2
    """It is a title, forename or initials with a surname. So are some bodies' names."""


def likeness(name: str) -> Likeness:
    lists, text = _lists(), _REDACTED.sub("/", _capitals(name))
    words = _WORD.findall(text)
    if not lists.legal_forms.isdisjoint(words[1:]) or " ".join(words) in lists.firms or _MARK_OF_A_FIRM.search(name):
        return Likeness.NONE
    first, *asides = (_of_part(_WORD.findall(part)) for part in _ASIDE.split(text))
    if first is Likeness.LIKELY and _is_a_bodys_with_initials(words):
        return Likeness.POSSIBLE
    return max(first, Likeness.POSSIBLE if Likeness.LIKELY in asides else Likeness.NONE)


def has_private_title(name: str) -> bool:
    """Whether it begins with Mr, Mrs or the like."""
    return not _lists().private_titles.isdisjoint(_WORD.findall(_capitals(name))[:1])


def is_redaction(name: str) -> bool:
    """Whether a publisher wrote this in place of a name."""
    text = _capitals(name)
    return bool(_REDACTED.search(text)) and _lists().legal_forms.isdisjoint(_WORD.findall(text))


@cache
def rules_version() -> str:
    """Changes with anything that could change a verdict."""
    own = sorted(file.read_bytes() for file in files(__package__).iterdir() if file.is_file())
    return hashlib.sha256(b"".join([REDACTED.encode(), *own])).hexdigest()[:24]


def _is_a_bodys_with_initials(words: list[str]) -> bool:
    """Such as N H S Devon, Cornwall C C (Chief Cashier) and Rya T : West Midlands Ambulance Service."""
    lists = _lists()
    if words[0] in lists.titles | lists.private_titles or words[0] in lists.forenames:
        return False
    joined = ["".join(run) for is_letter, run in groupby(words, lambda word: len(word) == 1) if is_letter]
    if len(words[0]) == 1:
        return len(joined[0]) > 2 and joined[0] in lists.trades
    long_words = [word for word in (*words, *joined) if len(word) > 2]
    return not (lists.of_bodies.isdisjoint(long_words) and lists.endings.isdisjoint(joined))


def _of_part(typed: list[str]) -> Likeness:
    lists = _lists()
    words = [word for word in typed if (word.isalpha() or word in _JOINERS) and word not in lists.padding]
    titles = [place for place, word in enumerate(words) if word in lists.private_titles]
    # MS is also multiple sclerosis, as in MS Society.
    if "MS" in words and not lists.of_bodies.isdisjoint(words[words.index("MS") :][:2]):
        return Likeness.NONE
    if titles and _follows_a_title(words[titles[-1] + 1 :]):
        return Likeness.POSSIBLE if titles[0] else Likeness.LIKELY
    if len(words) < 2:
        return Likeness.NONE
    if words[0] in lists.titles and _follows_a_title([word for word in words if word not in lists.titles]):
        return Likeness.LIKELY
    if not lists.of_bodies.isdisjoint(words) or words[-1] in lists.endings:
        return Likeness.NONE
    return _of_one(words) if _JOINERS.isdisjoint(words) else _of_couple(words)


def _follows_a_title(words: list[str]) -> bool:
    """After a title, any word is a surname, but not a later one: Mr Bean is a person, and Mr Bean Coffee is not."""
    spelt_out = [word for word in words if len(word) > 1 and word not in _JOINERS]
    surname = 2 if spelt_out and spelt_out[0] in _lists().forenames else 1
    trades = _lists().of_bodies.intersection(spelt_out[surname:]) | _lists().trades.intersection(spelt_out)
    return bool(words) and not trades


def _of_one(words: list[str]) -> Likeness:
    lists = _lists()
    spelt_out = [word for word in words if not _are_initials(word)]
    if not 0 < len(spelt_out) <= _MOST_WORDS:
        return Likeness.NONE
    if len(spelt_out) < len(words) or spelt_out[0] in lists.forenames:
        return Likeness.LIKELY
    if len(spelt_out) == _MOST_WORDS and not lists.ordinary.isdisjoint(spelt_out):
        return Likeness.NONE
    if spelt_out[1] in lists.forenames or spelt_out[-1] in lists.forenames:
        return Likeness.POSSIBLE if spelt_out[0] in lists.ordinary else Likeness.LIKELY
    # Two surnames make a firm, such as Balfour Beatty. A word that no list has may be a forename.
    is_unheard_of = lists.ordinary.isdisjoint(spelt_out) and not lists.surnames.issuperset(spelt_out)
    return Likeness.POSSIBLE if is_unheard_of else Likeness.NONE


def _of_couple(words: list[str]) -> Likeness:
    """The last of them has a whole name: Jo & Sam Reed are a couple, and Reed & Hall are a firm."""
    last = words[max(place for place, word in enumerate(words) if word in _JOINERS) + 1 :]
    first = words[: min(place for place, word in enumerate(words) if word in _JOINERS)]
    is_named = any(len(one) > 1 and _of_one(one) for one in (first, last))
    are_forenames = len(words) == 3 and _lists().forenames.issuperset([*first, *last])
    return Likeness.POSSIBLE if is_named or are_forenames else Likeness.NONE


def _are_initials(word: str) -> bool:
    if len(word) == 2:
        return word not in _lists().forenames and word not in _lists().surnames
    return len(word) == 1 or (len(word) == 3 and _VOWELS.isdisjoint(word))


def _capitals(name: str) -> str:
    text = name.strip()[:_LONGEST].upper()
    return _SILENT.sub("", text if text.isascii() else unicodedata.normalize("NFKD", text.translate(_PLAIN_LETTERS)))


@cache
def _lists() -> SimpleNamespace:
    folder = files(__package__)
    written = tomllib.loads(folder.joinpath("words.toml").read_text("utf-8"))
    firms = frozenset(firm.strip() for firm in written.pop("firms").split(","))
    for name in ("forenames", "surnames", "ordinary", "of_bodies"):
        written[name] = written.get(name, "") + folder.joinpath(f"{name}.txt").read_text("utf-8")
    lists = {name: frozenset(words.split()) for name, words in written.items()}
    lists["of_bodies"] = lists["of_bodies"] - lists["forenames"] - lists["surnames"] - _JOINERS | lists["trades"]
    return SimpleNamespace(**lists, firms=firms)
