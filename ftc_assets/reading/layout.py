"""The columns that a reader wants from a file, and how to find them there."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ftc_assets.reading.files import InputFile

MAX_TITLE_ROWS = 40


def fold(name: str) -> str:
    """A column's name without the case, spacing and punctuation that drift between editions."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True)
class Layout:
    required: tuple[str, ...]
    """The first should be the file's key, or as near to one as it has."""
    optional: tuple[str, ...] = ()
    spellings: Mapping[str, str] = field(default_factory=dict)
    """For a column that goes by other names, a pattern for their folded forms. The last in sort order wins."""
    positions: tuple[str, ...] = ()
    """For a file with no header, the name of every column in order."""
    quoted: bool = True
    """False if the publisher's tab-separated file gives quotation marks no meaning."""
    spare_headings: bool = False
    """The header may end with cells that have nothing under them, so a row need only reach the last wanted column."""
    runs_over: Mapping[str, str] = field(default_factory=dict)
    """For a column that surplus cells may follow, a pattern that they begin with. They join it, each on a new line."""
    sheets: str = ""
    """A pattern for the names of the sheets to read together. By default, the first sheet that has the columns."""

    @property
    def columns(self) -> tuple[str, ...]:
        return self.required + self.optional

    def locate(self, header: Sequence[str]) -> dict[str, int]:
        """The position of each wanted column that the header has."""
        positions = {fold(name): position for position, name in reversed(list(enumerate(header)))}
        found = {}
        for column in self.columns:
            if fold(column) in positions:
                found[column] = positions[fold(column)]
            elif pattern := self.spellings.get(column):
                names = [name for name in positions if re.fullmatch(pattern, name)]
                found |= {column: positions[max(names)]} if names else {}
        return found

    def find_header(self, rows: Sequence[Sequence[str]]) -> tuple[int, dict[str, int]]:
        """The index of the row that is most like the header, and the columns that it has."""
        candidates = [(index, self.locate(row)) for index, row in enumerate(rows[:MAX_TITLE_ROWS])]
        return max(candidates, key=lambda candidate: len(candidate[1]), default=(0, {}))

    def gathered(self, cells: list[str], found: Mapping[str, int], width: int) -> list[str]:
        """A row, with any cells that ran over from a column put back in it."""
        for column, pattern in self.runs_over.items():
            if column in found and len(cells) > width:
                start, end = found[column], found[column] + len(cells) - width + 1
                if all(re.match(pattern, cell) for cell in cells[start:end]):
                    return [*cells[:start], "\n".join(cells[start:end]), *cells[end:]]
        return cells

    def missing(self, found: Mapping[str, int]) -> list[str]:
        return [column for column in self.required if column not in found]

    def require(self, file: InputFile, found: Mapping[str, int]) -> None:
        missing = self.missing(found)
        names = ", ".join(f"'{column}'" for column in missing)
        if not found:
            raise file.unreadable(f"is not in the expected format: it has none of the columns {names}")
        if missing:
            raise file.unreadable(f"lacks the required column{'s' * (len(missing) > 1)} {names}")
