"""How words are used in a large body of names. Training counts that once; the user's register plays no part."""

from collections.abc import Iterable, Mapping, Sequence
from math import log
from typing import NamedTuple

_PRIOR_USES = 2


class Usage(NamedTuple):
    rarity: float
    """From near 0 for the commonest word to 1 for one that was not counted."""
    place: float
    """The chance that two bodies with the word lie in one postcode area; 0 if that is small or unknown."""
    commercial: float
    """The share of its uses that are in a name with a legal form."""
    leading: float
    """The share that open a name, as brands, surnames and places do."""
    trailing: float
    """The share that end one, as descriptions do."""
    bracketed: float
    """The share that are in brackets, as the words that tell namesakes apart are."""


_UNKNOWN = Usage(1.0, 0.0, 0.4, 0.3, 0.3, 0.02)


class Lexicon(dict[str, Usage]):
    """Works out each word's usage when it is first asked for."""

    def __init__(
        self,
        words: Mapping[str, Sequence[int]],
        phrases: Mapping[str, Mapping[str, int]],
        places: Mapping[str, tuple[float, str]],
    ) -> None:
        """The parts are those that `training.counting` describes."""
        self._counts, self._phrases, self._places = words, phrases, places
        self._ceiling = log(10 * max((uses for uses, *_ in words.values()), default=1))

    def uses(self, word: str) -> int:
        """The number of names that have it; 0 if those are very few."""
        return self._counts[word][0] if word in self._counts else 0

    def common_words(self, fewest_uses: int) -> list[str]:
        return [word for word, (uses, *_) in self._counts.items() if uses >= fewest_uses]

    def surprise(self, chosen: Iterable[str], words: Sequence[str]) -> float:
        """The summed rarity of some words of a name, each given the one before. HALL says little after VILLAGE."""
        total = 0.0
        for word in chosen:
            before = words[at - 1] if (at := words.index(word)) else ""
            together = self._phrases[before].get(word) if before in self._phrases else None
            rarity = self[word].rarity
            total += min(rarity, log(self._counts[before][0] / together) / self._ceiling) if together else rarity
        return total

    def locates(self, words: Iterable[str], area: str) -> int:
        """1 if one of the words is a place in this postcode area, -1 if they name only places elsewhere, or else 0."""
        found = [area in self._places[word][1].split() for word in words if word in self._places]
        return 0 if not found else 1 if any(found) else -1

    def __missing__(self, word: str) -> Usage:
        if word not in self._counts:
            return _UNKNOWN
        uses, *parts = self._counts[word]
        priors = zip(parts, _UNKNOWN[2:], strict=True)
        shares = [(part + _PRIOR_USES * prior) / (uses + _PRIOR_USES) for part, prior in priors]
        place = self._places[word][0] if word in self._places else 0
        return self.setdefault(word, Usage(1 - log(uses) / self._ceiling, place, *shares))
