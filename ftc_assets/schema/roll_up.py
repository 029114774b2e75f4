"""How a table of totals is declared, which a collection keeps beside each publisher's records."""

from dataclasses import dataclass
from functools import cached_property

from ftc_assets.schema.table import Table


@dataclass(frozen=True, eq=False, kw_only=True)
class RollUp(Table):
    """Totals that are worked out for one publisher at a time, so `sums` must group by `publisher`."""

    of: Table
    """The collection's table of records, or one that a query derives from it alone."""
    sums: str
    """SQL for its rows."""
    internal: bool = True
    split_by: str | None = "publisher"

    @cached_property
    def derived(self) -> Table:
        """What stands in for it in a store that was built before it was declared."""
        return Table(self.name, self.description, self.columns, internal=True, query=self.sums, reads=(self.of,))

    @cached_property
    def definition(self) -> str:
        return self.derived.definition
