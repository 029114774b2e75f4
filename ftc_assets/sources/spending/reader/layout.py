"""Decides which column of a table holds what. The headings propose, and the cells confirm or overrule."""

from collections import defaultdict
from dataclasses import dataclass, field

from ftc_assets.sources.spending.reader.cells import is_written_date
from ftc_assets.sources.spending.reader.headings import (
    ABOUT_SUPPLIER,
    PAYER_OR_PAYEE,
    WEAK,
    Meaning,
    Role,
    is_unnamed,
    listed,
    meaning_of,
    rank_of,
    words_of,
)
from ftc_assets.sources.spending.reader.refusals import DoubtError
from ftc_assets.sources.spending.reader.rival_amounts import choose_amount
from ftc_assets.sources.spending.reader.sections import Section
from ftc_assets.sources.spending.reader.supplier_column import confirm_supplier

TREASURY_HEADINGS = [
    *("Department family", "Entity", "Date", "Expense type", "Expense area", "Supplier", "Transaction number"),
    "Amount",
]
_NAMED_IN_WORDS = (Role.SUPPLIER, Role.ENTITY, Role.EXPENSE_TYPE, Role.EXPENSE_AREA)
_FIGURES = (Role.AMOUNT, Role.OTHER_FIGURE)


@dataclass
class ColumnRoles:
    columns: dict[Role, int]
    amount_heading: str = ""
    notes: list[str] = field(default_factory=list)


def find_layout(section: Section) -> ColumnRoles:
    named = _named_columns(section)
    layout = ColumnRoles({role: _best(section, role, found) for role, found in named.items() if role not in _FIGURES})
    _place_amount(section, layout, named.get(Role.AMOUNT, []))
    _confirm_date(section, layout)
    _confirm_credit_marks(section, layout)
    confirm_supplier(section, layout.columns, layout.notes)
    return layout


def fits(section: Section) -> bool:
    """Whether the cells bear out a header that was not written above them."""
    named = _named_columns(section)
    return (
        any(section.profile(column).numbers > 0.9 for column in named.get(Role.AMOUNT, []))
        and any(section.profile(column).dates > 0.9 for column in named.get(Role.DATE, []))
        and any(section.profile(column).names > 0.7 for column in named.get(Role.SUPPLIER, []))
        and not any(section.profile(column).names > 0.5 for column in named.get(Role.TRANSACTION_NUMBER, []))
    )


def _named_columns(section: Section) -> dict[Role, list[int]]:
    """The columns whose headings claim each role, best first."""
    # Some ledgers put the name for a code beside it, under the same heading with (T) for text.
    claims = sorted(
        (meaning, "(T)" not in text, column)
        for column, text in enumerate(section.headings)
        if (meaning := _meaning_with_cells(section, column))
    )
    named = defaultdict(list)
    for meaning, _, column in claims:
        named[meaning.role].append(column)
    return dict(named)


def _meaning_with_cells(section: Section, column: int) -> Meaning | None:
    """`Organisation` may be the payer, and `Paid` a date."""
    meaning = meaning_of(section.heading(column))
    if meaning == PAYER_OR_PAYEE:
        cells = section.profile(column).cells
        return Meaning(Role.ENTITY, 1) if len(cells) > 2 and len(set(cells)) == 1 else meaning
    is_about_paying = not {"paid", "payment", "cleared"}.isdisjoint(words_of(section.heading(column)).split())
    if is_about_paying and (meaning is None or meaning.role is Role.AMOUNT) and not section.profile(column).money:
        return Meaning(Role.DATE, 1) if any(map(is_written_date, section.profile(column).cells)) else meaning
    return meaning


def _best(section: Section, role: Role, columns: list[int]) -> int:
    """Of two columns with one role, one is often empty, or holds codes where the other holds names."""

    def holds_its_role(column: int) -> bool:
        profile = section.profile(column)
        if role is Role.DATE:
            return profile.dates > 0.3
        if role is Role.SUPPLIER and rank_of(section.heading(column)) >= WEAK > rank_of(section.heading(columns[0])):
            return profile.names > 0.3 and section.profile(columns[0]).filled > 0
        if meaning_of(section.heading(column)) == ABOUT_SUPPLIER and not profile.bodies:
            return not any(section.profile(other).bodies for other in columns)
        return (profile.names if role in _NAMED_IN_WORDS else profile.filled) > 0.3

    return next(filter(holds_its_role, columns), columns[0]) if len(columns) > 1 else columns[0]


