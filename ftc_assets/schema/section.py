"""What a subject adds to a body's page, to `ftc show` and to the API's answer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from ftc_assets.schema.table import Table

Topic = Literal["warnings", "finances", "money", "group", "other"]
"""The parts of a body's page, in their order."""


class Ask(Protocol):
    """Gives the rows of SQL in which `$ids` stands for the body's ids, and any other `$name` for the texts given."""

    def __call__(self, query: str, **lists: tuple[str, ...]) -> list[dict[str, Any]]: ...


@dataclass(frozen=True, kw_only=True)
class PageSection:
    """A list of rows about one body. It is left out where there are none."""

    name: str
    """Its key in JSON."""
    title: str
    reads: tuple[Table, ...]
    query: str
    """SQL in which `$ids` stands for all the body's ids, as in `WHERE org_id IN $ids`. Its columns are the headings.

    The page shows a lone row as a list of facts, and so too rows of `heading` and one other column.
    """
    only_if: str = ""
    """A quick query, with `$ids`, that has a row wherever `query` has. It spares a slow one.

    In `query`, `$found` stands for the list of the texts in its first column.
    """
    note: str = ""
    """What a reader needs to know of the rows, such as their source."""
    topic: Topic = "other"
    template: str = "section.html"
    """Draws `section` and `rows` on the page. A subject's own is in its `templates` folder."""
    as_text: Callable[[Sequence[Mapping[str, Any]]], Iterable[str]] | None = None
    """Gives the lines that `ftc show` prints for the rows, in place of a table."""

    def rows(self, ask: Ask) -> list[dict[str, Any]]:
        if not self.only_if:
            return ask(self.query)
        found = tuple(str(next(iter(row.values()))) for row in ask(self.only_if))
        return ask(self.query, found=found) if found else []
