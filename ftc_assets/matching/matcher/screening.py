"""Rules that hold a match back: for redactions, placeholders, private persons and bodies named after others."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ftc_assets.matching.matcher.features import SAME_POSTCODE, Comparison
from ftc_assets.matching.matcher.names import normalise, tokens
from ftc_assets.matching.matcher.vocabulary import CLASSES, KINDS, PEOPLE, PLACEHOLDERS
from ftc_assets.reading.redactions import REDACTED

_REDACTED = re.compile(REDACTED, re.IGNORECASE)
_OF_BODIES = PEOPLE["trades"].union(*KINDS.values(), CLASSES["filler"], CLASSES["satellite"]) - {"A"}
_MOST_WORDS_FOR_A_PERSON = 3
_MOST_INITIALS = 4


class Doubt(NamedTuple):
    discount: float = 1.0
    """What the model's score is multiplied by. It is a judgement, not a calibrated figure."""
    reason: str | None = None


def refusal(name: str) -> str | None:
    """Why this text is not to be matched at all, if it is not."""
    text, form = normalise(name)
    if not text:
        return "No name is given."
    if form:
        return None
    if _REDACTED.search(name.strip()):
        return "The name is withheld."
    words = {word for word in text.split() if not word.isdigit()} - PLACEHOLDERS["padding"]
    if words and words <= PLACEHOLDERS["words"]:
        return "This is a placeholder, not a name."
    if tokens(name)[0] in PEOPLE["private_titles"] and may_be_a_person(name):
        return "This is a private person."
    return None


def may_be_a_person(name: str) -> bool:
    """Whether this reads as a title, forename or initials with a surname. So do some bodies, such as Sue Ryder."""
    text, form = normalise(name)
    typed = [word for word in tokens(name) if not word.isdigit()]
    if form or len(typed) < 2 or not _OF_BODIES.isdisjoint(text.split()):
        return False
    if typed[0] in PEOPLE["titles"] or typed[0] in PEOPLE["private_titles"]:
        return True
    spelt_out = [word for word in typed if len(word) > 1]
    if len(spelt_out) == 1:
        return "&" not in name
    forename = typed[-1] if "," in name and len(typed) == 2 else typed[0]
    return forename in PEOPLE["forenames"] and len(spelt_out) <= _MOST_WORDS_FOR_A_PERSON and "&" not in name


def doubts(name: str, comparisons: Sequence[Comparison]) -> list[Doubt]:
    """What speaks against each candidate, of the things that the labelled queries show too seldom to be learnt."""
    words, is_personal = set(normalise(name)[0].split()), may_be_a_person(name)
    return [_doubt(words, is_personal, comparison) for comparison in comparisons]


def _doubt(ours: set[str], is_personal: bool, comparison: Comparison) -> Doubt:
    reading, entry = comparison.reading, comparison.entry
    theirs = set(entry.text.split())
    unshared = (ours - theirs).union(comparison.alignment.theirs)
    one_is_charitable = ours.isdisjoint(CLASSES["charitable"]) != theirs.isdisjoint(CLASSES["charitable"])
    if unshared & CLASSES["separate"] or (one_is_charitable and "NHS" in ours | theirs):
        return Doubt(0.19, "one is probably a separate body that is named after the other")
    if comparison.nearness == SAME_POSTCODE:
        return Doubt()
    if is_personal and (entry.text != reading.text or entry.form):
        return Doubt(0.5, "the name may be a private person's")
    is_short = len(reading.text) <= _MOST_INITIALS and not reading.form and not comparison.nearness
    if is_short and entry.form in ("LTD", "PLC"):
        return Doubt(0.5, "so short a name may be another body's initials")
    if reading.form == "FOREIGN" and entry.form != "FOREIGN":
        return Doubt(0.5, "the name has a foreign legal form")
    return Doubt()