def _place_amount(section: Section, layout: ColumnRoles, named: list[int]) -> None:
    usable = [column for column in named if section.profile(column).numbers]
    if not named:
        column = _unnamed_amount(section, layout)
        layout.amount_heading = section.heading(column)
        layout.notes.append(f"No heading names the amount; it was read from column {column + 1}.")
    else:
        column = choose_amount(section, usable) if usable else named[0]
        layout.amount_heading = section.heading(column)
        if shift := _header_shift(section, layout, column):
            if column + shift == layout.columns.get(Role.SUPPLIER) and section.profile(column).names > 0.7:
                layout.columns[Role.SUPPLIER] = column
            else:
                _follow_cells(section, layout, column, shift)
            column += shift
            layout.notes.append("The headings stand over the wrong columns; the cells were followed.")
    layout.columns = {role: other for role, other in layout.columns.items() if other != column}
    layout.columns[Role.AMOUNT] = column


def _unnamed_amount(section: Section, layout: ColumnRoles) -> int:
    unnamed = [column for column in range(section.width) if is_unnamed(section.heading(column))]
    numeric = [column for column in unnamed if section.profile(column).numbers > 0.8]
    after_reference = layout.columns.get(Role.TRANSACTION_NUMBER, -2) + 1
    likely = [column for column in numeric if section.profile(column).money or column == after_reference]
    if not likely and layout.columns.keys() & {Role.EXPENSE_TYPE, Role.TRANSACTION_NUMBER}:
        unknown = [column for column, text in enumerate(section.headings) if not meaning_of(text)]
        likely = [column for column in unknown if section.profile(column).pence > 0.5]
    if len(likely) != 1:
        raise DoubtError(f"has no column that is clearly the amount among {listed(section.headings)}")
    return likely[0]


def _header_shift(section: Section, layout: ColumnRoles, amount: int) -> int:
    """How far from their heading the amounts really are."""
    here = section.profile(amount)
    if here.numbers > 0.5 and here.money:
        return 0
    for shift in (1, -1, 2, -2):
        there, meaning = section.profile(amount + shift), meaning_of(section.heading(amount + shift))
        if there.numbers < 0.8 or (meaning and meaning.role in _FIGURES):
            continue
        if here.numbers <= 0.5 and (there.money or (here.names > 0.5 and shift == 1 and not meaning)):
            return shift
        reference = layout.columns.get(Role.TRANSACTION_NUMBER)
        names_as_references = reference is not None and section.profile(reference).names > 0.5
        references_missing = reference is None or not section.profile(reference).filled
        holds_references = references_missing and shift == 1 and here.serials > 0.9
        if there.pence > 0.3 and (meaning or names_as_references or holds_references):
            return shift
    return 0


def _follow_cells(section: Section, layout: ColumnRoles, amount: int, shift: int) -> None:
    """Move every role from the first column that is seen to be out of place."""
    start = amount
    supplier, day = layout.columns.get(Role.SUPPLIER), layout.columns.get(Role.DATE)
    if supplier is not None and supplier < amount:
        is_displaced = shift > 0 or section.profile(supplier).names < 0.3
        if is_displaced and section.profile(supplier + shift).names > 0.3:
            start = supplier + min(shift, 0)
    if day is not None and section.profile(day).dates < 0.3 < section.profile(day + shift).dates:
        start = 0
    moved = {role: column + shift * (column >= start) for role, column in layout.columns.items()}
    layout.columns = {role: column for role, column in moved.items() if column >= 0}


def _confirm_date(section: Section, layout: ColumnRoles) -> None:
    named = layout.columns.get(Role.DATE)
    if named is not None and section.profile(named).dates:
        return
    taken = {layout.columns[Role.AMOUNT], layout.columns.get(Role.DESCRIPTION)}
    dated = [
        column
        for column in range(section.width)
        if column not in taken
        and section.profile(column).dates > 0.8
        and any(map(is_written_date, section.cells(column)))
    ]
    if len(dated) == 1:
        layout.columns = {role: column for role, column in layout.columns.items() if column != dated[0]}
        layout.columns[Role.DATE] = dated[0]
        layout.notes.append(f"No heading stands over the dates; they were read from column {dated[0] + 1}.")


def _confirm_credit_marks(section: Section, layout: ColumnRoles) -> None:
    """A ledger's `CR` may have a column to itself after the amount, under any heading or none."""
    after = layout.columns[Role.AMOUNT] + 1
    marks = [cell.upper() for cell in section.cells(after)]
    if set(marks) <= {"", "CR", "DR"} and 0 < marks.count("CR") <= len(marks) / 2:
        layout.columns.setdefault(Role.DEBIT_OR_CREDIT, after)
