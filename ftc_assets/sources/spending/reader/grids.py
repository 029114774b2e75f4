"""A sheet held in columns, so that a question about every row is one pass over an array."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from ftc_assets.reading.extents import MAX_CELLS
from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.reading.markup_sheets import markup_sheets
from ftc_assets.reading.money import parse_amount
from ftc_assets.reading.sheets import Sheet, choose_delimiter, is_workbook, read_sheets
from ftc_assets.reading.workbooks import too_many_cells

Mask = NDArray[np.bool_]
Indexes = NDArray[np.int64]

MAX_COLUMNS = 512

_OPENING = 2048
_FEW_CELLS = 200
_DIGIT, _LETTER = 1, 2
_LOWER_CASE = 0x20
_BYTE_CLASSES = bytes(_DIGIT * bytes([byte]).isdigit() + _LETTER * bytes([byte]).isalpha() for byte in range(256))
_EMPTY_CELL = pa.array([""])
_AS_TEXT = pyarrow.csv.ConvertOptions(default_column_type=pa.string(), check_utf8=False)


@dataclass(frozen=True, eq=False)
class Grid:
    """The cells of one sheet. A mask of its cells goes by column, then row."""

    name: str
    cells: pa.StringArray
    """Trimmed, one column after another."""
    numbers: Indexes
    """The number that a spreadsheet program shows for each row."""
    lengths: Indexes
    """How many cells each row was saved with."""
    hidden: bool = False
    cut_short: bool = False
    ends_inside_line: bool = False
    """It is text with no line break after its last cell."""

    @property
    def height(self) -> int:
        return len(self.numbers)

    @cached_property
    def width(self) -> int:
        return len(self.cells) // max(self.height, 1)

    def column(self, column: int) -> pa.StringArray:
        """Its cells, with null for an empty one."""
        return self._with_nulls.slice(column * self.height, self.height)

    def rows(self, indexes: Indexes | list[int]) -> list[list[str]]:
        if not len(indexes):
            return []
        cells = self._texts(np.add.outer(indexes, self._column_starts))
        return [cells[start : start + self.width] for start in range(0, len(cells), self.width)]

    def columns(self, indexes: Indexes) -> list[list[str]]:
        """The cells of these rows, by column."""
        cells, height = self._texts(np.add.outer(self._column_starts, indexes)), len(indexes)
        return [cells[column * height : (column + 1) * height] for column in range(self.width)]

    @cached_property
    def filled(self) -> Mask:
        return self.sizes > 0

    @cached_property
    def sizes(self) -> NDArray[np.int32]:
        """Each cell's length in bytes."""
        return (self._offsets[1:] - self._offsets[:-1]).reshape(self.width, self.height)

    @cached_property
    def filled_counts(self) -> Indexes:
        """How many cells each row has filled."""
        counts: Indexes = self.filled.sum(axis=0, dtype=np.int16)
        return counts

    @cached_property
    def figures(self) -> Mask:
        """The cells that begin or end with a digit."""
        return (self._ends & _DIGIT).astype(bool)

    @cached_property
    def values(self) -> Mask:
        """The cells that could be a number or a date, and hardly a heading: a digit at one end, a letter at neither."""
        return np.equal(self._ends, _DIGIT)

    def rows_with(self, cells: Mask) -> Mask:
        """The rows that have any of these cells."""
        return np.asarray(cells.any(axis=0))

    def find(self, *words: bytes) -> tuple[Indexes, Indexes, list[str]]:
        """The column, row and text of each cell that has any of these lower-case words, in any case."""
        text, found = self._bytes | _LOWER_CASE, []
        for word in words:
            # Few places have both its first letter and its last, so the rest are tried only there.
            starts = np.flatnonzero((text[: 1 - len(word)] == word[0]) & (text[len(word) - 1 :] == word[-1]))
            for offset in range(1, len(word) - 1):
                starts = starts[text[starts + offset] == word[offset]]
            found.append(starts)
        places = self._places_of(np.concatenate(found))
        return places // self.height, places % self.height, self._texts(places)

    def cells_with_breaks(self) -> list[str]:
        return self._texts(self._places_of(np.flatnonzero((self._bytes == ord("\n")) | (self._bytes == ord("\r")))))

    def _places_of(self, bytes_at: Indexes) -> Indexes:
        """The cells that hold these bytes, each once."""
        return np.unique(self._offsets.searchsorted(bytes_at.astype(np.int32), "right") - 1)

    def _texts(self, places: Indexes) -> list[str]:
        """The cells at these places. Arrow's `take` costs more than this for a few rows."""
        if places.size > _FEW_CELLS:
            return list(self.cells.take(places.ravel()).to_pylist())
        data, flat = self._bytes.data, places.ravel()
        bounds = zip(self._offsets[flat].tolist(), self._offsets[flat + 1].tolist(), strict=True)
        return [str(data[start:end], "utf-8") for start, end in bounds]

    @cached_property
    def _column_starts(self) -> Indexes:
        return np.arange(self.width) * self.height

    @cached_property
    def _offsets(self) -> NDArray[np.int32]:
        return np.frombuffer(self.cells.buffers()[1], np.int32, len(self.cells) + 1)

    @cached_property
    def _bytes(self) -> NDArray[np.uint8]:
        return np.frombuffer(memoryview(self.cells.buffers()[2] or b"")[: self._offsets[-1]] or b" ", np.uint8)

    @cached_property
    def _ends(self) -> NDArray[np.uint8]:
        """The classes of each cell's first and last bytes."""
        ends = (self._bytes.take(at, mode="clip").tobytes() for at in (self._offsets[:-1], self._offsets[1:] - 1))
        classes = [np.frombuffer(end.translate(_BYTE_CLASSES), np.uint8) for end in ends]
        return (classes[0] | classes[1]).reshape(self.filled.shape) * self.filled

    @cached_property
    def _with_nulls(self) -> pa.StringArray:
        valid = pa.py_buffer(np.packbits(self.filled, bitorder="little"))
        return pa.Array.from_buffers(pa.string(), len(self.cells), [valid, *self.cells.buffers()[1:]])


