"""A file to be read, whether it lies on disk or inside a zip."""

import codecs
import errno
import logging
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO

from ftc_assets.errors import UnreadableFileError

MAX_UNPACKED_BYTES = 20 * 2**30
MAX_IN_MEMORY_BYTES = 256 * 2**20
HEAD_BYTES = 2**17

_ASCII = bytes(range(128))
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, UnicodeDecodeError)
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_XLS_SIGNATURES = (b"\xd0\xcf\x11\xe0", b"\x09\x00\x04\x00", b"\x09\x02\x06\x00", b"\x09\x04\x06\x00", b"\x09\x08")

# It warns of characters that it could not decode whenever a file is empty.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


class Kind(Enum):
    EMPTY = auto()
    ZIP = auto()
    XLS = auto()
    PDF = auto()
    MARKUP = auto()
    JSON = auto()
    TEXT = auto()


def decode(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    # The last has Windows-1252's £, accents and quotation marks, and no undefined byte, so no alphabet is guessed.
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "palmos"]).unicode_markup or ""


@dataclass(frozen=True)
class InputFile:
    path: Path
    name: str
    """What the publisher or the user calls it, for messages and for telling a source's files apart."""
    member: str | None = None
    zip_name: str = ""

    @property
    def outer_name(self) -> str:
        """The name of what was downloaded or added: the zip's, for a member of one."""
        return self.zip_name or self.name

    @classmethod
    def at(cls, path: Path) -> "InputFile":
        return cls(path, path.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.member is None:
            with self.path.open("rb") as stream:
                yield stream
        else:
            with self.archive() as archive, archive.open(self.member) as stream:
                yield stream

    @contextmanager
    def archive(self) -> Iterator[zipfile.ZipFile]:
        """The zip at `path`. Damage that shows only once a member is read is reported too."""
        try:
            with zipfile.ZipFile(self.path) as archive:
                if any(member.flag_bits & 1 for member in archive.infolist()):
                    raise self.unreadable("is a zip that needs a password")
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise self.unreadable(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB")
                yield archive
        except _ZIP_ERRORS as error:
            raise self.unreadable(f"is a broken or incomplete zip ({error})") from error
        except OSError as error:
            # A damaged directory can place a member before the start of the file.
            if error.errno != errno.EINVAL:
                raise
            raise self.unreadable("is a broken or incomplete zip") from error

    @cached_property
    def size(self) -> int:
        if self.member is None:
            return self.path.stat().st_size
        with self.archive() as archive:
            return archive.getinfo(self.member).file_size

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    @cached_property
    def opening(self) -> str:
        """The first few lines, good enough to recognise the file by its ASCII words."""
        return self.head[:8192].replace(b"\0", b"").decode("ascii", "ignore").strip()

    @cached_property
    def kind(self) -> Kind:
        """What the content is, whatever the name says."""
        if self.head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return Kind.ZIP
        if self.head.startswith(_XLS_SIGNATURES):
            return Kind.XLS
        if self.head.startswith(b"%PDF"):
            return Kind.PDF
        if not self.opening and len(self.head) < 8192:
            return Kind.EMPTY
        if re.match(r"<[!?a-zA-Z]", self.opening):
            return Kind.MARKUP
        return Kind.JSON if re.match(r'\[\s*(\{|\]|$)|\{\s*["}]', self.opening) else Kind.TEXT

    @property
    def is_parquet(self) -> bool:
        return self.head.startswith(b"PAR1")

    def read_bytes(self, limit: int = MAX_IN_MEMORY_BYTES) -> bytes:
        if self.size > limit:
            raise self.unreadable(f"is larger than the limit of {limit >> 20} MB")
        with self.open() as stream:
            return stream.read()

    def read_text(self) -> str:
        return decode(self.read_bytes())

    def read_utf8(self) -> bytes:
        """The text as UTF-8. Damaged UTF-8 is refused: read as Windows-1252, its every accent would be garbled."""
        data = self.read_bytes().removeprefix(codecs.BOM_UTF8)
        try:
            data.decode()
        except UnicodeDecodeError as error:
            sound = data.decode(errors="ignore").encode()
            if not sound.isascii() and len(sound.translate(None, _ASCII)) > 2 * (len(data) - len(sound)):
                line = data.count(b"\n", 0, error.start) + 1
                raise self.unreadable(f"is UTF-8, but is cut short or has a damaged byte on line {line}") from None
            return decode(data).encode()
        return data

    def unpacked(self) -> list["InputFile"]:
        """The files in a zip, or this file itself. A workbook is a zip too, but stays whole."""
        if self.kind is not Kind.ZIP or self.member is not None:
            return [self]
        with self.archive() as archive:
            members = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        if _WORKBOOK_MEMBERS.intersection(members):
            return [self]
        if not members:
            raise self.unreadable("is an empty zip")
        return [InputFile(self.path, PurePosixPath(member).name, member, self.name) for member in members]

    def require_data(self) -> None:
        """Refuse what publishers send in place of data."""
        causes = {
            Kind.EMPTY: "is empty",
            Kind.MARKUP: "is an HTML page or other markup, not the data file",
            Kind.PDF: "is a PDF, not the data file",
        }
        if self.kind in causes:
            raise self.unreadable(causes[self.kind])

    def unreadable(self, cause: str) -> UnreadableFileError:
        return UnreadableFileError(self.name, cause)
