"""Prints rows as a table, CSV or JSON."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import islice
from types import NoneType
from typing import TYPE_CHECKING

import pyarrow as pa
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ftc_assets.cli.common import Format, printable, tell
from ftc_assets.exports.plain_values import as_text, to_json

if TYPE_CHECKING:
    from ftc_assets.queries.listing import RowList

MOST_TABLE_ROWS = 1000


def console() -> Console:
    """A pipe or file has no width, so nothing sent to one is wrapped."""
    return Console(highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else 10_000)


def print_rows(names: Sequence[str], rows: Iterable[Sequence[object]], form: Format = Format.TABLE) -> None:
    if form is Format.CSV:
        texts = [[as_text(value) for value in row] for row in rows]
        columns = [pa.array([row[n] for row in texts], pa.string()) for n in range(len(names))]
        print_batches(pa.table(columns, names).to_reader(), form)
    elif form is Format.JSON:
        _print_array(f"{to_json(dict(zip(names, row, strict=True)))}\n" for row in rows)
    else:
        _print_table(names, list(islice(rows, MOST_TABLE_ROWS + 1)))


def print_batches(rows: pa.RecordBatchReader, form: Format) -> None:
    """CSV or JSON of any length."""
    from ftc_assets.exports.lines import csv_lines, json_lines

    if form is Format.CSV:
        print_lines(csv_lines(rows))
    else:
        _print_array(json_lines(rows))


def print_list(listing: "RowList", form: Format) -> None:
    if form is Format.TABLE:
        # Asking for only what a table shows spares a sort of every row.
        print_records(listing.page(MOST_TABLE_ROWS + 1))
    else:
        print_batches(listing.batches(), form)


def print_records(records: Sequence[Mapping[str, object]], form: Format = Format.TABLE) -> None:
    if records or form is Format.JSON:
        print_rows(list(records[0]) if records else [], [list(record.values()) for record in records], form)
    else:
        tell("Nothing was found.")


def print_lines(pieces: Iterable[str]) -> None:
    """A file or a program gets the text exactly; a terminal gets none of the characters that could command it."""
    sys.stdout.writelines(map(printable, pieces) if sys.stdout.isatty() else pieces)


def _print_array(pieces: Iterable[str]) -> None:
    """Each piece is some whole lines of JSON."""
    sys.stdout.write("[")
    print_lines((",\n" if number else "") + piece[:-1].replace("\n", ",\n") for number, piece in enumerate(pieces))
    print("]")


def _print_table(names: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, name in enumerate(names):
        numeric = {type(row[position]) for row in rows} - {NoneType} in ({int}, {float}, {Decimal})
        table.add_column(Text(printable(name)), justify="right" if numeric else "left", overflow="fold")
    for row in rows[:MOST_TABLE_ROWS]:
        table.add_row(*(Text(_for_the_eye(value)) for value in row))
    console().print(table)
    if len(rows) > MOST_TABLE_ROWS:
        tell(f"These are the first {MOST_TABLE_ROWS:,} rows. Use --format csv or json for all of them.")


def _for_the_eye(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:,}"
    return value.isoformat(" ", "seconds") if isinstance(value, datetime) else printable(as_text(value))
