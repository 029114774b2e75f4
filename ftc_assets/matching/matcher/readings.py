"""The ways in which a typed name can be read: whole, without its ledger codes, or as one of its parts."""

import html
import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from ftc_assets.matching.matcher.names import LONGEST, normalise
from ftc_assets.matching.matcher.vocabulary import GUESSES

_MOST_READINGS = 6
_BYTE_ESCAPE = re.compile(r"\\x[0-9a-f]{2}|â€[™˜]", re.IGNORECASE)
_LEDGER_MARKS = re.compile(
    r"""
      \b (?:use\s+)? [a-z]{0,3} \d{5,} [a-z]? \b
    | ^ \d{5,}
    | (?<=[a-z]{2}) aa (?=\s)  # what is left of a wrongly decoded no-break space
    | \b do\ not\ use \b
    | ^ gbs\ re \b
    | \W (?:bacs|chaps|cis|gbp|usd|eur|gbs) \W*$
    | \*+ [^*]* \*+
    | (?<=[a-z]{4}) \d{3,} \b
    | \s [a-z]{1,3} \d{3,4} \s*$
    | \( \s* \d+ \s* \) \s*$
    | ^ (?: \w{3} \s (?:[a-z]|ft) | (?=\w*\d{3}) \w{8,} ) \s? :
    | ^ (?: [a-z]\d{4} | 5[a-z]\w \s - ) \s
    | \s c/o \s .*
    | (?: \s (?:main|euro|general|central|government|employers?|payments?|no\.?\ ?\d+) )*
      \s (?:account|acct|a/c|receipts|paye|vat\ only) \W*$
    """,
    re.IGNORECASE | re.VERBOSE,
)
_VENDOR_CODE = re.compile(r"^\d{5,}\W+|(?<=\w)\W+\d{5,}\W*$")
_CODE_AFTER_FORM = re.compile(r"\b(ltd|limited|plc|llp|cic)\W+\d{5,}\W*$", re.IGNORECASE)
"""No registered name ends so, and so the name need not be searched for with it."""
_ALIAS = re.compile(
    r"\b(?:t\s?/\s?as?|t-a|trading\s+as|formerly(?:\s+known\s+as)?|previously|(?:also\s+)?known\s+as|old\s+name|aka|dba)\b"
    r"|\bincorporating\b"
    r"|(?:(?<=ltd)|(?<=limited)|(?<=plc))\.?\s+ta\b",
    re.IGNORECASE,
)
# Brackets that come before the legal form are part of the registered name.
_ASIDE = re.compile(r"[(\[](?!.*[)\]]\s*(?:ltd|limited|plc|llp)\b)[^)\]]*[)\]]?", re.IGNORECASE)
_BRACKETED_WORD = re.compile(r"\(([A-Za-z]{3,8})\)\s*$")
_INVERTED = re.compile(r"(.+?)[\s,(]+((?:university|(?:london |royal )?borough|city)\s+of)\W*", re.IGNORECASE)
_REORDERED = {
    re.compile(r"((?:the )?(?:royal )?borough of .+) council", re.IGNORECASE): r"\1",
    re.compile(r"(?:the )?(.+) university", re.IGNORECASE): r"University of \1",
    re.compile(r"city of ((?:st\.? )?\S+(?: (?:upon|on|and|&) \S+)?)(?: council)?", re.IGNORECASE): r"\1 City Council",
}
_LEGAL_NAMES = {
    # The end of the payer's own name has spilt over from the column before.
    re.compile(r"(?:nhs\s+)?(?:foundation\s+)?trust\s+(?:total\s+)?(?!for\b|of\b)(\S+\s.+)", re.IGNORECASE): r"\1",
    re.compile(r"age ?uk (.+)", re.IGNORECASE): r"Age Concern \1",
    re.compile(r"age concern (.+)", re.IGNORECASE): r"Age UK \1",
    # The full title has too many other words to be found by the short one.
    re.compile(r"(\S+(?: \S+)?)(?<!borough)(?<!city)(?<!county)(?<!district) council", re.IGNORECASE): (
        r"\1 Metropolitan Borough Council"
    ),
}
_BREAK = re.compile(r"\s[-–]\s?|[-–]\s|\b(?:a/c|re)\s|[/:;,|]", re.IGNORECASE)
_UP_TO_FORM = re.compile(
    r".+?\b(?:ltd|limited|plc|llp|cic|council|pct|primary\s+care\s+trust|nhs\s+(?:foundation\s+trust|trust|ft))\b",
    re.IGNORECASE,
)


class Extent(IntEnum):
    """Which part of the typed name a reading is."""

    WHOLE = 0
    LEGAL_NAME = 1
    OPENING = 2
    TRADING_NAME = 3
    ASIDE = 4


