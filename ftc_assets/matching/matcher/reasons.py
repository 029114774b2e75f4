"""The evidence for and against a candidate, in words."""

from collections.abc import Iterator

from ftc_assets.matching.matcher.features import NameComparison
from ftc_assets.matching.matcher.index import CLOSED
from ftc_assets.matching.matcher.readings import Extent

_NEARNESS = {1: "same postcode area", 2: "same postcode district", 3: "same postcode"}


def explain(comparison: NameComparison, rival: NameComparison | None, doubt: str | None, has_postcode: bool) -> str:
    clauses = [*_name_evidence(comparison), *_other_evidence(comparison, has_postcode)]
    if rival:
        is_namesake = rival.entry.text == comparison.entry.text
        verb = "shares the name" if is_namesake else "also fits"
        clauses.append(f"{rival.entry.body_name} ({rival.entry.body_id}) {verb}")
    sentence = "; ".join([*clauses, doubt] if doubt else clauses)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _name_evidence(comparison: NameComparison) -> Iterator[str]:
    reading, entry, left = comparison.reading, comparison.entry, comparison.alignment
    if reading.part is not Extent.WHOLE:
        yield f'read as "{reading.typed}"'
    if reading.typed.upper() == entry.spelling.upper():
        likeness = "same name"
    elif left.ours or left.theirs:
        likeness = "similar name"
    else:
        likeness = "same words" if sorted(reading.text) == sorted(entry.text) else "nearly the same words"
    is_another_name = entry.spelling.upper() != entry.body_name.upper()
    yield f'{likeness} (it is or was also called "{entry.spelling}")' if is_another_name else likeness
    yield from (f"{word} taken as initials" for word in left.initials)
    yield from (f"{ours} taken for {theirs}" for ours, theirs in left.shortened + left.misspelt)
    if left.ours:
        yield f"the register's name lacks {_as_typed(left.ours, reading.typed)}"
    if left.theirs:
        yield f"the register's name adds {_as_typed(left.theirs, entry.spelling)}"


def _other_evidence(comparison: NameComparison, has_postcode: bool) -> Iterator[str]:
    ours, theirs = comparison.reading.form, comparison.entry.form
    if ours and theirs and ours != theirs:
        yield f"the legal forms differ ({ours} and {theirs})"
    if comparison.nearness:
        yield _NEARNESS[comparison.nearness]
    elif has_postcode and comparison.entry.postcode:
        yield "the postcodes differ"
    if comparison.entry.state == CLOSED:
        yield "the body has closed"


def _as_typed(words: list[str], name: str) -> str:
    """The words with their plural endings back."""
    typed = name.upper().replace("'", "")
    return " ".join(f"{word}S" if f"{word}S" in typed else word for word in words)
