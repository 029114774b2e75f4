"""What the model is told about a reading of a name and one candidate.

Nothing here depends on the size of the register or on how complete a record is, so one model serves any list.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from struct import Struct
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Prefix

from ftc_assets.matching.matcher.alignment import Alignment, align
from ftc_assets.matching.matcher.index import Entry
from ftc_assets.matching.matcher.lexicon import Lexicon
from ftc_assets.matching.matcher.names import tokens
from ftc_assets.matching.matcher.readings import Reading, opening
from ftc_assets.matching.matcher.vocabulary import CLASSES, KINDS

SAME_DISTRICT, SAME_POSTCODE = 2, 3

_KIND_OF = {word: rank for rank, words in enumerate(KINDS.values(), 1) for word in words}
_PUBLIC_KINDS = {_KIND_OF[word] for word in ("COMMISSIONING", "NHS", "COUNCIL")}
_COMPANY_FORMS = frozenset({"LTD", "PLC", "LLP", "LP", "FOREIGN"})


class Side(NamedTuple):
    """One of the two names, and its words that the other lacks."""

    words: int
    kind: int
    is_company: int
    left_words: int = 0
    left_weight: float = 0
    left_heaviest: float = 0
    left_share: float = 0
    left_beyond_filler: float = 0
    left_satellite: bool = False
    left_charitable: bool = False
    left_bearing: bool = False
    left_number: bool = False
    left_first_word: bool = False
    is_end_only: bool = True
    usage_commercial: float = -1
    usage_leading: float = -1
    usage_trailing: float = -1


class Pair(NamedTuple):
    """The two names together."""

    same_spelling: bool
    same_tokens: bool
    same_letters: bool
    same_opening: bool
    same_start: float
    same_first_word: bool
    same_last_word: bool
    same_form: bool
    same_kind: bool
    same_place: int
    shared_letters: float
    shared_sorted_letters: float
    shared_typing: float
    shared_weight: float
    shared_heaviest: float
    shared_overlap: float
    shared_whole: bool
    shared_with_query: float
    left_in_all: float
    left_beyond_filler: float
    left_on_both_sides: float
    other_plural: bool
    other_form: bool
    other_name: bool
    other_initials: int
    other_shortened: int
    other_misspelt: int
    other_known_word: float
    respaced: int
    form_added: bool
    form_dropped: bool
    letters: int
    part: int
    is_public: bool
    usage_commercial: float
    usage_leading: float
    first_word_rarity: float


def _direction(field: str) -> int:
    return {"same": 1, "shared": 1, "left": -1, "other": -1}.get(field.partition("_")[0], 0)


FEATURES = {
    prefix + field: _direction(field)
    for prefix, fields in (("our_", Side._fields), ("their_", Side._fields), ("", Pair._fields))
    for field in fields
}
"""Each feature, and whether more of it can only help (1), can only harm (-1), or may do either (0)."""
_ROW = Struct(f"{len(FEATURES)}d")


@dataclass(frozen=True, slots=True)
class Comparison:
    reading: Reading
    entry: Entry
    alignment: Alignment
    nearness: int
    features: bytes
    """The values of `FEATURES`, packed as doubles."""


def nearness(ours: str, theirs: str) -> int:
    """3 for one postcode, 2 for one district and 1 for one area. A postcode that differs counts as a missing one."""
    if not ours or ours[0] != theirs[:1]:
        return 0
    if ours == theirs:
        return SAME_POSTCODE
    if ours[:-3] == theirs[:-3]:
        return SAME_DISTRICT
    return int(ours[:2].rstrip("0123456789") == theirs[:2].rstrip("0123456789"))


def compare(reading: Reading, shortlist: Iterable[tuple[Entry, int]], lexicon: Lexicon) -> Iterator[Comparison]:
    """A comparison with each entry, which comes with the nearness of its body."""
    our_words, our_tokens, typed = reading.text.split(), tokens(reading.typed), reading.typed.upper()
    our_letters, our_kind = "".join(our_words), _kind(our_words)
    rarities = {word: lexicon[word].rarity for word in our_words}
    commercial = sum([lexicon[word].commercial for word in our_words]) / len(our_words)
    leading = sum([lexicon[word].leading for word in our_words]) / len(our_words)
    for entry, near in shortlist:
        their_words, their_tokens, spelling = entry.text.split(), tokens(entry.spelling), entry.spelling.upper()
        their_letters = "".join(their_words)
        left = align(our_words, their_words)
        ours = _side(our_words, left.ours, our_kind, reading.form, lexicon)
        theirs = _side(their_words, left.theirs, _kind(their_words), entry.form, lexicon)
        shared = [rarity for word, rarity in rarities.items() if word not in left.ours] or [0]
        shared_weight, left_in_all = sum(shared), ours.left_weight + theirs.left_weight
        same_letters = our_letters == their_letters
        unshared_tokens = set(our_tokens).symmetric_difference(their_tokens)
        near_words = [max(lexicon[a].rarity, lexicon[b].rarity) for a, b in left.misspelt + left.shortened]
        pair = Pair(
            same_spelling=same_letters and typed == spelling.strip(" .)"),
            same_tokens=our_tokens == their_tokens,
            same_letters=same_letters,
            same_opening=same_letters or (not left.ours and opening(entry.spelling) == reading.text),
            same_start=Prefix.similarity(our_letters, their_letters) / len(our_letters),
            same_first_word=our_words[0] == their_words[0],
            same_last_word=our_words[-1] == their_words[-1],
            same_form=reading.form == entry.form,
            same_kind=ours.kind == theirs.kind,
            same_place=near,
            shared_letters=fuzz.ratio(our_letters, their_letters),
            shared_sorted_letters=fuzz.token_sort_ratio(reading.text, entry.text),
            shared_typing=fuzz.ratio(typed, spelling),
            shared_weight=shared_weight,
            shared_heaviest=max(shared),
            shared_overlap=shared_weight / (shared_weight + left_in_all),
            shared_whole=their_letters in our_letters or our_letters in their_letters,
            shared_with_query=reading.share,
            left_in_all=left_in_all,
            left_beyond_filler=ours.left_beyond_filler + theirs.left_beyond_filler,
            left_on_both_sides=min(ours.left_weight, theirs.left_weight),
            other_plural=not unshared_tokens.isdisjoint([f"{token}S" for token in unshared_tokens]),
            other_form=bool(reading.form and entry.form) and reading.form != entry.form,
            other_name=bool(entry.is_alternate),
            other_initials=len(left.initials),
            other_shortened=len(left.shortened),
            other_misspelt=len(left.misspelt),
            other_known_word=1 - min(near_words) if near_words else 0,
            respaced=len(left.respaced),
            form_added=bool(entry.form) and not reading.form,
            form_dropped=bool(reading.form) and not entry.form,
            letters=len(our_letters),
            part=reading.part,
            is_public=theirs.kind in _PUBLIC_KINDS,
            usage_commercial=commercial,
            usage_leading=leading,
            first_word_rarity=rarities[our_words[0]],
        )
        yield Comparison(reading, entry, left, near, _ROW.pack(*ours, *theirs, *pair))


def _kind(words: list[str]) -> int:
    telling = _KIND_OF.keys() & words
    return min(map(_KIND_OF.__getitem__, telling)) if telling else 0


def _side(words: list[str], left: list[str], kind: int, form: str, lexicon: Lexicon) -> Side:
    is_company = 2 if form in _COMPANY_FORMS else int(bool(form))
    if not left:
        return Side(len(words), kind, is_company)
    weights, commercial, leading, trailing = zip(*[lexicon[word] for word in left], strict=True)
    return Side(
        len(words),
        kind,
        is_company,
        left_words=len(left),
        left_weight=sum(weights),
        left_heaviest=max(weights),
        left_share=sum(weights) / sum([lexicon[word].rarity for word in words]),
        left_beyond_filler=sum([lexicon[word].rarity for word in left if word not in CLASSES["filler"]]),
        left_satellite=not CLASSES["satellite"].isdisjoint(left),
        left_charitable=not CLASSES["charitable"].isdisjoint(left),
        left_bearing=not CLASSES["bearing"].isdisjoint(left),
        left_number=not "".join(left).isalpha(),
        left_first_word=words[0] in left,
        is_end_only=words[-len(left) :] == left,
        usage_commercial=sum(commercial) / len(left),
        usage_leading=sum(leading) / len(left),
        usage_trailing=sum(trailing) / len(left),
    )