class Reading(NamedTuple):
    typed: str
    text: str
    form: str
    part: Extent
    share: float
    """How much of the name this is, once ledger codes are set aside."""
    omitted: tuple[str, ...]
    """The words of the name that this reading leaves out."""


@lru_cache(maxsize=4096)
def readings(name: str) -> list[Reading]:
    """The distinct readings of a name, the whole of it first. Its evidence and then its answer ask for them."""
    found: dict[str, Reading] = {}
    whole = ""
    parts: dict[str, Extent] = {}
    for typed, part in _parts(_BYTE_ESCAPE.sub("", html.unescape(name[:LONGEST]))):
        parts.setdefault(typed, part)
    for typed, part in parts.items():
        text, form = normalise(typed)
        whole = text if part is Extent.WHOLE else whole
        share = min(1, len(text) / max(1, len(whole)))
        omitted = tuple(word for word in whole.split() if word not in text.split())
        for meaning in _meanings(text):
            if len(meaning) > (1 if part is Extent.WHOLE else 2):
                found.setdefault(meaning, Reading(typed.strip(" -–,.([])"), meaning, form, part, share, omitted))
    return list(found.values())[:_MOST_READINGS]


def without_codes(name: str) -> str:
    """The name without a vendor's number before or after it, unless that leaves only one word."""
    rest = _VENDOR_CODE.sub("", name)
    return rest if len(rest.split()) > 1 else name


def without_marks(name: str) -> str:
    """The name without what a ledger adds to it, such as a vendor's code."""
    return _LEDGER_MARKS.sub(" ", name)


def without_asides(name: str) -> str:
    return _ASIDE.sub(" ", name)


def sequel(name: str) -> tuple[str, str]:
    """A name that goes on after Ltd, Council or the like: the part up to there, and the rest. Otherwise two blanks."""
    legal_name = _ALIAS.split(without_marks(name[:LONGEST]))[0]
    found = _UP_TO_FORM.match(legal_name)
    rest = legal_name[found.end() :].strip() if found else ""
    return (found.group(), rest) if found and rest else ("", "")


def opening(name: str) -> str:
    """The normalised words of a name up to its first bracket, dash or slash."""
    return normalise(_BREAK.split(name.partition("(")[0], 1)[0])[0]


def _parts(name: str) -> Iterator[tuple[str, Extent]]:
    if inverted := _INVERTED.fullmatch(name):
        name = f"{inverted[2]} {inverted[1]}"
    name = _CODE_AFTER_FORM.sub(r"\1", name)
    yield name, Extent.WHOLE
    yield from _reworded(name, _REORDERED, Extent.WHOLE)
    name = without_marks(name)
    yield name, Extent.WHOLE
    if (bracketed := _BRACKETED_WORD.search(name)) and _abbreviates(bracketed[1], name[: bracketed.start()]):
        name = name[: bracketed.start()]
        yield name, Extent.WHOLE
        yield bracketed[1], Extent.TRADING_NAME
    *words, last = normalise(name)[0].split() or [""]
    if len(last) > 2 and last == "".join(word[0] for word in words):
        yield name.rstrip().rpartition(" ")[0], Extent.WHOLE
    legal_name, *trading_names = _ALIAS.split(name)
    yield legal_name, Extent.LEGAL_NAME
    if up_to_form := _UP_TO_FORM.match(legal_name):
        yield up_to_form.group(), Extent.LEGAL_NAME
    first, *rest = _BREAK.split(plain := without_asides(legal_name))
    yield from _reworded(name, _LEGAL_NAMES, Extent.LEGAL_NAME)
    yield plain, Extent.OPENING
    yield first, Extent.OPENING
    for trading_name in trading_names:
        yield trading_name, Extent.TRADING_NAME
    for aside in [*rest, *_ASIDE.findall(legal_name)]:
        if len(aside.split()) > 1:
            yield aside, Extent.ASIDE


def _reworded(name: str, templates: dict[re.Pattern[str], str], part: Extent) -> list[tuple[str, Extent]]:
    return [(found.expand(new), part) for old, new in templates.items() if (found := old.fullmatch(name))]


def _abbreviates(short: str, name: str) -> bool:
    """Whether its letters all occur in the name in order, as those of DfE and Ofgem do."""
    letters = iter(name.upper())
    return len(name.split()) > 2 and all(letter in letters for letter in short.upper())


def _meanings(text: str) -> list[str]:
    words = text.split()
    guessed = [
        normalise(" ".join([*words[:position], meaning, *words[position + 1 :]]))[0]
        for position, word in enumerate(words)
        if len(words) > 1
        for meaning in GUESSES.get(word, ())
    ]
    return [text, *guessed]
