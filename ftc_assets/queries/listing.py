"""An ordered list of rows, which can be had whole, a page at a time or as a stream."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.queries.tables import BATCH_ROWS
from ftc_assets.storage.database import records


@dataclass(frozen=True)
class RowList:
    database: DuckDBPyConnection
    query: str | Callable[[int | None], str]
    """SQL; or a function that gives it for at least so many of the first rows, which may be cheaper, or for all."""
    order: str
    """Has no ties, so that pages neither repeat nor skip a row."""
    parameters: Mapping[str, object] = field(default_factory=dict)
    columns: str = "*"
    joins: str = ""
    """Joins that only add columns. They are made after the page is chosen, and so for its rows alone."""

    def all(self) -> list[dict[str, Any]]:
        return records(self.database, self._sql(), **self.parameters)

    def page(self, limit: int, offset: int = 0) -> list[dict[str, Any]]:
        cut = f"ORDER BY {self.order} LIMIT {limit:d} OFFSET {offset:d}"
        return records(self.database, self._sql(cut, offset + limit), **self.parameters)

    def batches(self) -> pa.RecordBatchReader:
        return self.database.sql(self._sql(), params=self.parameters).to_arrow_reader(BATCH_ROWS)

    @property
    def unordered(self) -> str:
        """SQL for another query to build on. It must have no `parameters`."""
        return self._joined()

    def _sql(self, cut: str = "", count: int | None = None) -> str:
        return f"{self._joined(cut, count)} ORDER BY {self.order}"

    def _joined(self, cut: str = "", count: int | None = None) -> str:
        query = self.query if isinstance(self.query, str) else self.query(count)
        return f"SELECT {self.columns} FROM (FROM ({query}) {cut}) {self.joins}"
