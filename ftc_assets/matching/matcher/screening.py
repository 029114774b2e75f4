"""Text that names no body: redactions, placeholders and private persons."""

import re

from ftc_assets.matching.matcher.names import normalise
from ftc_assets.matching.matcher.vocabulary import PLACEHOLDERS
from ftc_assets.persons.names import has_private_title, likeness
from ftc_assets.reading.redactions import REDACTED

_REDACTED = re.compile(REDACTED, re.IGNORECASE)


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
    if has_private_title(name) and likeness(name):
        return "This is a private person."
    return None


def is_a_bodys_name(name: str) -> bool:
    """Whether it is safe, and of any use, to send this to another service."""
    return any(map(str.isalpha, name)) and not refusal(name) and not likeness(name)