def read_grids(file: InputFile) -> list[Grid]:
    """The sheets of a workbook, of delimited text, or of SpreadsheetML or HTML."""
    if file.kind is Kind.MARKUP:
        return [_of_sheet(file, sheet) for sheet in markup_sheets(file)]
    file.require_data()
    if is_workbook(file):
        return [_of_sheet(file, sheet) for sheet in read_sheets(file)]
    text = file.read_text().lstrip("\ufeff")
    ends_inside_line = not text.endswith(("\n", "\r"))
    return [_of_regular_text(text, ends_inside_line) or _of_sheet(file, read_sheets(file)[0], ends_inside_line)]


def _of_regular_text(text: str, ends_inside_line: bool) -> Grid | None:
    """The grid of a file whose rows are all of one width and soundly quoted, or None. Arrow reads such a file fast."""
    opening, data = text[:_OPENING], text.encode(errors="replace")
    delimiter = choose_delimiter(opening)
    codes = np.frombuffer(data, np.uint8)
    lines = int(np.count_nonzero(codes == ord("\n"))) + ends_inside_line
    is_too_large = lines * opening.partition("\n")[0].count(delimiter) > MAX_CELLS
    if is_too_large or f'{delimiter} "' in opening or b"\0" in data or np.count_nonzero(codes == ord('"')) % 2:
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(autogenerate_column_names=True, use_threads=False, block_size=len(data) + 1),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False),
            _AS_TEXT,
        )
    except pa.ArrowInvalid:
        return None
    height, width = table.shape
    if width > MAX_COLUMNS or not height:
        return None
    cells = pc.utf8_trim_whitespace(pa.concat_arrays([chunk for column in table.columns for chunk in column.chunks]))
    grid = Grid("", cells, np.arange(1, height + 1), np.full(height, width), ends_inside_line=ends_inside_line)
    # A cell with a line break and a rowful of delimiters may be rows that a stray quotation mark has swallowed.
    if height != lines and any(cell.count(delimiter) >= width - 1 for cell in grid.cells_with_breaks()):
        return None
    return grid if grid.filled[1:].any() else None


def _of_sheet(file: InputFile, sheet: Sheet, ends_inside_line: bool = False) -> Grid:
    shown = _as_shown(sheet)
    numbers = [number for number, row in enumerate(shown, 1) if any(row)]
    rows = pa.array([shown[number - 1] for number in numbers], pa.list_(pa.string()))
    offsets = rows.offsets.to_numpy().astype(np.int64)
    lengths = np.diff(offsets)
    columns = np.arange(min(lengths.max(initial=0), MAX_COLUMNS))[:, None]
    if len(columns) * len(rows) > MAX_CELLS:
        raise too_many_cells(file)
    places = np.where(columns < lengths, offsets[:-1] + columns, offsets[-1])
    cells = pc.utf8_trim_whitespace(pa.concat_arrays([rows.values, _EMPTY_CELL]).take(places.ravel()))
    return Grid(
        sheet.name, cells, np.array(numbers, np.int64), lengths, sheet.hidden, sheet.cut_short, ends_inside_line
    )


def _as_shown(sheet: Sheet) -> list[list[str]]:
    """Its rows, with a name or date that is merged down several given to each. An amount counts once."""
    rows = [list(row) for row in sheet.rows] if sheet.merges else sheet.rows
    for top, bottom, column in sheet.merges:
        below = rows[top + 1 : bottom + 1]
        if below and column < len(rows[top]) and parse_amount(text := rows[top][column]) is None:
            for row in filter(any, below):
                row += [""] * (column + 1 - len(row))
                row[column] = text
    return rows
