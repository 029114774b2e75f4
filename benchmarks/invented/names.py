"""Names and prose whose words are as unevenly used as real ones: a few are everywhere, and most occur once.

Indexing and matching take their time from that. `python -m benchmarks.invented.names` prints what to compare.
"""

import random
from collections import Counter
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.invented.dice import Dice, joined, where

COMPANIES_TO_A_CHARITY = 10
"""Charity `n`, if `n` is a multiple of four, is also company `10 * n`."""

_OF_COMPANIES = """
    SERVICES MANAGEMENT UK THE AND COMPANY SOLUTIONS S PROPERTY CONSULTING GROUP PROPERTIES HOLDINGS CONSULTANCY J A CO
    M P CONSTRUCTION INVESTMENTS DEVELOPMENTS ENGINEERING L DESIGN R G LONDON K ELECTRICAL INTERNATIONAL C HOUSE MEDIA
    ASSOCIATES FINANCIAL BUSINESS TRANSPORT TRADING OF B CONSULTANTS CAPITAL CARE DEVELOPMENT HOMES D BUILDING STREET
    HOME GLOBAL COMMUNITY CENTRE SOUTH ROAD ESTATES MARKETING PARTNERSHIP PARK CLUB ENTERPRISES PARTNERS CONTRACTORS
    SYSTEMS PRODUCTIONS TRAINING NEW SECURITY COURT TECHNOLOGY WEST NORTH EAST HEALTH ENERGY MEDICAL FARM FOOD DIGITAL
"""
_OF_CHARITIES = """
    THE OF TRUST AND SCHOOL ASSOCIATION CHURCH COMMUNITY FRIENDS FUND HALL FOUNDATION ST CHARITY CHARITABLE CENTRE
    VILLAGE FOR SOCIETY CLUB PARISH IN COUNCIL MEMORIAL GROUP PAROCHIAL DISTRICT UK PRIMARY ECCLESIASTICAL PARENT
    CHRISTIAN YOUTH EDUCATIONAL INTERNATIONAL BENEVOLENT PLAYGROUP PROJECT JOHN TEACHER EDUCATION CONGREGATION MARY
    RECREATION WEST WELFARE LONDON NORTH CHILDREN EAST PARENTS HOUSE SOUTH PARK UNITED SUPPORT ROYAL GROUND MINISTRIES
    DEVELOPMENT ARTS INSTITUTE FAMILY CARE BAPTIST LODGE MUSIC HOSPITAL FIELD GREEN SPORTS THEATRE RELIEF MUSEUM
"""
_RANKS = np.log([1, 2, 11, 101, 1001, 10_001, 100_001, 1_000_001, 20_000_000])
# The share of all words that have a rank under each of those.
_COMPANY_SHARES = (0, 0.02, 0.12, 0.37, 0.66, 0.85, 0.94, 0.98, 1)
_CHARITY_SHARES = (0, 0.04, 0.22, 0.52, 0.76, 0.92, 0.98, 0.996, 1)
_PROSE_SHARES = (0, 0.06, 0.3, 0.62, 0.92, 0.995, 1, 1, 1)
# The share of names that have at least 2, 3, 4... words, apart from a legal form.
_COMPANY_LENGTHS = (0.86, 0.48, 0.2, 0.07, 0.02)
_CHARITY_LENGTHS = (0.987, 0.9, 0.65, 0.41, 0.24, 0.14, 0.08, 0.05, 0.035, 0.025, 0.02, 0.01)


def is_also_a_company(charities: np.ndarray) -> np.ndarray:
    return charities % 4 == 0


def charity_names(rows: np.ndarray, seed: int) -> pa.Array:
    return _names(Dice(rows, "charity names", seed), _OF_CHARITIES, _CHARITY_SHARES, _CHARITY_LENGTHS)


def trading_names(dice: Dice) -> pa.Array:
    """Names like companies', which are on no register except by chance."""
    names = _names(dice, _OF_COMPANIES, _COMPANY_SHARES, _COMPANY_LENGTHS)
    return joined(names, dice.pick({" LIMITED": 52, " LTD": 44, " LTD.": 1, " LLP": 1, None: 2}))


