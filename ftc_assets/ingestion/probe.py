"""Tries a source's `download` on only the start of each file, to see that its addresses and headings still hold."""

import struct
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from ftc_assets.errors import FetchError, FtcError
from ftc_assets.fetching.findings import Finding
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.parts import Part, sort_into_parts
from ftc_assets.ingestion.source import Source
from ftc_assets.pipeline.step import Run
from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.reading.tables import find_columns

OPENING_BYTES = 2**16
_LARGEST_WORKBOOK = 2**24
_WORKBOOK_OPENINGS = ("[Content_Types]", "_rels/", "docProps/", "xl/", "mimetype")
_ZIP_ENTRY = struct.Struct("<4s4xH16xHH")
_DEFLATED = 8


def probe_source(source: Source, run: Run) -> list[Finding]:
    downloader = _Prober(run, source)
    try:
        source.download(downloader)
    except FtcError as error:
        downloader.findings.append(Finding.of("download", error))
    return downloader.findings + [Finding(name, "absent", "optional, and not on offer") for name in downloader.absent]


class _Prober(Downloader):
    is_probe = True

    def __init__(self, run: Run, source: Source) -> None:
        super().__init__(run, source, [], {})
        self.findings: list[Finding] = []

    def go_without(self, label: str, error: FetchError) -> None:
        self.findings.append(Finding.of(label, error, costs_source=False))

    def attach(self, path: Path, url: str, part: Part | None = None) -> None:
        self.findings.append(Finding(part.name if part else path.name, "ok", "the list has the expected form"))

    def _fetch(self, url: str, part: Part | None, name: str, options: dict[str, Any]) -> None:
        path, opening = self._new_path(name), self.http.peek(url, OPENING_BYTES, slow=True, **options)
        path.write_bytes(opening)
        file, is_whole = InputFile.at(path), len(opening) < OPENING_BYTES
        # A workbook's headings cannot be read without its end.
        if not is_whole and (file.kind is Kind.XLS or _first_member(opening)[0].startswith(_WORKBOOK_OPENINGS)):
            self.http.download(url, path, limit=_LARGEST_WORKBOOK, slow=True, **options)
            file, is_whole = InputFile.at(path), True
        label = part.name if part else name
        try:
            self.findings.append(Finding(label, "ok", self._judge(file, part, is_whole)))
        except FtcError as error:
            self.findings.append(Finding.of(label, error))

    def _judge(self, file: InputFile, part: Part | None, is_whole: bool) -> str:
        file.require_data()
        unchecked = "the address answers; its content was not checked"
        if part is None or part.layout is None:
            return unchecked
        if is_whole:
            found, _ = sort_into_parts(self.source.parts, [(file, part.name)])
            file = found.get(part.name, [file])[0]
        elif file.kind is Kind.ZIP:
            member, content = _first_member(file.head)
            # A zip of many files may open with one that is not the table.
            if not content or not member.lower().endswith((".csv", ".txt", ".json")) or "/" in member:
                return unchecked
            file.path.write_bytes(content)
            file = replace(file, name=member)
        columns = find_columns(file, part.layout)
        part.layout.require(file, columns)
        return f"has {len(columns)} of the {len(part.layout.columns)} columns that can be read"


def _first_member(opening: bytes) -> tuple[str, bytes]:
    """The name and first bytes of a zip's first file. `zipfile` needs the end of a zip."""
    if not opening.startswith(b"PK\x03\x04") or len(opening) < _ZIP_ENTRY.size:
        return "", b""
    _, method, name_length, extra_length = _ZIP_ENTRY.unpack_from(opening)
    rest = opening[_ZIP_ENTRY.size :]
    name, body = rest[:name_length].decode(errors="replace"), rest[name_length + extra_length :]
    try:
        return name, zlib.decompressobj(-zlib.MAX_WBITS).decompress(body, OPENING_BYTES) if method == _DEFLATED else b""
    except zlib.error:
        return name, b""
