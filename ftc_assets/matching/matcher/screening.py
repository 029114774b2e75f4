"""Text that names no body: redactions, placeholders and private persons."""

import re

from ftc_assets.matching.matcher.names import normalise, tokens
from ftc_assets.matching.matcher.vocabulary import CLASSES, KINDS, PEOPLE, PLACEHOLDERS
from ftc_assets.reading.redactions import REDACTED

_REDACTED = re.compile(REDACTED, re.IGNORECASE)
_OF_BODIES = PEOPLE["trades"].union(*KINDS.values(), CLASSES["filler"], CLASSES["satellite"]) - {"A"}
_MOST_WORDS_FOR_A_PERSON = 3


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


def is_a_bodys_name(name: str) -> bool:
    """Whether it is safe, and of any use, to send this to another service."""
    return any(map(str.isalpha, name)) and not refusal(name) and not may_be_a_person(name)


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