@lru_cache(maxsize=1)
def company_names(count: int, seed: int) -> pa.Array:
    """As on the real register, a name that is taken is not given again. A longer list begins with a shorter one."""
    rows = np.arange(count)
    names, dice = trading_names(Dice(rows, "company names", seed)), Dice(rows, "taken names", seed)
    charitable = is_also_a_charity(rows)
    theirs = joined(charity_names(rows[charitable] // COMPANIES_TO_A_CHARITY, seed), " LIMITED")
    names = pc.replace_with_mask(names, pa.array(charitable), theirs)
    numbers = names.dictionary_encode().indices.to_numpy()
    taken = np.diff(np.maximum.accumulate(numbers), prepend=-1) == 0
    others = joined(_words(dice.uniform()[taken] / 20 + 0.95, _OF_COMPANIES, _COMPANY_SHARES), " ", names.filter(taken))
    return pc.replace_with_mask(names, pa.array(taken), others)


def is_also_a_charity(companies: np.ndarray) -> np.ndarray:
    return (companies % COMPANIES_TO_A_CHARITY == 0) & is_also_a_company(companies // COMPANIES_TO_A_CHARITY)


def as_typed(names: pa.Array, dice: Dice) -> pa.Array:
    """As clerks write them: most as registered, but for case; some with another legal form, cut short or misspelt."""
    names = where(dice.chance(0.3), pc.replace_substring(names, " LIMITED", " LTD"), names)
    names = where(dice.chance(0.1), pc.replace_substring_regex(names, " (LIMITED|LTD)$", ""), names)
    names = where(dice.chance(0.05), pc.utf8_slice_codeunits(names, 0, 24), names)
    names = where(dice.chance(0.03), pc.utf8_replace_slice(names, 4, 5, ""), names)
    return where(dice.chance(0.7), pc.ascii_title(names), names)


def proper_nouns(dice: Dice, count: int) -> pa.Array:
    """From a stock of so many, for the names of streets, places and people."""
    return _word_of_rank(200 + dice.below(count, skew=2), _OF_CHARITIES)


def prose(dice: Dice, most_words: int) -> pa.Array:
    length = dice.below(most_words)
    words = (where(length >= at, _words(dice.uniform(), _OF_CHARITIES, _PROSE_SHARES)) for at in range(most_words))
    return pc.ascii_capitalize(joined(*words, by=" "))


def _names(dice: Dice, commonest: str, shares: tuple[float, ...], lengths: tuple[float, ...]) -> pa.Array:
    """One word of each name, its first, is from the rarer half; the fewer words follow, the rarer it is."""
    length = np.searchsorted(-np.array(lengths), -dice.uniform())
    least = np.choose(np.minimum(length, 2), [0.92, 0.6, 0.35])
    words = [_words(least + (1 - least) * dice.uniform(), commonest, shares)]
    for position in range(len(lengths)):
        has_it = length > position
        some = _words(dice.uniform()[has_it] ** 1.3, commonest, shares)
        words.append(some.take(pa.array(np.cumsum(has_it) - 1, mask=~has_it)))
    return joined(*words, by=" ")


def _words(quantiles: np.ndarray, commonest: str, shares: tuple[float, ...]) -> pa.Array:
    return _word_of_rank(np.exp(np.interp(quantiles, shares, _RANKS)).astype(np.int64) - 1, commonest)


def _word_of_rank(ranks: np.ndarray, commonest: str) -> pa.Array:
    """Past the real words, one is coined from the start of one and the end of another."""
    words, starts, ends = _vocabulary(commonest)
    is_coined = ranks >= len(words)
    dice = Dice(ranks[is_coined], "coined words", 0)
    coined = joined(starts.take(dice.below(len(starts))), ends.take(dice.below(len(ends))))
    return pc.replace_with_mask(words.take(np.where(is_coined, 0, ranks)), pa.array(is_coined), coined)


@cache
def _vocabulary(commonest: str) -> tuple[pa.Array, pa.Array, pa.Array]:
    lists = (files("ftc_assets.persons") / name for name in ("of_bodies.txt", "ordinary.txt"))
    lines = (line for each in lists for line in each.read_text("utf-8").splitlines() if not line.startswith("#"))
    known = sorted({word for line in lines for word in line.split() if word.isalpha() and word.isascii()})
    chance = random.Random(0)
    known.sort(key=lambda word: len(word) + chance.gauss(0, 9))
    starts = sorted({word[:length] for word in known for length in (2, 3, 4)})
    ends = sorted({word[-length:] for word in known for length in (2, 3, 4)})
    return pa.array(dict.fromkeys([*commonest.split(), *known])), pa.array(starts), pa.array(ends)


def describe(names: list[str]) -> str:
    words = Counter(word for name in names for word in name.split() if word.rstrip(".") not in ("LTD", "LIMITED"))
    counts = np.array([count for _, count in words.most_common()])
    shares = ", ".join(f"{counts[:top].sum() / counts.sum():.0%}" for top in (10, 100, 1000, 10_000))
    return (
        f"{len(names):,} names, {len(set(names)):,} distinct, of {np.mean(list(map(len, names))):.1f} characters; "
        f"{len(words):,} words, {np.sum(counts == 1):,} used once; the top 10, 100, 1,000 and 10,000 make {shares}"
    )


if __name__ == "__main__":
    print("Companies:", describe(company_names(174_000, 0).to_pylist()))
    print("Charities:", describe(charity_names(np.arange(163_000), 0).to_pylist()))
