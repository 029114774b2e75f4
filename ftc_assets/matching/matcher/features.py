"""What the model is told about a reading of a name and one candidate.

Nothing here depends on a record's id or source, or on how complete it is, so one model serves any list.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from struct import Struct
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Prefix

from ftc_assets.matching.matcher.alignment import Alignment, align
from ftc_assets.matching.matcher.index import CLOSED, PUBLIC, Entry
from ftc_assets.matching.matcher.lexicon import Lexicon
from ftc_assets.matching.matcher.names import normalise, tokens
from ftc_assets.matching.matcher.readings import Extent, Reading, opening, without_asides
from ftc_assets.matching.matcher.shortlist import area_of
from ftc_assets.matching.matcher.sides import PUBLIC_KINDS, Side, kind_of, side
from ftc_assets.matching.matcher.vocabulary import CLASSES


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
    same_named_place: int
    """Whether the words that only the entry has name the place of the query's postcode (1), or another (-1)."""
    same_article: bool
    shared_letters: float
    shared_sorted_letters: float
    shared_typing: float
    shared_weight: float
    shared_surprise: float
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
    other_area: bool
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
    usage_place: float
    first_word_rarity: float
    first_word_letters: int
    is_social_enterprise: bool
    is_plc: bool
    is_added_after_and: bool
    """The entry goes on with AND, as a merged body's name does."""
    same_order: bool
    shared_words: int
    left_outside_brackets: float
    left_omitted: float
    left_omitted_satellite: bool
    other_closed: bool
    other_holders: int
    """Other bodies, of those found, whose names have all the shared words."""
    holders_of_query: int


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
class NameComparison:
    reading: Reading
    entry: Entry
    alignment: Alignment
    omitted: list[str]
    """The words of the query that neither this reading nor the entry has."""
    nearness: int
    features: bytes
    """The values of `FEATURES`, packed as doubles."""

    def value(self, feature: str) -> float:
        value: float = _ROW.unpack(self.features)[list(FEATURES).index(feature)]
        return value

    @property
    def is_whole_name(self) -> bool:
        """Whether the query is just the entry's name, perhaps with its initials: University College London (UCL)."""
        is_within = f" {self.entry.text} " in f" {self.reading.text} "
        return is_within and not self.alignment.ours and self.reading.part is Extent.WHOLE


def compare(
    reading: Reading, postcode: str, shortlist: Iterable[tuple[Entry, int]], found: Sequence[Entry], lexicon: Lexicon
) -> Iterator[NameComparison]:
    """A comparison with each entry of the short list, which comes with the nearness of its body."""
    our_words, our_tokens, typed = reading.text.split(), tokens(reading.typed), reading.typed.upper()
    our_letters, our_kind = "".join(our_words), kind_of(our_words)
    weights, places, commercial, leading, _, _ = zip(*[lexicon[word] for word in our_words], strict=True)
    rarities = dict(zip(our_words, weights, strict=True))
    surprise = lexicon.surprise(rarities, our_words)
    held = [(entry.body_id, rarities.keys() & entry.text.split()) for entry in found]
    holders_of_query = len({body for body, words in held if len(words) == len(rarities)})
    for entry, near in shortlist:
        their_words, their_tokens, spelling = entry.text.split(), tokens(entry.spelling), entry.spelling.upper()
        their_letters = "".join(their_words)
        left = align(our_words, their_words)
        ours = side(our_words, left.ours, our_kind, reading.form, lexicon)
        theirs = side(their_words, left.theirs, kind_of(their_words), entry.form, lexicon)
        shared = [rarity for word, rarity in rarities.items() if word not in left.ours] or [0]
        shared_weight, left_in_all = sum(shared), ours.left_weight + theirs.left_weight
        same_letters = our_letters == their_letters
        unshared_tokens = set(our_tokens).symmetric_difference(their_tokens)
        near_words = [max(lexicon[a].rarity, lexicon[b].rarity) for a, b in left.misspelt + left.shortened]
        in_common = [word for word in rarities if word in their_words]
        holders = {body for body, words in held if words.issuperset(in_common)} - {entry.body_id}
        omitted = [word for word in reading.omitted if word not in their_words]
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
            same_named_place=lexicon.locates(left.theirs, area_of(postcode)) if postcode else 0,
            same_article=("THE" in our_tokens) == ("THE" in their_tokens),
            shared_letters=fuzz.ratio(our_letters, their_letters),
            shared_sorted_letters=fuzz.token_sort_ratio(reading.text, entry.text),
            shared_typing=fuzz.ratio(typed, spelling),
            shared_weight=shared_weight,
            shared_surprise=round(surprise - ours.left_surprise, 6),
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
            other_area=bool(postcode and entry.postcode and not near),
            other_initials=len(left.initials),
            other_shortened=len(left.shortened),
            other_misspelt=len(left.misspelt),
            other_known_word=1 - min(near_words) if near_words else 0,
            respaced=len(left.respaced),
            form_added=bool(entry.form) and not reading.form,
            form_dropped=bool(reading.form) and not entry.form,
            letters=len(our_letters),
            part=reading.part,
            is_public=theirs.kind in PUBLIC_KINDS,
            usage_commercial=sum(commercial) / len(our_words),
            usage_leading=sum(leading) / len(our_words),
            usage_place=max(places),
            first_word_rarity=weights[0],
            first_word_letters=len(our_words[0]),
            is_social_enterprise=entry.form == "CIC",
            is_plc="PLC" in (reading.form, entry.form),
            is_added_after_and=any(f"AND {word}" in spelling or f"& {word}" in spelling for word in left.theirs),
            same_order=in_common == sorted(in_common, key=their_words.index),
            shared_words=len(in_common),
            left_outside_brackets=sum([lexicon[word].rarity for word in _outside_brackets(entry, left.theirs)]),
            left_omitted=sum([lexicon[word].rarity for word in omitted]),
            left_omitted_satellite=not CLASSES["satellite"].isdisjoint(omitted),
            other_closed=entry.state == CLOSED and entry.standing != PUBLIC,
            other_holders=len(holders),
            holders_of_query=holders_of_query,
        )
        yield NameComparison(reading, entry, left, omitted, near, _ROW.pack(*ours, *theirs, *pair))


def _outside_brackets(entry: Entry, left: list[str]) -> list[str]:
    if not left or "(" not in entry.spelling:
        return left
    plain = normalise(without_asides(entry.spelling))[0].split()
    return [word for word in left if word in plain]
