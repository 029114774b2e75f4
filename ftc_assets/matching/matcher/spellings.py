"""Finds the spellings of one name among names that have no match. In doubt, it keeps them apart."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple
from zlib import crc32

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ftc_assets.matching.matcher.model import shipped_model
from ftc_assets.matching.matcher.names import LONGEST, normalise, tokens
from ftc_assets.matching.matcher.readings import without_codes
from ftc_assets.matching.matcher.screening import refusal

_LEDGER_WIDTHS = frozenset({25, 30, 32, 35, 40, 50})
_SHORTEST_MISSPELT = 7
_WELL_KNOWN_FROM = 60
_SHORTEST_PLURAL = 6


class Spelling(NamedTuple):
    name: str
    postcode: str = ""
    ids: str = ""


def cluster(spellings: Sequence[Spelling]) -> list[list[int]]:
    """The positions of each set of two or more spellings of one name, in the order given.

    They may differ in case, spacing, punctuation, abbreviations and ledger codes, by a slip in a long word, or by being
    cut off. Different legal forms, postcodes or stated ids keep them apart.
    """
    reduced = [_reduced(spelling.name) for spelling in spellings]
    texts, forms = {at: text for at, (text, _) in enumerate(reduced) if text}, [form for _, form in reduced]
    meant = _mended(set(texts.values())) | _completed(texts, spellings)
    groups = _grouped(texts, lambda at: f"{meant.get(texts[at], texts[at]).replace(' ', '')}|{spellings[at].ids}")
    for detail in (forms.__getitem__, lambda at: spellings[at].postcode):
        groups = [part for group in groups if len(group) > 1 for part in _parted(group, detail)]
    return [group for group in groups if len(group) > 1]


def links(name: str) -> list[int]:
    """Digests, of which names share one if they can be in one cluster or bear on each other's.

    So `cluster` gives the same for names that no link joins to any other as it does for them among all the rest.
    """
    text, _ = _reduced(name)
    words, lexicon = text.split(), shipped_model().lexicon
    meant = [
        "".join([*words[:at], right, *words[at + 1 :]])
        for at, word in _long_words(words)
        if not lexicon.uses(word)
        for right, _, _ in process.extract(word, _well_known(word[0]), scorer=OSA.distance, score_cutoff=1, limit=None)
    ]
    openings = [name.upper()[: min(_LEDGER_WIDTHS)]] if len(name) >= min(_LEDGER_WIDTHS) else []
    return sorted({crc32(link.encode()) for link in ("".join(words), *meant, *openings)}) if text else []


def _reduced(name: str) -> tuple[str, str]:
    """The text by which a name is compared, and its legal form. A name that is refused has no text."""
    name = without_codes(name[:LONGEST])
    text, form = normalise(name)
    if not text or refusal(name):
        return "", form
    # The last S of CIPS is no plural.
    return text if len(text) >= _SHORTEST_PLURAL or form else "".join(tokens(name)), form


def _long_words(words: list[str]) -> list[tuple[int, str]]:
    """Those in which a slip can be told, with their places."""
    return [
        (at, word) for at, word in enumerate(words) if len(word) >= _SHORTEST_MISSPELT and words[1:] and word.isalpha()
    ]


@cache
def _well_known(initial: str) -> list[str]:
    common = shipped_model().lexicon.common_words(_WELL_KNOWN_FROM)
    return [word for word in common if word[0] == initial and len(word) >= _SHORTEST_MISSPELT]


def _grouped(positions: Iterable[int], key: Callable[[int], str]) -> list[list[int]]:
    groups = defaultdict(list)
    for position in positions:
        groups[key(position)].append(position)
    return list(groups.values())


def _parted(group: list[int], detail: Callable[[int], str]) -> list[list[int]]:
    """Spellings that lack a detail stay with those that have it, unless those disagree."""
    return _grouped(group, detail) if len(set(map(detail, group)) - {""}) > 1 else [group]


def _mended(texts: set[str]) -> dict[str, str]:
    """Each text that differs from just one other by a slip that turns a long, well-known word into an unknown one."""
    lexicon = shipped_model().lexicon
    known: dict[tuple[str, ...], list[tuple[str, str]]] = defaultdict(list)
    unknown = []
    for text in texts:
        words = text.split()
        for at, word in _long_words(words):
            frame = (*words[:at], word[0], *words[at + 1 :])
            if (uses := lexicon.uses(word)) >= _WELL_KNOWN_FROM:
                known[frame].append((word, text))
            elif not uses:
                unknown.append((frame, word, text))
    mended = {}
    for frame, word, text in sorted(unknown):
        near = [whole for right, whole in known.get(frame, ()) if OSA.distance(word, right, score_cutoff=1) == 1]
        if len(near) == 1:
            mended[text] = near[0]
    return mended


def _completed(texts: dict[int, str], spellings: Sequence[Spelling]) -> dict[str, str]:
    """Each text that stops inside a word, at a width where ledgers cut names, and that just one other carries on."""
    endings: dict[str, set[str]] = defaultdict(set)
    cut = {spellings[at].name.upper(): text for at, text in texts.items() if len(spellings[at].name) in _LEDGER_WIDTHS}
    for at, text in texts.items():
        name = spellings[at].name.upper()
        for width in _LEDGER_WIDTHS:
            if len(name) > width and name[:width] in cut and name[width - 1 : width + 1].isalpha():
                endings[cut[name[:width]]].add(text)
    return {text: whole.pop() for text, whole in endings.items() if len(whole) == 1}
