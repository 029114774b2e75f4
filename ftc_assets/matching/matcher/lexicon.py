"""How each word is used in a large body of names. It is counted once, in training, and not from the user's register."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import log
from typing import NamedTuple

from ftc_assets.matching.matcher.names import normalise

_FEWEST_USES = 5
_PRIOR_USES = 2


class Usage(NamedTuple):
    rarity: float
    """From near 0 for the commonest word to 1 for one that was not counted."""
    commercial: float
    """The share of its uses that are in a name with a legal form."""
    leading: float
    """The share that open a name, as brands, surnames and places do."""
    trailing: float
    """The share that end one, as descriptions do."""


_UNKNOWN = Usage(1.0, 0.4, 0.3, 0.3)


class Lexicon(dict[str, Usage]):
    """Works out each word's usage when it is first asked for."""

    def __init__(self, counts: Mapping[str, Sequence[int]]) -> None:
        self._counts = counts
        self._ceiling = log(10 * max((uses for uses, *_ in counts.values()), default=1))

    def uses(self, word: str) -> int:
        """The number of names that have it; 0 if those are very few."""
        return self._counts[word][0] if word in self._counts else 0

    def common_words(self, fewest_uses: int) -> list[str]:
        return [word for word, (uses, *_) in self._counts.items() if uses >= fewest_uses]

    def __missing__(self, word: str) -> Usage:
        if word not in self._counts:
            return _UNKNOWN
        uses, *parts = self._counts[word]
        priors = zip(parts, _UNKNOWN[1:], strict=True)
        shares = [(part + _PRIOR_USES * prior) / (uses + _PRIOR_USES) for part, prior in priors]
        return self.setdefault(word, Usage(1 - log(uses) / self._ceiling, *shares))


def count_words(names: Iterable[str]) -> dict[str, list[int]]:
    """For each common word: the names that have it, and those among them that have a form, open and end with it."""
    tallies: list[Counter[str]] = [Counter() for _ in Usage._fields]
    uses, commercial, leading, trailing = tallies
    for text, form in map(normalise, names):
        words = text.split()
        uses.update(set(words))
        commercial.update(set(words) if form else ())
        leading.update(words[:1])
        trailing.update(words[-1:])
    return {word: [tally[word] for tally in tallies] for word in sorted(uses) if uses[word] >= _FEWEST_USES}
