"""An ordered list of rows, which can be had whole, a page at a time or as a stream."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.analysis.tables import BATCH_ROWS
from ftc_assets.storage.database import records


@dataclass(frozen=True)
class Listing:
    database: DuckDBPyConnection
    query: str
    """Ends in an ORDER BY with no ties, so that pages neither repeat nor skip a row."""
    parameters: Mapping[str, object] = field(default_factory=dict)

    def all(self) -> list[dict[str, Any]]:
        return records(self.database, self.query, **self.parameters)

    def page(self, limit: int, offset: int = 0) -> list[dict[str, Any]]:
        return records(self.database, f"{self.query} LIMIT {limit:d} OFFSET {offset:d}", **self.parameters)

    def batches(self) -> pa.RecordBatchReader:
        return self.database.sql(self.query, params=self.parameters).to_arrow_reader(BATCH_ROWS)
