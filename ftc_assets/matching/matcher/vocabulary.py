"""The word lists of `vocabulary.toml`, in the shapes that the matcher reads."""

import tomllib
from importlib.resources import files

_LISTS = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))


def _by_spelling(section: str) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in _LISTS[section].items() for spelling in spellings}


def _word_sets(section: str) -> dict[str, frozenset[str]]:
    return {name: frozenset(words.split()) for name, words in _LISTS[section].items()}


SILENT = frozenset(_LISTS["silent"])
FORMS = _by_spelling("forms")
LAST_WORD_FORMS = _by_spelling("last_word_forms")
SPELLINGS = _by_spelling("spellings")
GUESSES: dict[str, list[str]] = _LISTS["guesses"]
NUMBERS = _by_spelling("numbers")
SIBLINGS = {
    word: (family, line) for family, lines in _LISTS["siblings"].items() for line in lines for word in line.split()
}
CLASSES = _word_sets("classes")
SEPARATE = _word_sets("separate")
KINDS = _word_sets("kinds")
PLACEHOLDERS = _word_sets("placeholders")
