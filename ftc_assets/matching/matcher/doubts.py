"""Rules that hold a match back, for the things that the labelled queries show too seldom to be learnt."""

import re
from collections import defaultdict
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ftc_assets.matching.matcher.candidates import Query
from ftc_assets.matching.matcher.features import NameComparison
from ftc_assets.matching.matcher.index import CLOSED, PUBLIC, SITE, Entry
from ftc_assets.matching.matcher.names import normalise, tokens
from ftc_assets.matching.matcher.readings import sequel
from ftc_assets.matching.matcher.shortlist import SAME_POSTCODE
from ftc_assets.matching.matcher.sides import COMPANY_FORMS
from ftc_assets.matching.matcher.vocabulary import CLASSES, FORMS, NUMBERS, SEPARATE, SIBLINGS
from ftc_assets.persons.names import Likeness, likeness

_ANOTHER, _UNSURE = 0.19, 0.5
_MOST_INITIALS = 4
_LATE_PAYMENTS = timedelta(days=2 * 365)
"""Ledgers go on using a name for a while after its body has closed."""
_NEVER_A_DEPARTMENT = CLASSES["offshoot"] - {"TRUST", "FOUNDATION", "VOLUNTARY", "RETIREMENT", "FELLOWSHIP"}
_STYLES = {"COUNCIL": CLASSES["filler"] | {"MET", "UNITARY"}, "UNIVERSITY": frozenset[str]()}
"""The words that may come just before each of these, and leave it the same body."""
_NUMBER = re.compile(r"(?:NO)?0*(\d{1,4})(?:ST|ND|RD|TH)?")


class Doubt(NamedTuple):
    discount: float = 1.0
    """What the model's score is multiplied by. It is a judgement, not a calibrated figure."""
    reason: str | None = None


