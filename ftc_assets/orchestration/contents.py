"""The rows that an asset stands for, and what the UI shows of them."""

import html
import re
from dataclasses import dataclass
from typing import Any

import dagster as dg
import pandas as pd
from duckdb import DuckDBPyConnection

from ftc_assets.catalogue import PUBLIC_TABLES
from ftc_assets.exports.plain_values import as_text
from ftc_assets.orchestration.lineage import STEPS
from ftc_assets.schema.table import Table
from ftc_assets.storage.database import column_list, connect, quoted, sql_type
from ftc_assets.storage.manifest import Manifest
from ftc_assets.storage.screening import SCREENING_STEP
from ftc_assets.storage.store import Store

DATA_VERSION_TAG = "dagster/data_version"
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_CHARACTERS = 5, 8, 60


def table_of(name: str) -> Table | None:
    """A step stands for the public table that its records end in, as `payment` and not every line that it stores."""
    if name not in STEPS:
        return PUBLIC_TABLES.get(name)
    for written in STEPS[name].writes[:1]:
        derived = (table for table in PUBLIC_TABLES.values() if table.stored_as[0] is written)
        return next(derived, written) if written.internal else written
    return None


def describe_table(table: Table) -> dict[str, Any]:
    columns = [dg.TableColumn(column.name, sql_type(column.type), column.description) for column in table.columns]
    return {"dagster/column_schema": dg.TableSchema(columns), "dagster/table_name": table.name}


@dataclass(frozen=True)
class Contents:
    """An asset's share of its table."""

    table: Table
    store: Store
    manifest: Manifest

    @classmethod
    def of(cls, name: str, store: Store, manifest: Manifest) -> "Contents | None":
        if step := STEPS.get(name):
            own = [other.name for other in STEPS.values() if step.source and other.source == step.source] or [name]
            own.append(SCREENING_STEP)
            manifest = manifest.model_copy(update={"datasets": {one: manifest.dataset(one) for one in own}})
        return cls(table, store, manifest) if (table := table_of(name)) else None

    def frame(self) -> pd.DataFrame:
        with self._connect(include_personal=True) as database:
            rows = self.table.conform(database.sql(f"FROM {quoted(self.table.name)}").to_arrow_table())
        frame: pd.DataFrame = rows.to_pandas(types_mapper=pd.ArrowDtype)
        return frame

    def count(self) -> int:
        if self.table.query is None:
            return self.manifest.rows(self.table)
        with self._connect(include_personal=True) as database:
            ((count,),) = database.execute(f"SELECT count(*) FROM {quoted(self.table.name)}").fetchall()
        return int(count)

    def preview(self) -> dg.MarkdownMetadataValue:
        names = self.table.shareable_names()[:_PREVIEW_COLUMNS]
        with self._connect() as database:
            query = f"SELECT {column_list(names)} FROM {quoted(self.table.name)} LIMIT {_PREVIEW_ROWS}"
            lines = [
                names,
                ["---"] * len(names),
                *(list(map(_cell, row)) for row in database.execute(query).fetchall()),
            ]
        return dg.MetadataValue.md("\n".join(f"| {' | '.join(line)} |" for line in lines))

    def _connect(self, include_personal: bool = False) -> DuckDBPyConnection:
        return connect(self.store, [self.table], self.manifest, "1500MB", include_personal=include_personal)


def _cell(value: object) -> str:
    text = " ".join(as_text(value).split())[:_PREVIEW_CHARACTERS]
    return re.sub(r"([\\`*_\[\]|!])", r"\\\1", html.escape(text, quote=False))
