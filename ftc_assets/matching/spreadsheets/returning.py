"""Gives a user's spreadsheet back as it came, with columns added."""

import csv
import io
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa
from xlsxwriter.utility import xl_col_to_name

from ftc_assets.exports.files import export, replacing
from ftc_assets.exports.plain_values import as_text, tuples
from ftc_assets.exports.workbooks import WORKBOOK_WRITERS
from ftc_assets.matching.spreadsheets import cells, ods, xlsx
from ftc_assets.matching.spreadsheets.new_headings import new_headings
from ftc_assets.matching.spreadsheets.spreadsheet import Spreadsheet
from ftc_assets.reading.files import Kind
from ftc_assets.reading.sheets import is_workbook

_EDITORS = {".xlsx": (xlsx.WORKBOOK, xlsx.xlsx_with_columns), ".ods": (ods.CONTENT, ods.ods_with_columns)}


def save(spreadsheet: Spreadsheet, added: pa.Table, path: Path) -> None:
    """Writes the file in the format that its name ends with. `added` has a row for each of the table's."""
    added, ending = _apart(spreadsheet, added), path.suffix.lower()
    if ending == ".csv":
        with replacing(path) as unfinished, unfinished.open("w", encoding="utf-8-sig", newline="") as stream:
            stream.write(_csv(spreadsheet, added, whole=True))
    elif ending in WORKBOOK_WRITERS and spreadsheet.header:
        with replacing(path) as unfinished:
            _save_workbook(spreadsheet, _by_row(spreadsheet, added), unfinished)
    else:
        table = spreadsheet.table
        export(
            pa.table(table.columns + added.columns, _keys(table.column_names + added.column_names)).to_reader(), path
        )


def table_as_csv(spreadsheet: Spreadsheet, added: pa.Table) -> str:
    """The table alone, for a program to read: the header comes first, and commas part the cells."""
    return _csv(spreadsheet, _apart(spreadsheet, added), whole=False)


def _keys(headings: Sequence[str]) -> list[str]:
    """A name for each column, as JSON and Parquet need. A blank or repeated heading gains its column's letter."""
    return [
        heading if heading and heading not in headings[:place] else f"{heading} ({xl_col_to_name(place)})".strip()
        for place, heading in enumerate(headings)
    ]


def _apart(spreadsheet: Spreadsheet, added: pa.Table) -> pa.Table:
    def is_there(name: str, heading: str) -> bool:
        rows = zip(tuples(spreadsheet.table.to_reader()), added[name].to_pylist(), strict=True)
        column = spreadsheet.table.column_names.index(heading)
        return all(_plain(row[column]) == _plain(ours) for row, ours in rows if any(row) and row[column] != heading)

    headings = new_headings(added.column_names, spreadsheet.table.column_names, is_there)
    return added.select(list(headings)).rename_columns(list(headings.values()))


def _plain(value: object) -> str:
    """The same for a value however a format stores it."""
    return as_text(value).lower().lstrip("'").removesuffix(".0")


def _by_row(spreadsheet: Spreadsheet, added: pa.Table) -> dict[int, Sequence[object]]:
    """The new cells by the sheet's row, from 0. A blank row stays blank."""
    assert spreadsheet.header
    top, rows = spreadsheet.header.row, spreadsheet.header.sheet.rows
    numbered = enumerate(tuples(added.to_reader()), top + 1)
    answers = {number: values for number, values in numbered if any(rows[number])}
    return answers | dict.fromkeys([top, *spreadsheet.header.repeats], added.column_names)


def _extended(rows: Sequence[Sequence[object]], added: Mapping[int, Sequence[object]]) -> Iterator[Sequence[object]]:
    width = max(map(len, rows))
    for number, row in enumerate(rows):
        yield [*row, *[None] * (width - len(row)), *added[number]] if number in added else row


def _csv(spreadsheet: Spreadsheet, added: pa.Table, whole: bool) -> str:
    header, file = spreadsheet.header, spreadsheet.file
    rows = [added.column_names, *tuples(added.to_reader())]
    new = dict(enumerate(rows)) if not header else _by_row(spreadsheet, added)
    theirs: Sequence[Sequence[object]] = (
        cells.as_shown(file, header.sheet)
        if header
        else [spreadsheet.table.column_names, *tuples(spreadsheet.table.to_reader())]
    )
    if is_workbook(file) or not header:
        theirs = [[cells.inert(as_text(cell)) for cell in row] for row in theirs]
    if header and not whole:
        theirs, new = theirs[header.row : header.end], dict(enumerate(rows))
    guarded = {number: [cells.inert(as_text(cell)) for cell in row] for number, row in new.items()}
    text = io.StringIO()
    delimiter = ";" if whole and spreadsheet.delimiter == ";" else ","
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(_extended(theirs, guarded))
    return text.getvalue()


def _save_workbook(spreadsheet: Spreadsheet, added: Mapping[int, Sequence[object]], path: Path) -> None:
    assert spreadsheet.header
    file, sheet = spreadsheet.file, spreadsheet.header.sheet
    mark, edit = _EDITORS[path.suffix.lower()]
    if file.kind is Kind.ZIP:
        with zipfile.ZipFile(io.BytesIO(file.read_bytes())) as book:
            if mark in book.namelist():
                return _copy_with(book, edit(book, sheet.name, added), path)
    sheets = (
        cells.typed_sheets(file)
        if is_workbook(file)
        else {sheet.name: [[*map(cells.typed, row)] for row in sheet.rows]}
    )
    WORKBOOK_WRITERS[path.suffix.lower()]({**sheets, sheet.name: _extended(sheets[sheet.name], added)}, path)


def _copy_with(book: zipfile.ZipFile, changed: Mapping[str, bytes | None], path: Path) -> None:
    with zipfile.ZipFile(path, "w") as copy:
        for member in book.infolist():
            if (content := changed.get(member.filename, b"")) is not None:
                copy.writestr(member, content or book.read(member))
