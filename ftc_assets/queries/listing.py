"""An ordered list of rows, which can be had whole, a page at a time or as a stream."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.queries.tables import BATCH_ROWS
from ftc_assets.storage.database import records


@dataclass(frozen=True)
class RowList:
    database: DuckDBPyConnection
    query: str
    order: str
    """Has no ties, so that pages neither repeat nor skip a row."""
    parameters: Mapping[str, object] = field(default_factory=dict)
    columns: str = "*"
    joins: str = ""
    """Joins that only add columns. They are made after the page is chosen, and so for its rows alone."""
    leading: Callable[[int], str] | None = None
    """Gives a cheaper `query` that has at least so many of the first rows."""

    def all(self) -> list[dict[str, Any]]:
        return records(self.database, self._sql(), **self.parameters)

    def page(self, limit: int, offset: int = 0) -> list[dict[str, Any]]:
        cut = f"ORDER BY {self.order} LIMIT {limit:d} OFFSET {offset:d}"
        rows = replace(self, query=self.leading(offset + limit)) if self.leading else self
        return records(self.database, rows._sql(cut), **self.parameters)

    def batches(self) -> pa.RecordBatchReader:
        return self.database.sql(self._sql(), params=self.parameters).to_arrow_reader(BATCH_ROWS)

    @property
    def unordered(self) -> str:
        """SQL for another query to build on, with the same `parameters`."""
        return self._joined("")

    def _sql(self, cut: str = "") -> str:
        return f"{self._joined(cut)} ORDER BY {self.order}"

    def _joined(self, cut: str) -> str:
        return f"SELECT {self.columns} FROM (FROM ({self.query}) {cut}) {self.joins}"
