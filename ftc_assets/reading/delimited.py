"""Streams a CSV or tab-separated file, of any size, as batches of rows."""

import codecs
import csv
import io
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ftc_assets.reading.files import HEAD_BYTES, InputFile
from ftc_assets.reading.layout import MAX_TITLE_ROWS, Layout
from ftc_assets.reading.quotes import was_quoted_on_saving, with_quotes_closed
from ftc_assets.reading.rows import ROW, Rows
from ftc_assets.reading.sheets import DELIMITERS

LARGEST_SAVED_BYTES = 100 * 2**20
"""People may have saved a file up to this size again, in any encoding. A larger one must be UTF-8."""
_BATCH_ROWS = 200_000
_BLOCK_BYTES = 2**20
_MAX_RAGGED_ROWS = 100_000
_LONG_ROW = f"has a row longer than the limit of {_BLOCK_BYTES >> 20} MB"


@dataclass(frozen=True)
class Shape:
    delimiter: str
    quoted: bool
    header: list[str]
    found: dict[str, int]
    rows_above: int
    bytes_above: int


def find_shape(opening: str, layout: Layout) -> Shape:
    """The separator and header that give the most of the wanted columns."""
    lines = list(islice(io.StringIO(opening, newline=""), 4 * MAX_TITLE_ROWS))
    shapes = []
    for delimiter in DELIMITERS:
        quoted = layout.quoted or delimiter != "\t" or was_quoted_on_saving("".join(lines))
        reader = _reader(lines, delimiter, quoted)
        rows, lines_read = [], [0]
        for row in islice(reader, MAX_TITLE_ROWS):
            rows.append(row)
            lines_read.append(reader.line_num)
        index, found = layout.find_header(rows)
        above, header = index + 1, rows[index] if rows else []
        if layout.positions and layout.missing(found):
            above = next((n for n, row in enumerate(rows) if len(row) >= len(layout.positions) and any(row)), -1)
            if above < 0:
                continue
            header = [*layout.positions, *[""] * (len(rows[above]) - len(layout.positions))]
            found = layout.locate(header)
        size = len("".join(lines[: lines_read[min(above, len(rows))]]).encode())
        shapes.append(Shape(delimiter, quoted, header, found, above, size))
    return max(shapes, key=lambda shape: len(shape.found), default=Shape(",", True, [], {}, 0, 0))


def read_delimited(file: InputFile, layout: Layout) -> Iterator[Rows]:
    with _as_utf8(file) as stream:
        shape = find_shape(stream.read(HEAD_BYTES).decode(errors="ignore").removeprefix("\ufeff"), layout)
        layout.require(file, shape.found)
        stream.seek(0)
        mark = len(codecs.BOM_UTF8) * (stream.read(3) == codecs.BOM_UTF8)
        stream.seek(mark + shape.bytes_above)
        checked = shape.quoted and file.size <= LARGEST_SAVED_BYTES
        body = io.BytesIO(with_quotes_closed(file, stream.read(), shape.delimiter)) if checked else stream
        try:
            yield from _Batches(file, layout, shape, body)
        except pa.ArrowInvalid as error:
            cause = _LONG_ROW if "straddl" in str(error) else f"could not be read as UTF-8 rows ({str(error)[:200]})"
            raise file.unreadable(cause) from error


def _reader(lines: Iterable[str], delimiter: str, quoted: bool) -> Any:
    return csv.reader(lines, delimiter=delimiter, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE)


@contextmanager
def _as_utf8(file: InputFile) -> Iterator[IO[bytes]]:
    if file.size <= LARGEST_SAVED_BYTES:
        yield io.BytesIO(file.read_utf8().replace(b"\0", b""))
    else:
        with file.open() as stream:
            yield stream


class _Watched(io.RawIOBase):
    """Remembers how the stream ended, to tell a file that was cut short. It drops NUL bytes."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._reading = threading.Lock()
        self.last_byte = b""

    def close(self) -> None:
        """Ends pyarrow's reading ahead, whose thread aborts the process if it is still at work when that ends."""
        with self._reading:
            self._stream = io.BytesIO()

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        chunks = (chunk.replace(b"\0", b"") for chunk in iter(lambda: self._stream.read(size), b""))
        with self._reading:
            data = next(filter(None, chunks), b"")
        self.last_byte = data[-1:] or self.last_byte
        return data


