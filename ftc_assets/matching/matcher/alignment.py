"""Which words of two names answer to each other, allowing for the ways in which people mistype and shorten them."""

from dataclasses import dataclass, field

from rapidfuzz.distance import OSA, LCSseq

_VOWELS = frozenset("AEIOUY")
_GLUES = ("S", "AND", "SAND", "OF")
"""What normalising takes from separate words, but cannot take from words that are run together."""


@dataclass(slots=True)
class Alignment:
    """The words left over on each side, and what accounts for the others that are not spelt alike."""

    ours: list[str]
    theirs: list[str]
    respaced: list[str] = field(default_factory=list)
    initials: list[str] = field(default_factory=list)
    shortened: list[tuple[str, str]] = field(default_factory=list)
    misspelt: list[tuple[str, str]] = field(default_factory=list)


def align(ours: list[str], theirs: list[str]) -> Alignment:
    left = Alignment(
        [word for word in dict.fromkeys(ours) if word not in theirs],
        [word for word in dict.fromkeys(theirs) if word not in ours],
    )
    if left.ours and left.theirs:
        _join_words(left, left.ours, theirs, left.theirs)
        _join_words(left, left.theirs, ours, left.ours)
        _pair_near_words(left, ours[-1])
    _spell_out_initials(left, left.ours, theirs, left.theirs)
    _spell_out_initials(left, left.theirs, ours, left.ours)
    return left


def _join_words(left: Alignment, singles: list[str], words: list[str], others: list[str]) -> None:
    """Accounts for a word that the other name has in parts: HOMESTART against HOME START."""
    for single in singles.copy():
        for start, joined in enumerate(words):
            if joined[0] != single[0]:
                continue
            end = start + 1
            while end < len(words) and len(joined) < len(single) and single.startswith(joined):
                glue = next((glue for glue in _GLUES if single.startswith(glue + words[end], len(joined))), "")
                joined += glue + words[end]
                end += 1
            if end > start + 1 and joined.removesuffix("S") == single.removesuffix("S"):
                _account_for(single, singles, words[start:end], others)
                left.respaced.append(single)
                break


def _spell_out_initials(left: Alignment, singles: list[str], words: list[str], others: list[str]) -> None:
    """Accounts for initials, such as BDA against BRITISH DEAF ASSOCIATION, even beside the words themselves."""
    if not singles or len(words) < 2:
        return
    initials = "".join([word[0] for word in words])
    for single in singles.copy():
        if len(single) < 2 or (start := initials.find(single)) < 0:
            continue
        spelt_out = words[start : start + len(single)]
        if any(word in others for word in spelt_out):
            left.initials.append(single)
        _account_for(single, singles, spelt_out, others)


def _account_for(single: str, singles: list[str], run: list[str], others: list[str]) -> None:
    singles.remove(single)
    others[:] = [word for word in others if word not in run]


def _pair_near_words(left: Alignment, last: str) -> None:
    for word in left.ours.copy():
        for other in left.theirs:
            if not (word.isalpha() and other.isalpha()):
                continue
            if _is_short_for(word, other, is_last=word == last) or _is_short_for(other, word, is_last=False):
                left.shortened.append((word, other))
            elif _is_slip_for(word, other):
                left.misspelt.append((word, other))
            else:
                continue
            _account_for(word, left.ours, [other], left.theirs)
            break


def _is_short_for(word: str, other: str, *, is_last: bool) -> bool:
    """Whether it is the other cut off, as a last word may be anywhere, or without its vowels, as HLTH is."""
    if other.startswith(word):
        return is_last or len(word) > 2
    is_contracted = word[0] == other[0] and len(word) > 2 and _VOWELS.isdisjoint(word[1:])
    return is_contracted and LCSseq.similarity(word, other) == len(word)


def _is_slip_for(word: str, other: str) -> bool:
    allowed = (len(word) + len(other) + 2) // 9
    return allowed > 0 and OSA.distance(word, other, score_cutoff=allowed) <= allowed
