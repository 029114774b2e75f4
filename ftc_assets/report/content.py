"""What the report is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from markupsafe import Markup

Row = dict[str, Any]

PAGE = "report.html"
NOT_MATCHED = "Not matched"
HOW_TO_MATCH = (
    "No supplier has been matched to a body. Run `ftc run registers` to fetch the registers, and then "
    "`ftc run spending --offline`."
)


@dataclass(frozen=True)
class Figure:
    name: str
    """Names its CSV file."""
    title: str
    table: pa.Table
    chart: Markup | None = None
    note: str = ""
    """What it counts, and what it leaves out."""
    absent: str = ""
    """Shown in its place when its data has not been fetched."""
    shown: Sequence[str] = ()
    """The columns to show on the page, if not all."""
    wide: bool = False
    """The table itself is the figure."""

    @property
    def file(self) -> str:
        return f"{self.name}.csv"

    @property
    def numeric(self) -> set[str]:
        """The columns that are set flush right."""
        return {field.name for field in self.table.schema if not pa.types.is_string(field.type)}


@dataclass(frozen=True)
class Chapter:
    title: str
    lead: str
    figures: Sequence[Figure]
    notes: Sequence[str] = ()
    absent: str = ""
    """Shown in place of the figures when their data has not been fetched."""
