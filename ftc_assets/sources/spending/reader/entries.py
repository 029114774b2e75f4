"""A table's rows by role, before it is known which of them are payments."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from ftc_assets.sources.spending.reader.headings import Role, meaning_of
from ftc_assets.sources.spending.reader.sections import Section

_PURPOSE = (Role.EXPENSE_TYPE, Role.EXPENSE_AREA, Role.DESCRIPTION)


@dataclass(frozen=True)
class Entries:
    """Each list has an item for each of the section's rows."""

    section: Section
    columns: dict[Role, int]
    cells: dict[Role, list[str]]
    amounts: list[Decimal | None]
    dated: list[bool]

    @cached_property
    def details(self) -> list[list[str]]:
        """The columns that may say what was bought."""
        others = {column for role, column in self.columns.items() if role not in _PURPOSE}
        return [
            self.section.cells(column)
            for column, meaning in enumerate(map(meaning_of, self.section.headings))
            if column not in others and (meaning.role in _PURPOSE if meaning else self.section.headings[column])
        ]
