"""The word lists of `vocabulary.toml`, in the shapes that the matcher reads."""

import tomllib
from importlib.resources import files

SOURCE = files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8")
_LISTS = tomllib.loads(SOURCE)


def _by_spelling(section: str) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in _LISTS[section].items() for spelling in spellings}


def _word_sets(section: str) -> dict[str, frozenset[str]]:
    return {name: frozenset(words.split()) for name, words in _LISTS[section].items()}


SILENT = frozenset(_LISTS["silent"])
FORMS = _by_spelling("forms")
LAST_WORD_FORMS = _by_spelling("last_word_forms")
SPELLINGS = _by_spelling("spellings")
GUESSES: dict[str, list[str]] = _LISTS["guesses"]
CLASSES = _word_sets("classes")
KINDS = _word_sets("kinds")
PLACEHOLDERS = _word_sets("placeholders")
PEOPLE = _word_sets("people")