class Sceptic:
    """Says what speaks against each candidate for one query."""

    def __init__(self, query: Query) -> None:
        self._query = query
        self._text, self._form = normalise(query.name)
        self._words = set(self._text.split())
        self._is_foundation = self._text.endswith(" FOUNDATION") and self._words.isdisjoint(CLASSES["medical"])

    def doubt(self, comparison: NameComparison) -> Doubt:
        entry = comparison.entry
        is_respaced = self._text.replace(" ", "") == entry.text.replace(" ", "")
        if not is_respaced and self._is_satellite(comparison):
            return Doubt(_ANOTHER, "one is probably a separate body that is named after the other")
        if not is_respaced and self._is_sibling(comparison):
            return Doubt(_ANOTHER, "the names have different numbers, or opposite words")
        if self._is_sister_company(comparison):
            return Doubt(_UNSURE, "the name may be that of another company in its group")
        if not is_respaced and self._is_another_of_its_kind(comparison):
            return Doubt(_UNSURE, "the name may be that of another council or university in the same place")
        if entry.standing == SITE and self._form in COMPANY_FORMS:
            return Doubt(_ANOTHER, "this is one site, and the name is a company's")
        if self._had_closed(entry):
            return Doubt(_UNSURE, f"it closed in {entry.closed[:4]}, long before the name was used")
        return Doubt() if comparison.nearness == SAME_POSTCODE else self._doubt_elsewhere(comparison, is_respaced)

    def _doubt_elsewhere(self, comparison: NameComparison, is_respaced: bool) -> Doubt:
        """The doubts that a shared postcode would settle."""
        reading, entry = comparison.reading, comparison.entry
        if entry.standing == SITE and not comparison.is_whole_name and not comparison.nearness:
            return Doubt(_UNSURE, "this is only a site, and many places have such a name")
        if self._is_personal and (not (is_respaced or entry.text == reading.text) or entry.form):
            return Doubt(_UNSURE, "the name may be a private person's")
        if self._is_foundation and "NHS" in entry.text.split():
            return Doubt(_UNSURE, "the name may be a charitable foundation's")
        if _may_be_other_initials(comparison):
            return Doubt(_UNSURE, "so short a name may be another body's initials")
        if reading.form == "FOREIGN" and entry.form != "FOREIGN":
            return Doubt(_UNSURE, "the name has a foreign legal form")
        if entry.postcode.startswith("BT") and comparison.value("other_area") and entry.form not in COMPANY_FORMS:
            return Doubt(_UNSURE, "this body is in Northern Ireland")
        return Doubt()

    @cached_property
    def _is_personal(self) -> bool:
        return likeness(self._query.name) is Likeness.LIKELY

    @cached_property
    def _offshoot_words(self) -> set[str]:
        """What follows a body's full name and makes it another's: Council for Racial Equality, Ltd Benefit Trust."""
        named, rest = sequel(self._query.name)
        words = normalise(rest)[0].split()
        runs_on = named.upper().endswith("COUNCIL") and tokens(rest)[:1] in (["FOR"], ["OF"])
        return set(words) if runs_on else set(CLASSES["offshoot"].intersection(words))

    def _is_satellite(self, comparison: NameComparison) -> bool:
        ours, theirs = self._words, set(comparison.entry.text.split())
        one_is_charitable = ours.isdisjoint(CLASSES["charitable"]) != theirs.isdisjoint(CLASSES["charitable"])
        unshared = {*comparison.alignment.ours, *comparison.omitted}
        return (
            any(ours.isdisjoint(words) != theirs.isdisjoint(words) for words in SEPARATE.values())
            or (one_is_charitable and "NHS" in ours | theirs)
            or bool(unshared and self._offshoot_words and self._offshoot_words <= unshared)
            or (comparison.entry.standing == PUBLIC and not unshared.isdisjoint(_NEVER_A_DEPARTMENT))
        )

    def _is_sibling(self, comparison: NameComparison) -> bool:
        """Whether the names have opposite words, or each a number of its own. North West is not West."""
        left = comparison.alignment
        if left.respaced and not (left.ours or left.theirs or left.misspelt or comparison.omitted):
            return False
        ours, theirs = _marks(self._text), _marks(comparison.entry.text)
        return any(
            bool(ours[family] - theirs[family] and theirs[family] - ours[family])
            or (family == "bearing" and ours[family] != theirs[family])
            for family in ours.keys() & theirs.keys()
        )

    def _is_another_of_its_kind(self, comparison: NameComparison) -> bool:
        """Whether a word is put between the place and the kind: X Town Council, X Metropolitan University."""
        theirs = comparison.entry.text.split()
        return any(
            kind in _STYLES and kind in theirs and word in comparison.alignment.ours and word not in _STYLES[kind]
            for word, kind in pairwise(self._text.split()[1:])
        )

    def _is_sister_company(self, comparison: NameComparison) -> bool:
        """Whether a company's name adds a number or Holdings to another's, or anything to a public body's."""
        if comparison.entry.standing == PUBLIC and self._form in COMPANY_FORMS and not comparison.entry.form:
            ends_with_form = tokens(self._query.name)[-1] in FORMS
            return ends_with_form and not CLASSES["filler"].issuperset(
                [*comparison.alignment.ours, *comparison.omitted]
            )
        added = set(comparison.alignment.ours).intersection(self._text.split()[1:])
        return (
            any(word == "HOLDING" or _NUMBER.fullmatch(word) for word in added)
            and COMPANY_FORMS.issuperset((self._form, comparison.entry.form))
            and not sequel(self._query.name)[1]
        )

    def _had_closed(self, entry: Entry) -> bool:
        paid_on = self._query.paid_on
        if not (paid_on and entry.state == CLOSED and entry.closed):
            return False
        return paid_on - date.fromisoformat(entry.closed) > _LATE_PAYMENTS


def _marks(text: str) -> dict[str, set[str]]:
    """What tells a body from its siblings: the meanings of its words from each family."""
    marks = defaultdict(set)
    for word in text.split():
        if number := _NUMBER.fullmatch(NUMBERS.get(word, word)):
            marks["number"].add(number[1])
        elif word in SIBLINGS:
            family, meaning = SIBLINGS[word]
            marks[family].add(meaning)
    return marks


def _may_be_other_initials(comparison: NameComparison) -> bool:
    """Whether a very short name differs by an S, which is no plural in initials, or is only a company's."""
    reading, entry = comparison.reading, comparison.entry
    if len(reading.text) > _MOST_INITIALS or reading.form:
        return False
    typed, listed = ("".join(tokens(name)).removeprefix("THE") for name in (reading.typed, entry.spelling))
    with_s = f"{entry.text}S"
    differ_by_s = entry.text == reading.text and typed.startswith(with_s) != listed.startswith(with_s)
    return differ_by_s or (entry.form in ("LTD", "PLC") and not comparison.nearness)
