"""The table reader: the wanted columns of a delimited file, a JSON array or a workbook, whatever its name says."""

import re
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pyarrow as pa

from ftc_assets.errors import UnreadableFileError
from ftc_assets.reading.delimited import find_shape, read_delimited
from ftc_assets.reading.files import InputFile, Kind, decode
from ftc_assets.reading.json_rows import first_keys, read_json_rows
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.raw_text import may_repeat
from ftc_assets.reading.rows import Rows
from ftc_assets.reading.sheets import Sheet, is_workbook, read_sheets
from ftc_assets.reading.values import to_text


def read_rows(file: InputFile, layout: Layout, scratch: Path) -> Iterator[Rows]:
    """At least one batch, without blank rows and exact repeats. The next is read while the caller works on each."""
    with closing(_batches(file, layout, scratch)) as batches, ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, batches, None)
        while (rows := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield rows


def _batches(file: InputFile, layout: Layout, scratch: Path) -> Generator[Rows]:
    file.require_data()
    if is_workbook(file):
        batches = _workbook_rows(file, layout)
    elif file.kind is Kind.JSON:
        batches = read_json_rows(file, layout, scratch)
    else:
        batches = read_delimited(file, layout)
    for rows in batches:
        yield _without_padding(rows, layout)


def find_columns(file: InputFile, layout: Layout) -> dict[str, int]:
    """The position of each of the layout's columns that the file's header has."""
    if is_workbook(file):
        return max((layout.find_header(sheet.rows)[1] for sheet in read_sheets(file)), key=len, default={})
    if file.kind is Kind.JSON:
        return layout.locate(first_keys(file) or [])
    return find_shape(decode(file.head), layout).found


def count_columns(file: InputFile, layout: Layout) -> int:
    """How many of the layout's columns the file's header has; 0 if it lacks a required one."""
    try:
        found = find_columns(file, layout)
    except UnreadableFileError:
        return 0
    return 0 if layout.missing(found) else len(found)


def _without_padding(rows: Rows, layout: Layout) -> Rows:
    columns, key = list(layout.columns), rows[layout.required[0]]
    suspects = rows.frame.loc[key.isna() | may_repeat(to_text(key)), columns]
    if suspects.empty:
        return rows
    blank = suspects.isna().all(axis="columns") & ~rows.faulty[suspects.index]
    return rows.only(~(blank | suspects.duplicated()).reindex(rows.index, fill_value=False))


def _workbook_rows(file: InputFile, layout: Layout) -> Iterator[Rows]:
    sheets = read_sheets(file)
    headed = [(sheet, *_header_of(sheet, layout)) for sheet in sheets]
    layout.require(file, max((found for _, _, found in headed), key=len, default={}))
    usable = [entry for entry in headed if not layout.missing(entry[2])]
    named = [entry for entry in usable if layout.sheets and re.search(layout.sheets, entry[0].name, re.IGNORECASE)]
    for sheet, rows_above, found in named or usable[:1]:
        body = sheet.rows[rows_above:]
        cells = {
            column: pa.array([row[at] if at < len(row) else None for row in body], pa.large_string())
            for column, at in found.items()
        }
        numbers = range(rows_above + 1, len(sheet.rows) + 1)
        yield Rows.build(file.name, layout.columns, cells, numbers, sheet=sheet.name)


def _header_of(sheet: Sheet, layout: Layout) -> tuple[int, dict[str, int]]:
    index, found = layout.find_header(sheet.rows)
    if layout.positions and layout.missing(found):
        return 0, layout.locate(layout.positions)
    return index + 1, found
