"""Whether one file is as it was written: at a glance, before each use, or thoroughly."""

import re
import zipfile
import zlib
from functools import lru_cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic_core import from_json

from ftc_assets.storage.keys import Checksum, checksum_in

MISSING, CUT_SHORT, ALTERED = "is missing", "is cut short", "is not as it was written"
_PARQUET_END = b"PAR1"


def is_from_a_parquet_reader(error: Exception) -> bool:
    """Whether DuckDB met a damaged file. It has no class for that, but names the file or the format of its headers."""
    return bool(re.search(r"datasets.*\.parquet|TProtocolException", str(error)))


def flaw_in_size(checksum: Checksum | None, size: int | None) -> str | None:
    if size is None:
        return MISSING
    if checksum and checksum.size not in (None, size):
        return CUT_SHORT if size < (checksum.size or 0) else ALTERED
    return None


def plain_flaw(key: str, file: Path) -> str | None:
    """The flaw that can be told at little cost. A kept file is hashed, as it is opened only to be parsed whole."""
    try:
        stat = file.stat()
    except FileNotFoundError:
        return MISSING
    checksum = checksum_in(key)
    if checksum is None:
        return CUT_SHORT if file.suffix == ".parquet" and not _ends_as_parquet(file, stat.st_size) else None
    if checksum.size is None:
        return None if _fits(checksum, file, stat.st_size, stat.st_mtime_ns) else ALTERED
    return flaw_in_size(checksum, stat.st_size)


def any_flaw(key: str, file: Path, checksum: Checksum | None) -> str | None:
    """The flaw that reading the whole file shows. One with no checksum need only be readable as its key's kind."""
    try:
        size = file.stat().st_size
    except FileNotFoundError:
        return MISSING
    if checksum:
        return flaw_in_size(checksum, size) or (None if checksum.fits(file) else ALTERED)
    try:
        return None if size and _is_readable(file, Path(key).suffix) else ALTERED
    except (ValueError, OSError, pa.ArrowException, zipfile.BadZipFile, zlib.error):
        return ALTERED


@lru_cache(maxsize=1024)
def _fits(checksum: Checksum, file: Path, *_version: int) -> bool:
    return checksum.fits(file)


def _ends_as_parquet(file: Path, size: int) -> bool:
    with file.open("rb") as stream:
        stream.seek(max(0, size - len(_PARQUET_END)))
        return stream.read() == _PARQUET_END


def _is_readable(file: Path, suffix: str) -> bool:
    if suffix == ".parquet":
        with pq.ParquetFile(file) as parquet:
            return sum(map(len, parquet.iter_batches())) == int(parquet.metadata.num_rows)
    if suffix == ".zip":
        with zipfile.ZipFile(file) as archive:
            return archive.testzip() is None
    if suffix == ".json":
        from_json(file.read_bytes())
    return True
