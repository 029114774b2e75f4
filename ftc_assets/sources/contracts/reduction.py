"""Reduces a file of OCDS to what may be stored: a row for each release, with only the fields that are read."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, cast

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from ftc_assets.reading.files import HEAD_BYTES, MAX_IN_MEMORY_BYTES, MAX_UNPACKED_BYTES, InputFile, Kind, decode
from ftc_assets.sdk import BOOLEAN, INTEGER, TEXT
from ftc_assets.sources.contracts.release import ReleaseOrPackage

_REDUCED = pa.struct(
    {"line": INTEGER, "problem": TEXT, "ocid": TEXT, "id": TEXT, "date": TEXT}
    | {"compiled": BOOLEAN, "has_awards": BOOLEAN, "release": TEXT}
)
_RELEASES_AT_ONCE = 10_000
_GZIP = b"\x1f\x8b"
_DECODER, _ENCODER = msgspec.json.Decoder(ReleaseOrPackage), msgspec.json.Encoder()
# Each of these matches what must stay as its first group, so as not to look inside it, or else what must go.
_LEADING_ZEROS = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|(?<=[\s:,\[-])0+(?=\d)')
_HALF_A_CHARACTER = re.compile(rb"(?i)(\\ud[89ab]..\\ud[c-f]..|\\\\)|\\ud[89a-f]..")
_EMAIL = re.compile(
    rb"(?i)(\\u....|\\.)|[\w.'+-]{1,64}@[\w.-]{1,64}\.(?:[a-z]{2}|com|org|net|gov|edu|int|scot|wales|cymru|info|biz)\b"
)


def reduce_file(file: InputFile, target: Path) -> None:
    """Write the file's releases as Parquet. It is one package, or has a release or package a line; gzipped or not."""
    with pq.ParquetWriter(target, pa.schema(_REDUCED), compression="zstd", use_dictionary=False) as writer:
        for member in file.unpacked():
            rows = _rows(member)
            while batch := list(islice(rows, _RELEASES_AT_ONCE)):
                writer.write_batch(pa.RecordBatch.from_struct_array(pa.array(batch, _REDUCED)))


def _rows(file: InputFile) -> Iterator[tuple[Any, ...]]:
    is_ocds = False
    for line, document in _documents(file):
        try:
            try:
                found = list(_releases(document))
            except msgspec.DecodeError:
                # Find a Tender has written 000 as a number, and text that was cut to length can end mid-character.
                found = list(_releases(_LEADING_ZEROS.sub(rb"\1", _HALF_A_CHARACTER.sub(rb"\1", document))))
        except (msgspec.DecodeError, RecursionError):
            raise file.unreadable(f"is cut short, or has something other than JSON, from line {line}") from None
        is_ocds = is_ocds or not found or any(not isinstance(release, str) for release in found)
        for release in found:
            yield (line, release, *[None] * 6) if isinstance(release, str) else (line, None, *_stored(release))
    if not is_ocds:
        raise file.unreadable("is not in the expected format, which is OCDS: nothing in it is a release with an `ocid`")


def _releases(document: bytes | msgspec.Raw) -> Iterator[ReleaseOrPackage | str]:
    """Each release, or why it cannot be read."""
    try:
        found = _DECODER.decode(document)
    except msgspec.ValidationError as error:
        yield f"is not an OCDS release: {error}"
        return
    if found.releases is not msgspec.UNSET or found.records is not msgspec.UNSET:
        for inner in found.releases or found.records or ():
            yield from _releases(inner)
    else:
        yield found if found.ocid else "has no ocid"


def _stored(release: ReleaseOrPackage) -> tuple[Any, ...]:
    text = _ENCODER.encode(release)
    if b"@" in text:
        text = _EMAIL.sub(rb"\1", text)
    compiled = "compiled" in (release.tag or ())
    return release.ocid, str(release.id or ""), release.date or None, compiled, bool(release.awards), text


def _documents(file: InputFile) -> Iterator[tuple[int, bytes]]:
    """Each JSON text, as UTF-8, with the number of its first line."""
    is_gzip = file.head.startswith(_GZIP)
    file.require_data()
    if not is_gzip and file.kind is not Kind.JSON:
        raise file.unreadable("is not in the expected format, which is OCDS as JSON")
    try:
        with file.open() as raw:
            stream = raw
            if is_gzip:
                stream = io.BufferedReader(cast(Any, gzip.GzipFile(fileobj=raw)), HEAD_BYTES)
            elif b"\0" in file.head:
                stream = io.BytesIO(file.read_text().encode())
            lines = _lines(file, stream)
            number, first = next(lines, (1, b""))
            first = first.removeprefix(codecs.BOM_UTF8).strip()
            if first.startswith(b"{") and first.endswith(b"}"):
                yield from chain([(number, first)], lines)
                return
            whole = bytearray(first)
            for _, line in lines:
                whole += line
                if len(whole) > MAX_IN_MEMORY_BYTES:
                    raise _too_large(file)
            yield number, b'{"releases":' + whole + b"}" if first.startswith(b"[") else bytes(whole)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise file.unreadable(f"is a broken or incomplete gzip file ({error})") from error


def _lines(file: InputFile, stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    number = size = 0
    while line := stream.readline(MAX_IN_MEMORY_BYTES):
        number, size = number + 1, size + len(line)
        if len(line) == MAX_IN_MEMORY_BYTES or size > MAX_UNPACKED_BYTES:
            raise _too_large(file)
        if not line.isspace():
            yield number, line if line.isascii() else _as_utf8(line)


def _as_utf8(line: bytes) -> bytes:
    """The line as UTF-8. Contracts Finder sends stray bytes, which must not garble the accents beside them."""
    text = line.decode(errors="replace")
    if "\ufffd" not in text:
        return line
    return (decode(line) if text.replace("\ufffd", "").isascii() else text).encode()


def _too_large(file: InputFile) -> Exception:
    limits = f"{MAX_IN_MEMORY_BYTES >> 20} MB for one JSON text, or {MAX_UNPACKED_BYTES >> 30} GB in all"
    return file.unreadable(f"is past the limit of {limits}")
