"""A user's own table, in any format, with every row and column kept."""

import io
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import zip_longest
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ftc_assets.exports.plain_values import as_text
from ftc_assets.matching.spreadsheets.headers import Header, find_header
from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.reading.json_rows import read_json_records
from ftc_assets.reading.layout import fold
from ftc_assets.reading.sheets import Sheet, choose_delimiter, is_workbook, read_sheets

MAX_CELLS = 50_000_000

_CELLS_DESCRIBED = 12


@dataclass(frozen=True)
class Spreadsheet:
    file: InputFile
    table: pa.Table
    header: Header | None = None
    """Where the table lies, in a format that has sheets and rows."""
    delimiter: str = ""

    @property
    def first_row(self) -> int:
        """The number that the first row of `table` has in the file."""
        return self.header.row + 2 if self.header else 1

    def find(self, name: str) -> pa.ChunkedArray | None:
        return None if (place := self._place(name)) is None else self.table.column(place)

    def _place(self, name: str) -> int | None:
        """The column with this heading or, failing that, with one that differs only in case and punctuation."""
        headings = self.table.column_names
        found = [n for n, heading in enumerate(headings) if heading == name]
        found = found or [n for n, heading in enumerate(headings) if fold(heading) == fold(name) != ""]
        if len(found) > 1:
            raise self.file.unreadable(f"has {len(found)} columns called '{name}'; rename all but one")
        return found[0] if found else None

    def column(self, name: str) -> pa.ChunkedArray:
        if (found := self.find(name)) is None:
            headings = [heading for heading in self.table.column_names if heading.strip()]
            close = get_close_matches(name, headings, n=1)
            hint = f"did you mean '{close[0]}'" if close else f"its columns are {', '.join(headings[:30])[:500]}"
            raise self.file.unreadable(f"has no column called '{name}' ({hint})")
        return found

    def cells(self, name: str) -> list[object]:
        """Each row's value. A merged cell stands for every row that it covers, and a repeated heading for none."""
        values: list[object] = self.column(name).to_pylist()
        if header := self.header:
            below, place = header.row + 1, self._place(name)
            for top, bottom, column in header.sheet.merges:
                for row in range(top, min(bottom + 1, header.end)) if column == place and top >= below else ():
                    values[row - below] = values[top - below]
            for row in header.repeats:
                values[row - below] = None
        return values

    def describe(self, position: int) -> str:
        """A row as a person would want it beside a question."""
        cells = zip(self.table.column_names, (as_text(each[position].as_py()) for each in self.table), strict=True)
        filled = [f"{heading}: {cell[:60]}" for heading, cell in cells if cell.strip()]
        return ", ".join([f"Row {self.first_row + position}", *filled[:_CELLS_DESCRIBED]])


def read_spreadsheet(path: Path, headings: tuple[str, ...], sheet: str | None = None) -> Spreadsheet:
    """The table whose header has most of these headings."""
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
        return Spreadsheet(file, pa.table({key: _json_column([one.get(key) for one in records]) for key in keys}))
    header = _find_header(file, _sheets(file, sheet), headings)
    delimiter = "" if is_workbook(file) else choose_delimiter(file.read_text())
    if delimiter and len(header.sheet.rows[header.row]) == 1:
        # In a plain list of names, a comma is part of the name.
        header = header._replace(sheet=Sheet("", [[delimiter.join(row)] for row in header.sheet.rows]))
        delimiter = ""
    rows = header.sheet.rows[header.row : header.end]
    _require_modest(file, len(rows), max(map(len, rows)))
    columns = list(zip_longest(*rows, fillvalue=""))
    table = pa.table([pa.array(cells[1:], pa.string()) for cells in columns], [cells[0] for cells in columns])
    return Spreadsheet(file, table, header, delimiter)


def _json_column(values: list[object]) -> pa.Array:
    """Of the values' own type, or else of text."""
    with suppress(pa.ArrowException, OverflowError):
        if (column := pa.array(values)).to_pylist() == values:
            return column
    return pa.array([None if value is None else as_text(value) for value in values], pa.string())


def _require_modest(file: InputFile, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise file.unreadable(f"has {rows:,} rows of up to {columns:,} cells, past the limit of {MAX_CELLS:,} cells")


def _sheets(file: InputFile, name: str | None) -> list[Sheet]:
    sheets = [sheet for sheet in read_sheets(file) if sheet.rows]
    if not sheets:
        raise file.unreadable("is empty")
    if chosen := [sheet for sheet in sheets if name is None or fold(sheet.name) == fold(name)]:
        return chosen
    names = ", ".join(f"'{sheet.name}'" for sheet in sheets)
    raise file.unreadable(f"has no sheet called '{name}'" + f" (it has {names})" * is_workbook(file))


def _find_header(file: InputFile, sheets: list[Sheet], headings: tuple[str, ...]) -> Header:
    headers = [find_header(sheet, headings) for sheet in sheets]
    best = max(header.found for header in headers)
    fitting = [header for header in headers if header.found == best]
    fitting = [header for header in fitting if not header.sheet.hidden] or fitting
    if best and len(fitting) > 1:
        names = ", ".join(f"'{header.sheet.name}'" for header in fitting)
        raise file.unreadable(f"has the column on several sheets ({names}); choose one with --sheet")
    return max(fitting, key=lambda header: header.end - header.row)
