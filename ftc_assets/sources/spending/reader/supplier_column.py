"""Finds the suppliers' names where the headings do not lead to them."""

from ftc_assets.sources.spending.reader.headings import (
    SUPPLIER_CODE,
    Role,
    is_unnamed,
    listed,
    meaning_of,
    rank_of,
    words_of,
)
from ftc_assets.sources.spending.reader.refusals import DoubtError
from ftc_assets.sources.spending.reader.sections import Section

_DITTOS = frozenset(('"', "''", '""', "”", "〃", "ditto", "Ditto", "DITTO", "as above", "As above", "AS ABOVE"))


def without_dittos(names: list[str]) -> list[str]:
    above = ""
    return [above if name in _DITTOS else (above := name) for name in names]


def confirm_supplier(section: Section, columns: dict[Role, int], notes: list[str]) -> None:
    named, reference = columns.get(Role.SUPPLIER), columns.get(Role.TRANSACTION_NUMBER)
    if named is None:
        found = _in_place_of_supplier(section, columns)
    elif not section.profile(named).filled:
        return
    elif not section.profile(named).names and reference is not None and section.profile(reference).names > 0.7:
        columns |= {Role.SUPPLIER: reference, Role.TRANSACTION_NUMBER: named}
        notes.append("The supplier and transaction number stand under each other's headings.")
        return
    else:
        found = _names_for_codes(section, named, notes)
    if found != named:
        for role in [role for role, column in columns.items() if column == found]:
            del columns[role]
        columns[Role.SUPPLIER] = found
        notes.append(f"No heading names the supplier; it was read from column {found + 1}.")


def _in_place_of_supplier(section: Section, columns: dict[Role, int]) -> int:
    """The one column of names with no heading, or the one where the Treasury's order of columns has the supplier."""
    reference = columns.get(Role.TRANSACTION_NUMBER, -2)
    worded = [column for column in range(section.width) if section.profile(column).names > 0.7]
    unnamed = [column for column in worded if is_unnamed(section.heading(column))]
    follows_area = columns.get(Role.EXPENSE_AREA) == reference - 2 and reference - 1 not in columns.values()
    if reference - 1 in (worded if follows_area else unnamed):
        return reference - 1
    if len(unnamed) != 1:
        raise _unclear(section)
    return unnamed[0]


def _names_for_codes(section: Section, named: int, notes: list[str]) -> int:
    """The column that spells out the suppliers, if the named one holds only their codes."""
    profile = section.profile(named)
    if profile.single_words < 0.8:
        return named
    holds_codes = profile.codes > 0.5 or not profile.names or rank_of(section.heading(named)) == SUPPLIER_CODE.rank
    if holds_codes and is_unnamed(section.heading(named + 1)) and section.profile(named + 1).names > 0.7:
        return named + 1
    paired = [column for column in range(section.width) if column != named and _go_together(section, named, column)]
    unknown = [column for column in paired if holds_codes and not meaning_of(section.heading(column))]
    of_bodies = [
        column
        for column in paired
        if section.profile(column).bodies > 0.2
        and (
            column in unknown
            or words_of(section.heading(column)) == "name"
            or (holds_codes and column == named + 1 and _could_spell_out(section.heading(column)))
        )
    ]
    likely = of_bodies or [column for column in unknown if column == named + 1] or unknown
    if len(likely) > 1:
        raise _unclear(section)
    if not likely and profile.codes > 0.5:
        notes.append("The file gives its suppliers' codes and not their names.")
    return likely[0] if likely else named


def _go_together(section: Section, codes: int, column: int) -> bool:
    """Whether the column has words, and much the same ones whenever the code is the same, and others when it is not."""
    pairs = set(zip(section.profile(codes).cells, section.profile(column).cells, strict=True))
    fewest = min(len(set(side)) for side in zip(*pairs, strict=True))
    return section.profile(column).names > 0.7 and fewest > 0.7 * len(pairs)


def _could_spell_out(heading: str) -> bool:
    return words_of(heading).endswith(("name", "description"))


def _unclear(section: Section) -> DoubtError:
    return DoubtError(f"has no column that is clearly the supplier among {listed(section.headings)}")
