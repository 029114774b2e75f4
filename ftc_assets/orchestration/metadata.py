"""What the Dagster UI shows of an asset: its columns, its size and its first rows."""

import html
import re
from typing import Any

import dagster as dg
import pyarrow.parquet as pq

from ftc_assets.exports.plain_values import as_text
from ftc_assets.pipeline.attempt import Attempt
from ftc_assets.schema.table import Table
from ftc_assets.storage.database import sql_type

ERROR = "error"
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_CHARACTERS = 5, 8, 60


def describe_table(table: Table) -> dict[str, Any]:
    columns = [dg.TableColumn(column.name, sql_type(column.type), column.description) for column in table.columns]
    return {"dagster/column_schema": dg.TableSchema(columns), "dagster/table_name": table.name}


def describe_outcome(attempt: Attempt) -> dict[str, Any]:
    outcome, dataset = attempt.outcome, attempt.run.previous
    metadata: dict[str, Any] = {"outcome": outcome.summary or ("failed" if outcome.error else "nothing to do")}
    if outcome.error:
        metadata[ERROR] = outcome.error
    for table in attempt.step.writes[:1]:
        metadata["dagster/row_count"] = dataset.rows(table)
        if outcome.summary and (files := [file for file in dataset.files_of(table) if file.rows]):
            metadata["preview"] = _preview(table, pq.ParquetFile(attempt.run.store.local(files[0].key)))
    return metadata


def _preview(table: Table, file: pq.ParquetFile) -> dg.MarkdownMetadataValue:
    stored = file.schema_arrow.names
    names = [c.name for c in table.columns if not c.personal and c.name in stored][:_PREVIEW_COLUMNS]
    with file:
        rows = next(file.iter_batches(_PREVIEW_ROWS, columns=names)).to_pylist()
    lines = [names, ["---"] * len(names), *([_cell(row[name]) for name in names] for row in rows)]
    return dg.MetadataValue.md("\n".join(f"| {' | '.join(line)} |" for line in lines))


def _cell(value: object) -> str:
    text = " ".join(as_text(value).split())[:_PREVIEW_CHARACTERS]
    return re.sub(r"([\\`*_\[\]|!])", r"\\\1", html.escape(text, quote=False))