class _Batches:
    """A file's rows in batches. pyarrow reads the regular ones; those of another width are mended or marked here."""

    def __init__(self, file: InputFile, layout: Layout, shape: Shape, stream: IO[bytes]) -> None:
        self._file, self._layout, self._shape = file, layout, shape
        self._stream = _Watched(stream)
        self._ragged: deque[tuple[int, str]] = deque()
        self._next_number = 1
        self._names = [str(position) for position in range(len(shape.header))]
        self._wanted = pa.schema((str(position), pa.large_string()) for position in set(shape.found.values()))

    def __iter__(self) -> Iterator[Rows]:
        waiting: list[pa.RecordBatch] = []
        with closing(self._stream):
            for batch in self._open():
                if sum(map(len, waiting)) >= _BATCH_ROWS:
                    yield self._rows(waiting, last=False)
                    waiting = []
                waiting.append(batch)
        yield self._rows(waiting, last=True)

    def _open(self) -> Iterator[pa.RecordBatch]:
        try:
            yield from pyarrow.csv.open_csv(
                self._stream,
                pyarrow.csv.ReadOptions(column_names=self._names, block_size=_BLOCK_BYTES, use_threads=False),
                pyarrow.csv.ParseOptions(
                    delimiter=self._shape.delimiter,
                    quote_char='"' if self._shape.quoted else False,
                    newlines_in_values=self._shape.quoted,
                    ignore_empty_lines=False,
                    invalid_row_handler=self._note_ragged,
                ),
                pyarrow.csv.ConvertOptions(
                    include_columns=self._wanted.names,
                    column_types=self._wanted,
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
        except pa.ArrowInvalid:
            if self._stream.last_byte:
                raise

    def _note_ragged(self, row: Any) -> str:
        self._ragged.append((row.number, row.text))
        return "skip" if len(self._ragged) <= _MAX_RAGGED_ROWS else "error"

    def _rows(self, batches: list[pa.RecordBatch], last: bool) -> Rows:
        count = sum(map(len, batches))
        skipped = [number for number, _ in self._ragged]
        numbers = np.arange(self._next_number, self._next_number + count + len(skipped))
        numbers = numbers[~np.isin(numbers, skipped)][:count]
        self._next_number = int(numbers[-1]) + 1 if count else self._next_number
        ragged = []
        while self._ragged and (last or self._ragged[0][0] < self._next_number):
            ragged.append(self._ragged.popleft())

        read = pa.Table.from_batches(batches, self._wanted)
        cells = {column: read[str(position)] for column, position in self._shape.found.items()}
        regular = Rows.build(self._file.name, self._layout.columns, cells, numbers + self._shape.rows_above)
        if not ragged:
            return regular
        is_blank = regular.frame[list(self._layout.columns)].isna().all(axis="columns")
        rows = Rows.concat([regular, self._mended(ragged, set(numbers[is_blank.to_numpy()].tolist()))])
        rows.frame = rows.frame.sort_values(ROW, ignore_index=True)
        return rows

    def _split(self, text: str) -> list[list[str]]:
        """The cells of a ragged row, and of any rows that an open quotation mark in it has swallowed."""
        delimiter, quoted = self._shape.delimiter, self._shape.quoted
        if quoted and self._file.size > LARGEST_SAVED_BYTES:
            text = with_quotes_closed(self._file, f"{text}\n".encode(), delimiter).decode()
        try:
            return list(_reader(io.StringIO(text, newline=""), delimiter, quoted)) or [[]]
        except csv.Error:
            # A cell is past the csv module's limit.
            return [text.split(delimiter)]

    def _mended(self, ragged: list[tuple[int, str]], blank: set[int]) -> Rows:
        header, width = self._shape.header, len(self._shape.header)
        named = max(position for position, name in enumerate(header) if name.strip()) + 1
        named = max(self._shape.found.values()) + 1 if self._layout.spare_headings else named
        numbers: list[int] = []
        records: list[list[str]] = []
        previous = 0
        for number, cells in ((number, cells) for number, text in ragged for cells in self._split(text)):
            follows = number > previous and all(between in blank for between in range(previous + 1, number))
            continues = not self._shape.quoted and records and follows
            if continues and cells and len(records[-1]) + len(cells) - 1 <= width:
                records[-1][-1:] = [f"{records[-1][-1]} {cells[0]}", *cells[1:]]
            elif any(cell.strip() for cell in cells):
                numbers.append(number)
                records.append(self._layout.gathered(cells, self._shape.found, width))
            previous = number

        problems = [
            None
            if len(cells) >= named and not any(cell.strip() for cell in cells[width:])
            else f"has {len(cells)} cells where the header has {named}"
            for cells in records
        ]
        ends_file = records and previous >= self._next_number and self._stream.last_byte not in b"\r\n"
        if ends_file and 1 < len(records[-1]) < named:
            raise self._file.unreadable(f"is cut short: it ends inside row {numbers[-1] + self._shape.rows_above}")
        columns = {
            column: pa.array([cells[at] if at < len(cells) else None for cells in records], pa.large_string())
            for column, at in self._shape.found.items()
        }
        shown = [number + self._shape.rows_above for number in numbers]
        return Rows.build(self._file.name, self._layout.columns, columns, shown, pa.array(problems, pa.large_string()))
