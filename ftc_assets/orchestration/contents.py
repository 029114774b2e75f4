"""The rows that an asset stands for, and what the UI shows of them."""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import dagster as dg
import pandas as pd
from duckdb import DuckDBPyConnection

from ftc_assets.catalogue import PUBLIC_TABLES
from ftc_assets.engine import side_engine
from ftc_assets.exports.plain_values import as_text
from ftc_assets.orchestration.days import holders
from ftc_assets.orchestration.lineage import STEPS
from ftc_assets.schema.table import Excerpt, Table
from ftc_assets.storage.database import sql_type, standalone_rows
from ftc_assets.storage.manifest import Manifest
from ftc_assets.storage.screening import SCREENING_STEP, Screen
from ftc_assets.storage.store import Store

DATA_VERSION_TAG = "dagster/data_version"
_MOST_ROWS_BEHIND_A_PREVIEW = 4_000_000
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_CHARACTERS = 5, 8, 60


def table_of(name: str) -> Table | None:
    """The table that an asset stands for. A step's is where its records end: `payment`, not every line it stores."""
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
        with self._rows() as (database, rows):
            conformed = self.table.conform(database.sql(rows).to_arrow_table())
        frame: pd.DataFrame = conformed.to_pandas(types_mapper=pd.ArrowDtype)
        return frame

    def figures(self, rows: int | None, previewed: bool) -> dict[str, Any]:
        """The row count, which may be known already, and perhaps the first rows."""
        rows = self._count() if rows is None else rows
        preview = self._preview() if rows and previewed else None
        return {"dagster/row_count": rows, **({"preview": preview} if preview else {})}

    def _count(self) -> int:
        if self.table.query is None:
            return self.manifest.rows(self.table)
        for dataset in holders(self.manifest, self.table):
            if self.table.split_by and self.table.name in dataset.state.get("rows", {}):
                return int(dataset.state["rows"][self.table.name])
        with self._rows() as (database, rows):
            ((count,),) = database.execute(f"SELECT count(*) FROM ({rows})").fetchall()
        return int(count)

    def _preview(self) -> dg.MarkdownMetadataValue | None:
        """The first few rows. A large view has none, as it would work out most of its rows to give them."""
        few = self._of_one_file() if self.table.split_by else self
        if self.table.query and few.manifest.rows(self.table) > _MOST_ROWS_BEHIND_A_PREVIEW:
            return None
        names = self.table.shareable_names()[:_PREVIEW_COLUMNS]
        with few._rows(names, withholding=True) as (database, shown):
            rows = database.execute(f"{shown} LIMIT {_PREVIEW_ROWS}").fetchall()
        lines = [names, ["---"] * len(names), *(list(map(_cell, row)) for row in rows)]
        return dg.MetadataValue.md("\n".join(f"| {' | '.join(line)} |" for line in lines)) if rows else None

    def _of_one_file(self) -> "Contents":
        stored, datasets = self.table.stored_as[0], dict(self.manifest.datasets)
        for name, dataset in datasets.items():
            if first := [file for file in dataset.files_of(stored) if file.rows][:1]:
                datasets[name] = dataset.model_copy(update={"tables": {**dataset.tables, stored.name: first}})
        return replace(self, manifest=self.manifest.model_copy(update={"datasets": datasets}))

    @contextmanager
    def _rows(self, columns: Sequence[str] = (), withholding: bool = False) -> Iterator[tuple[DuckDBPyConnection, str]]:
        """A database, and SQL for the rows. Making views for one query would take longer than it does."""
        with side_engine() as database:
            screen = Screen(self.store, self.manifest, database) if withholding else None
            rows = standalone_rows(self.store, Excerpt(self.table, tuple(columns)), self.manifest, screen)
            if screen:
                screen.prepare()
            yield database, rows


def _cell(value: object) -> str:
    text = " ".join(as_text(value).split())[:_PREVIEW_CHARACTERS]
    return re.sub(r"([\\`*_\[\]|!])", r"\\\1", html.escape(text, quote=False))
