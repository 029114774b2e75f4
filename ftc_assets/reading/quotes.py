"""Quotation marks in delimited files: those that are never closed, and those that a spreadsheet added."""

import csv
import re
from collections.abc import Iterator

from ftc_assets.reading.files import InputFile

_QUOTED_CELL = re.compile(r'(?<![^\t\r\n])"((?:[^"\t]|"")*+)"(?![^\t\r\n])')


def was_quoted_on_saving(text: str) -> bool:
    """Whether tab-separated text is quoted throughout as a spreadsheet does it, and not just here and there."""
    inside, outside = "\t".join(_QUOTED_CELL.findall(text)), _QUOTED_CELL.sub("", text)
    return text.startswith('"') or ('"' not in outside and ('"' in inside or ("," in inside and "," not in outside)))


def with_quotes_closed(file: InputFile, data: bytes, delimiter: str) -> bytes:
    """The UTF-8 rows, with a mark that would swallow the rows below it closed at the end of its own line."""
    lines = data.splitlines(keepends=True)
    row_ends, mended = 0, False
    for at, line in enumerate(lines):
        if at < row_ends or line.count(b'"') % 2 == 0:
            continue
        reader = csv.reader(_from(lines, at), delimiter=delimiter, strict=True)
        try:
            next(reader)
            row_ends = at + reader.line_num
        except csv.Error:
            if at + reader.line_num > len(lines) and not data.endswith((b"\r", b"\n")):
                raise file.unreadable("is cut short, or has a quotation mark that is never closed") from None
            if reader.line_num > 1:
                text = line.rstrip(b"\r\n")
                lines[at], mended = text + b'"' + line[len(text) :], True
    return b"".join(lines) if mended else data


def _from(lines: list[bytes], first: int) -> Iterator[str]:
    yield from (lines[at].decode(errors="replace") for at in range(first, len(lines)))
    # Only a cell that is still open at the end of the file reads this.
    yield ""
