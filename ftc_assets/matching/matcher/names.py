"""A name reduced to what identifies it: its words, in one spelling, and its legal form."""

import re
import string
import unicodedata

from ftc_assets.matching.matcher.vocabulary import FORMS, LAST_WORD_FORMS, SILENT, SPELLINGS

LONGEST = 300
"""Characters of a name that are read. Companies House allows 160."""

_BREAKS = string.punctuation.encode() + bytes([*range(32), 127])
_BREAKS_TO_SPACES = bytes.maketrans(_BREAKS, b" " * len(_BREAKS))
_ACCENTS_AND_APOSTROPHES = re.compile("[\u0300-\u036f‘’ʼ\ufffd]")
_NOT_A_LETTER = re.compile(r"[^\w'`]")
SHORTEST_PLURAL = 4
_PLURAL = re.compile(rf"S(?![^ ])(?<=[^ ]{{{SHORTEST_PLURAL}}})")
_INITIALS = frozenset(string.ascii_uppercase)
_SILENT_OR_INITIAL = SILENT | _INITIALS
_PHRASES = FORMS | SPELLINGS
NOTABLE_WORDS = _SILENT_OR_INITIAL.union(*map(str.split, _PHRASES | LAST_WORD_FORMS))
"""All those to which `normalise` may do more than take off a plural."""


def _lengths_by_first_word() -> dict[str, list[int]]:
    lengths: dict[str, set[int]] = {}
    for words in map(str.split, _PHRASES):
        lengths.setdefault(words[0], set()).add(len(words))
    return {word: sorted(found, reverse=True) for word, found in lengths.items()}


_PHRASE_LENGTHS = _lengths_by_first_word()
_PHRASE_STARTS = frozenset(_PHRASE_LENGTHS)


def tokens(name: str) -> list[str]:
    """The name's words as typed, in capitals and without accents or punctuation."""
    name = name[:LONGEST]
    if not name.isascii():
        decomposed = unicodedata.normalize("NFKD", name.replace("´", ""))
        name = _NOT_A_LETTER.sub(" ", _ACCENTS_AND_APOSTROPHES.sub("", decomposed))
    # Bytes translate several times faster than text, and every name in the register comes through here.
    return name.upper().encode().translate(_BREAKS_TO_SPACES, b"'`").decode().split()


def normalise(name: str) -> tuple[str, str]:
    """The name's words, singular and separated by spaces, and its legal form or an empty string."""
    return normalise_tokens(tokens(name))


def normalise_tokens(typed: list[str]) -> tuple[str, str]:
    typed = _join_initials(typed)
    form = LAST_WORD_FORMS.get(typed[-1], "") if len(typed) > 1 else ""
    if form:
        typed.pop()
    if len(typed) > 1 and typed[-1] in FORMS and _PHRASE_STARTS.isdisjoint(typed[:-1]):
        words, form = typed[:-1], form or FORMS[typed[-1]]
    else:
        words, form = _respell(typed, form)
    return _PLURAL.sub("", " ".join(words)), form


def _respell(typed: list[str], form: str) -> tuple[list[str], str]:
    words: list[str] = []
    resume = 0
    for position, word in enumerate(typed):
        if position < resume:
            continue
        for length in _PHRASE_LENGTHS.get(word, ()):
            phrase = " ".join(typed[position : position + length])
            if phrase in SPELLINGS:
                words += SPELLINGS[phrase].split()
            elif phrase in FORMS and position:
                form = form or FORMS[phrase]
            else:
                continue
            resume = position + length
            break
        else:
            words.append(word)
    return words, form


def _join_initials(typed: list[str]) -> list[str]:
    """Drops the silent words, and closes up runs of single letters: B & Q is BQ, and N.H.S. is NHS."""
    if _SILENT_OR_INITIAL.isdisjoint(typed):
        return typed
    words: list[str] = []
    in_run = False
    for word in typed:
        if word in SILENT:
            continue
        is_initial = word in _INITIALS
        if is_initial and in_run:
            words[-1] += word
        else:
            words.append(word)
        in_run = is_initial
    return words
