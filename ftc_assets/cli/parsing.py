"""Prints files' records as JSON Lines, for `ftc parse`."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
import typer

from ftc_assets.cli.common import tell
from ftc_assets.cli.output import print_lines
from ftc_assets.errors import FtcError
from ftc_assets.exports.lines import json_lines
from ftc_assets.ingestion.collection.declaration import Collection
from ftc_assets.ingestion.collection.parsing import parse_alone
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import sort_into_parts
from ftc_assets.ingestion.source import Source
from ftc_assets.ingestion.update import format_faults, parsed
from ftc_assets.reading.files import InputFile
from ftc_assets.schema.table import VALIDITY
from ftc_assets.settings import Settings

_BATCH_ROWS = 10_000
_STAMPS = ("scrape_id", "stand_in", "reader", "first_reader", "first_checksum")
_OF_THE_STORE = {*_STAMPS, *(column.name for column in VALIDITY)}


def print_parsed(source: Source, paths: Sequence[Path]) -> None:
    try:
        files, strays = sort_into_parts(source.parts, [(InputFile.at(path), None) for path in paths])
        with TemporaryDirectory() as scratch, parsed(source, files, Settings.load(), Path(scratch)) as load:
            for row in load.rejected.to_pylist():
                tell(f"{source.name}: {row['file']} row {row['row']} was set aside: {row['reason']}")
            for note in load.notes:
                tell(f"{source.name}: {note}")
            if faults := format_faults(source, load):
                raise FtcError(f"{'; '.join(faults)}.")
            print_lines(json_lines(_records(source, load)))
        if strays:
            raise FtcError(f"{', '.join(stray.name for stray in strays)} is not one of this source's files.")
    except FtcError as error:
        raise FtcError(f"{source.name}: {error}") from error


def print_parsed_singly(collection: Collection, paths: Sequence[Path]) -> None:
    """A file that cannot be read does not stop the others."""
    printed = [_print_file(collection, path) for path in paths]
    if not all(printed):
        raise typer.Exit(1)


def _print_file(collection: Collection, path: Path) -> bool:
    found = parse_alone(collection.parse, InputFile.at(path))
    result = found.result
    if result.outcome != "read":
        tell(f"{collection.name}: {path} {result.cause}.")
        return False
    for note in [f"It {result.cause}."] if result.cause else result.notes:
        tell(f"{collection.name}: {path}: {note}")
    if result.unread_columns:
        tell(f"{collection.name}: {path}: These columns were not read: {', '.join(result.unread_columns)}.")
    if records := found.rows.get(collection.tables[0].name):
        named = records.add_column(0, "file", pa.repeat(str(path), len(records)))
        print_lines(json_lines(named.to_reader(_BATCH_ROWS)))
    return True


def _records(source: Source, load: Load) -> pa.RecordBatchReader:
    """Those of its first table or, without its main file, of the first that the other files add to."""
    filled = [] if load.files(source.parts[0]) else [table for table in source.tables if load.count(table)]
    table = (filled or source.tables)[0]
    if not table.bulk:
        records = load.result(table)
        return records.select([name for name in records.column_names if name not in _OF_THE_STORE]).to_reader(
            _BATCH_ROWS
        )
    file = pq.ParquetFile(load.result_file(table))
    shown = pa.schema(field for field in file.schema_arrow if field.name not in _OF_THE_STORE)
    return pa.RecordBatchReader.from_batches(shown, file.iter_batches(_BATCH_ROWS, columns=shown.names))
