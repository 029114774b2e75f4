"""Counts the parts of a `Lexicon` in a register."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median
from typing import Any

from ftc_assets.matching.matcher.names import normalise
from ftc_assets.matching.matcher.shortlist import area_of

_FEWEST_USES = 5
_FEWEST_PAIRINGS = 10
_FEWEST_POSTCODES = 4
"""Fewer would learn which bodies have a postcode in this register, and not which words are places."""
_LEAST_PLACE, _LEAST_SHARE_OF_AREA = 0.15, 0.1
_BRACKETED = re.compile(r"\(([^)]*)")


def count_lexicon(names: Sequence[str], postcodes: Sequence[str | None]) -> dict[str, Any]:
    texts, forms = zip(*map(normalise, names), strict=True)
    return {"words": _words(names, texts, forms), "phrases": _phrases(texts), "places": _places(texts, postcodes)}


def _words(names: Iterable[str], texts: Iterable[str], forms: Iterable[str]) -> dict[str, list[int]]:
    """For each common word: the names that have it, and those that have a form, open, end and bracket it."""
    tallies = uses, commercial, leading, trailing, bracketed = [Counter[str]() for _ in range(5)]
    for name, text, form in zip(names, texts, forms, strict=True):
        words = text.split()
        uses.update(set(words))
        commercial.update(set(words) if form else ())
        leading.update(words[:1])
        trailing.update(words[-1:])
        if "(" in name:
            bracketed.update(set(normalise(" ".join(_BRACKETED.findall(name)))[0].split()))
    return {word: [tally[word] for tally in tallies] for word in sorted(uses) if uses[word] >= _FEWEST_USES}


def _phrases(texts: Iterable[str]) -> dict[str, dict[str, int]]:
    """For each word, those that often follow it, and in how many names."""
    phrases: dict[str, dict[str, int]] = defaultdict(dict)
    pairs = Counter(pair for text in texts for pair in set(pairwise(text.split())))
    for (before, word), count in sorted(pairs.items()):
        if count >= _FEWEST_PAIRINGS:
            phrases[before][word] = count
    return dict(phrases)


def _places(texts: Iterable[str], postcodes: Sequence[str | None]) -> dict[str, tuple[float, str]]:
    """For each word whose bodies lie close together: its `Usage.place`, and its postcode areas."""
    addresses: dict[str, set[str]] = defaultdict(set)
    for text, postcode in zip(texts, postcodes, strict=True):
        for word in text.split():
            addresses[word].update([postcode] if postcode else ())
    sizes = Counter(map(area_of, filter(None, set(postcodes))))
    # One area may have far more than its share of a register's postcodes, and common words would seem to lie there.
    typical = median(sizes.values()) if sizes else 0
    worth = {area: min(1, 2 * typical / size) for area, size in sizes.items()}
    places = {}
    for word, found in sorted(addresses.items()):
        if len(found) < _FEWEST_POSTCODES:
            continue
        counts = Counter(map(area_of, found))
        areas = {area: count * worth[area] for area, count in counts.items()}
        total, alone = sum(areas.values()), sum(count * worth[area] ** 2 for area, count in counts.items())
        place = (sum(weight**2 for weight in areas.values()) - alone) / (total**2 - alone + 2)
        if place >= _LEAST_PLACE:
            main = sorted(area for area, weight in areas.items() if weight > _LEAST_SHARE_OF_AREA * total)
            places[word] = round(place, 2), " ".join(main)
    return places
