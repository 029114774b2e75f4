"""The floor for reading files: pyarrow streaming every column to Parquet as text, with no cleaning and no checks.

Usage: python -m benchmarks.floors FILE...
"""

import csv
import io
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet as pq

BLOCK_BYTES = 16 * 2**20


def members(path: Path) -> Iterator[tuple[str, Callable[[], IO[bytes]]]]:
    if not zipfile.is_zipfile(path):
        yield path.name, partial(path.open, "rb")
        return
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.endswith((".csv", ".txt", ".json")):
                yield name, partial(archive.open, name)


def delimited_batches(name: str, reopen: Callable[[], IO[bytes]]) -> Iterator[pa.RecordBatch]:
    delimiter = "\t" if name.endswith(".txt") else ","
    with reopen() as stream:
        width = len(next(csv.reader([stream.readline().decode("latin-1")], delimiter=delimiter)))
        names = [str(position) for position in range(width)]
        encoding = "latin-1" if name.startswith("edubase") else "utf8"
        yield from pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(column_names=names, block_size=BLOCK_BYTES, encoding=encoding),
            pyarrow.csv.ParseOptions(delimiter=delimiter, quote_char=delimiter == "," and '"'),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )


def json_batches(reopen: Callable[[], IO[bytes]]) -> Iterator[pa.RecordBatch]:
    """pyarrow reads JSON Lines only, so take away the array's punctuation."""
    with reopen() as stream:
        lines = stream.read().removeprefix(b"\xef\xbb\xbf[").removesuffix(b"]").replace(b"\n,{", b"\n{")
    yield from pyarrow.json.read_json(io.BytesIO(lines), pyarrow.json.ReadOptions(block_size=BLOCK_BYTES)).to_batches()


def stream_to_parquet(path: Path, target: Path) -> None:
    for name, reopen in members(path):
        batches = json_batches(reopen) if name.endswith(".json") else delimited_batches(name, reopen)
        first = next(batches)
        with pq.ParquetWriter(target, first.schema) as writer:
            writer.write_batch(first)
            for batch in batches:
                writer.write_batch(batch)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for file in sys.argv[1:]:
            stream_to_parquet(Path(file), Path(scratch, "floor.parquet"))
