"""What the model is told about each of two names, and about its words that the other lacks."""

from typing import NamedTuple

from ftc_assets.matching.matcher.lexicon import Lexicon
from ftc_assets.matching.matcher.vocabulary import CLASSES, KINDS

COMPANY_FORMS = frozenset({"LTD", "PLC", "LLP", "LP", "FOREIGN"})

_KIND_OF = {word: rank for rank, words in enumerate(KINDS.values(), 1) for word in words}
PUBLIC_KINDS = {_KIND_OF[word] for word in ("COMMISSIONING", "NHS", "COUNCIL")}


class Side(NamedTuple):
    words: int
    kind: int
    is_company: int
    left_words: int = 0
    left_weight: float = 0
    left_heaviest: float = 0
    left_share: float = 0
    left_surprise: float = 0
    left_beyond_filler: float = 0
    left_satellite: bool = False
    left_charitable: bool = False
    left_bearing: bool = False
    left_number: bool = False
    left_first_word: bool = False
    is_end_only: bool = True
    usage_place: float = -1
    usage_commercial: float = -1
    usage_leading: float = -1
    usage_trailing: float = -1
    usage_bracketed: float = -1


def kind_of(words: list[str]) -> int:
    """The rank of the kind of body that the words announce, or 0."""
    telling = _KIND_OF.keys() & words
    return min(map(_KIND_OF.__getitem__, telling)) if telling else 0


def side(words: list[str], left: list[str], kind: int, form: str, lexicon: Lexicon) -> Side:
    is_company = 2 if form in COMPANY_FORMS else int(bool(form))
    if not left:
        return Side(len(words), kind, is_company)
    weights, places, commercial, leading, trailing, bracketed = zip(*[lexicon[word] for word in left], strict=True)
    return Side(
        len(words),
        kind,
        is_company,
        left_words=len(left),
        left_weight=sum(weights),
        left_heaviest=max(weights),
        left_share=sum(weights) / sum([lexicon[word].rarity for word in words]),
        left_surprise=lexicon.surprise(left, words),
        left_beyond_filler=sum([lexicon[word].rarity for word in left if word not in CLASSES["filler"]]),
        left_satellite=not CLASSES["satellite"].isdisjoint(left),
        left_charitable=not CLASSES["charitable"].isdisjoint(left),
        left_bearing=not CLASSES["bearing"].isdisjoint(left),
        left_number=not "".join(left).isalpha(),
        left_first_word=words[0] in left,
        is_end_only=words[-len(left) :] == left,
        usage_place=max(places),
        usage_commercial=sum(commercial) / len(left),
        usage_leading=sum(leading) / len(left),
        usage_trailing=sum(trailing) / len(left),
        usage_bracketed=max(bracketed),
    )
