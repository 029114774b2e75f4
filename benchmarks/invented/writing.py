"""Turns invented columns into the bytes of a file."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.invented.dice import as_text, joined

Columns = Mapping[str, object]
"""Each heading's column, or one value for all of its rows. No text holds a quotation mark or a backslash."""
_BATCH_ROWS = 50_000


def in_batches(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(_BATCH_ROWS, len(rows), _BATCH_ROWS))


def filled(template: str, **columns: object) -> pa.Array:
    """The template once for each row, with each `$name` replaced."""
    pieces = re.split(r"\$([a-z_]+)", template)
    return joined(*(columns[piece] if at % 2 else piece for at, piece in enumerate(pieces)))


def as_bytes(texts: pa.Array) -> bytes:
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(texts)], texts), "")
    return whole[0].as_buffer().to_pybytes()


def delimited(
    batches: Iterable[Columns], by: str = ",", quote: str = '"', quote_header: bool = True
) -> Iterator[bytes]:
    for number, columns in enumerate(batches):
        if number == 0:
            yield (by.join(f"{quote}{name}{quote}" if quote_header else name for name in columns) + "\r\n").encode()
        cells = pc.binary_join_element_wise(
            *map(as_text, columns.values()), quote + by + quote, null_handling="replace"
        )
        yield as_bytes(joined(quote, cells, quote + "\r\n"))


def write_file(path: Path, content: Iterable[bytes]) -> Path:
    with path.open("wb") as file:
        file.writelines(content)
    return path


def write_zip(path: Path, members: Mapping[str, Iterable[bytes]], mode: str = "w") -> Path:
    with zipfile.ZipFile(path, mode, zipfile.ZIP_DEFLATED, compresslevel=2) as archive:
        for name, content in members.items():
            with archive.open(name, "w") as member:
                member.writelines(content)
    return path


def json_array(batches: Iterable[pa.Array], between: str = ",") -> Iterator[bytes]:
    pieces = (as_bytes(joined(between, objects)) for objects in batches)
    return chain([b"[", next(pieces)[len(between) :]], pieces, [b"]"])
