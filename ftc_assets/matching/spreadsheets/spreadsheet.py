"""A user's own table, in any format, with every row and column kept."""

import io
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import zip_longest
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ftc_assets.exports.plain_values import as_text
from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.reading.json_rows import read_json_records
from ftc_assets.reading.layout import MAX_TITLE_ROWS, fold
from ftc_assets.reading.sheets import Sheet, choose_delimiter, is_workbook, read_sheets

MAX_CELLS = 50_000_000

_CELLS_DESCRIBED = 12
_TYPES = {r"^-?(0|[1-9]\d{0,14})(\.\d+)?$": pa.float64(), r"^\d{4}-\d\d-\d\d$": pa.date32()}


@dataclass(frozen=True)
class Spreadsheet:
    file: InputFile
    table: pa.Table
    first_row: int = 1
    """The number that the first row of `table` has in the file."""

    def find(self, name: str) -> pa.ChunkedArray | None:
        """The column with this heading or, failing that, with one that differs only in case and punctuation."""
        headings = self.table.column_names
        found = [n for n, heading in enumerate(headings) if heading == name]
        found = found or [n for n, heading in enumerate(headings) if fold(heading) == fold(name) != ""]
        if len(found) > 1:
            raise self.file.unreadable(f"has {len(found)} columns called '{name}'; rename all but one")
        return self.table.column(found[0]) if found else None

    def column(self, name: str) -> pa.ChunkedArray:
        if (found := self.find(name)) is None:
            headings = [heading for heading in self.table.column_names if heading.strip()]
            close = get_close_matches(name, headings, n=1)
            hint = f"did you mean '{close[0]}'" if close else f"its columns are {', '.join(headings[:30])[:500]}"
            raise self.file.unreadable(f"has no column called '{name}' ({hint})")
        return found

    def describe(self, position: int) -> str:
        """A row as a person would want it beside a question."""
        cells = zip(self.table.column_names, (as_text(each[position].as_py()) for each in self.table), strict=True)
        filled = [f"{heading}: {cell[:60]}" for heading, cell in cells if cell.strip()]
        return ", ".join([f"Row {self.first_row + position}", *filled[:_CELLS_DESCRIBED]])


def with_types(table: pa.Table) -> pa.Table:
    """Text columns of amounts or dates as such, so that a workbook can add and sort them. `007` stays text."""
    return pa.table(list(map(_typed, table.columns)), table.column_names)


def _typed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type == pa.string():
        cells = pc.if_else(pc.equal(column, ""), None, column)
        for pattern, kind in _TYPES.items():
            if pc.all(pc.match_substring_regex(cells, pattern)).as_py():
                with suppress(pa.ArrowInvalid):
                    return cells.cast(kind)
    return column


def read_spreadsheet(path: Path, headings: tuple[str, ...], sheet: str | None = None) -> Spreadsheet:
    """The table whose header has most of these headings. Title rows above the header are left out."""
    file, *others = InputFile.at(path).unpacked()
    if others:
        raise InputFile.at(path).unreadable("is a zip of several files; unpack the one to be matched")
    if file.is_parquet:
        try:
            return Spreadsheet(file, pq.read_table(file.path if file.member is None else io.BytesIO(file.read_bytes())))
        except pa.ArrowException as error:
            raise file.unreadable(f"is a broken or incomplete Parquet file ({error})") from error
    if file.kind is Kind.JSON:
        records = read_json_records(file)
        keys = dict.fromkeys(key for record in records for key in record)
        _require_modest(file, len(records), len(keys))
        return Spreadsheet(file, pa.table({key: [as_text(record.get(key)) for record in records] for key in keys}))
    chosen, header = _find_header(file, _sheets(file, sheet), {fold(heading) for heading in headings})
    rows = chosen.rows[header:]
    if len(rows[0]) == 1 and not is_workbook(file):
        # In a plain list of names, a comma is part of the name.
        delimiter = choose_delimiter(file.read_text())
        rows = [[delimiter.join(row)] for row in rows]
    _require_modest(file, len(rows), max(map(len, rows)))
    columns = list(zip_longest(*rows, fillvalue=""))
    table = pa.table([pa.array(cells[1:], pa.string()) for cells in columns], [cells[0] for cells in columns])
    return Spreadsheet(file, table, header + 2)


def _require_modest(file: InputFile, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise file.unreadable(f"has {rows:,} rows of up to {columns:,} cells, past the limit of {MAX_CELLS:,} cells")


def _sheets(file: InputFile, name: str | None) -> list[Sheet]:
    sheets = [sheet for sheet in read_sheets(file) if sheet.rows]
    if not sheets:
        raise file.unreadable("is empty")
    if chosen := [sheet for sheet in sheets if name is None or fold(sheet.name) == fold(name)]:
        return chosen
    raise file.unreadable(f"has no sheet called '{name}'")


def _find_header(file: InputFile, sheets: list[Sheet], wanted: set[str]) -> tuple[Sheet, int]:
    def merit(sheet: Sheet, number: int) -> tuple[int, int]:
        cells = [fold(cell) for cell in sheet.rows[number] if cell.strip()]
        return len(wanted.intersection(cells)), min(len(cells), 2)

    headers = [
        (sheet, max(range(min(len(sheet.rows), MAX_TITLE_ROWS)), key=lambda number: merit(sheet, number)))
        for sheet in sheets
    ]
    best = max(merit(*header)[0] for header in headers)
    fitting = [header for header in headers if merit(*header)[0] == best]
    if best and len(fitting) > 1:
        names = ", ".join(f"'{sheet.name}'" for sheet, _ in fitting)
        raise file.unreadable(f"has the column on several sheets ({names}); choose one with --sheet")
    return fitting[0]
