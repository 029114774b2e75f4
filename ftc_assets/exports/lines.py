"""Rows as lines of CSV or JSON. DuckDB writes them, many times faster than Python would."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.engine import side_engine
from ftc_assets.storage.database import literal

_PIECE_BYTES = 32 * 2**20
_LINES_TOGETHER = 5000
FORMULA = r"^([=@\t\r](?s:.)|[+-][\d,.]*[^\d,.])"
"""Text that a spreadsheet would run."""
_NEEDS_QUOTES = r'[,"\r\n]'


def csv_lines(rows: pa.RecordBatchReader) -> Iterator[str]:
    """The header and then the rows, many to a piece. Text that a spreadsheet would run gets an apostrophe in front."""
    header = pa.record_batch([[name] for name in rows.schema.names], rows.schema.names)
    with side_engine() as database:
        yield from _written(database, [header], _csv_line(header.schema))
        yield from _written(database, rows, _csv_line(rows.schema))


def json_lines(rows: pa.RecordBatchReader) -> Iterator[str]:
    """An object on each line, many to a piece."""
    pairs = (f"{literal(field.name)}, {with_iso_times(f'c{n}', field.type)}" for n, field in enumerate(rows.schema))
    with side_engine() as database:
        yield from _written(database, rows, f"json_object({', '.join(pairs)})::VARCHAR")


def _written(database: DuckDBPyConnection, batches: Iterable[pa.RecordBatch], line: str) -> Iterator[str]:
    for piece in _pieces(batches):
        numbered = piece.rename_columns([f"c{n}" for n in range(piece.num_columns)])
        for lines in database.from_arrow(numbered).project(f"{line} || chr(10)").to_arrow_reader(_LINES_TOGETHER):
            yield "".join(lines[0].to_pylist())


def _pieces(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Planning the query costs as much as writing twenty thousand rows, so each gets many more."""
    piece, size = [], 0
    for batch in batches:
        piece.append(batch)
        size += batch.nbytes
        if size >= _PIECE_BYTES:
            yield pa.Table.from_batches(piece)
            piece, size = [], 0
    if piece:
        yield pa.Table.from_batches(piece)


def _csv_line(schema: pa.Schema) -> str:
    cells = [_csv_cell(f"c{n}", field.type) for n, field in enumerate(schema)]
    if len(cells) == 1:
        # Readers skip a line that has nothing on it.
        return f"""coalesce(nullif({cells[0]}, ''), '""')"""
    return f"""concat({", ',', ".join(cells)})"""


def _csv_cell(name: str, kind: pa.DataType) -> str:
    value = with_iso_times(name, kind)
    if pa.types.is_primitive(kind) or pa.types.is_decimal(kind):
        return f"{value}::VARCHAR"
    if pa.types.is_nested(kind):
        return _in_quotes(f"to_json({value})::VARCHAR")
    text = f"{value}::VARCHAR"
    guarded = f"if(regexp_matches({text}, {literal(FORMULA)}), '''' || {text}, {text})"
    written = f"if(regexp_matches({text}, {literal(_NEEDS_QUOTES)}), {_in_quotes(guarded)}, {guarded})"
    # Most cells need neither, and one test tells.
    return f"if(regexp_matches({text}, {literal(f'{_NEEDS_QUOTES}|{FORMULA}')}), {written}, {text})"


def _in_quotes(text: str) -> str:
    return f"""'"' || replace({text}, '"', '""') || '"'"""


def with_iso_times(name: str, kind: pa.DataType) -> str:
    """SQL for the value, with any times in it as text that Python's `isoformat` would give."""
    if pa.types.is_timestamp(kind):
        iso = f"replace({name}::VARCHAR, ' ', 'T')"
        # DuckDB drops a fraction's trailing zeros.
        return f"if({iso} LIKE '%.%', rpad({iso}, 26, '0'), {iso})" if kind == pa.timestamp("us") else iso
    if pa.types.is_list(kind) and pa.types.is_timestamp(kind.value_type):
        return f"[{with_iso_times('item', kind.value_type)} FOR item IN {name}]"
    return name
