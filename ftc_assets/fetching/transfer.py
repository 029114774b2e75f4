"""One file on its way to disk, which can be taken up where it broke off."""

import glob
import hashlib
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from requests import Response

_RANGE = re.compile(r"bytes (\d+)-(\d+)/(\d+)")
_WORTH_SHELVING = 2**20
_NAME_DIGITS = 24


@dataclass(frozen=True)
class Download:
    sha256: str
    size: int
    validators: dict[str, str]
    """Request headers that ask for the file again only if it has changed."""


class Transfer:
    """A download in pieces, which are joined only if they meet exactly and are shown to be of one edition."""

    def __init__(self, url: str, target: Path, shelf: Path | None) -> None:
        """While it is unfinished, a large file is also kept under a name that starts with `shelf`."""
        self.size = 0
        self.total: int | None = None
        self.target = target
        self._url = url
        self._shelf = shelf
        self._checksum = hashlib.sha256()
        self._marks: dict[str, str] = {}
        self._edition: str | None = None
        self._broke_off = False

    @property
    def can_resume(self) -> bool:
        return bool(self.size and self._edition)

    @property
    def is_short(self) -> bool:
        return self.total is not None and self.size < self.total

    def headers(self) -> dict[str, str]:
        """What the next request must ask. Ranges count bytes as sent, so compression would misplace them."""
        plain = {"Accept-Encoding": "identity"} if self._broke_off else {}
        return plain | ({"Range": f"bytes={self.size}-", "If-Range": str(self._edition)} if self.can_resume else {})

    def accepts(self, reply: Response) -> bool:
        """Get ready for the reply's body. False if it is a piece that does not fit, so that the file starts again."""
        marks = {name: reply.headers[name] for name in ("ETag", "Last-Modified") if name in reply.headers}
        is_plain = reply.headers.get("Content-Encoding", "identity") == "identity"
        self._broke_off = True
        if reply.status_code in (HTTPStatus.PARTIAL_CONTENT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE):
            piece = _RANGE.fullmatch(reply.headers.get("Content-Range", ""))
            if piece and int(piece[1]) == self.size and self.total in (None, int(piece[3])):
                self.total = int(piece[3])
                if self.can_resume and is_plain and marks.items() <= self._marks.items():
                    return True
            self._edition = None
            return False
        length = reply.headers.get("Content-Length", "")
        self.size, self.total = 0, int(length) if length.isdecimal() and is_plain else None
        self._checksum, self._marks = hashlib.sha256(), marks
        self._edition = _strong_validator(reply) if is_plain and reply.request.method == "GET" else None
        return True

    def write(self, chunks: Iterator[bytes]) -> Iterator[None]:
        """Append the chunks to the file, pausing after each."""
        if not self.size:
            # Another run may be copying the old bytes from the shelf.
            self.target.unlink(missing_ok=True)
        with self.target.open("ab") as file:
            self._shelve()
            for chunk in chunks:
                file.write(chunk)
                self._checksum.update(chunk)
                self.size += len(chunk)
                yield

    def finished(self) -> Download:
        self.clear_shelf()
        asks = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
        return Download(self._checksum.hexdigest(), self.size, {asks[name]: mark for name, mark in self._marks.items()})

    def take_up(self) -> None:
        """Start from what an earlier run left on the shelf. It is copied, since that run may still be writing it."""
        for note_file in self._shelved(".json"):
            with suppress(OSError):
                note = note_file.read_bytes()
                shutil.copyfile(self._shelf_for(note, ".part"), self.target)
                self.total, self._marks, self._edition = json.loads(note)
                with self.target.open("rb") as file:
                    self._checksum, self.size = hashlib.file_digest(file, "sha256"), file.tell()
                self._broke_off = True

    def clear_shelf(self) -> None:
        for file in (*self._shelved(".json"), *self._shelved(".part")):
            with suppress(OSError):
                file.unlink()

    def _shelve(self) -> None:
        """Give the growing file a second name, which outlasts this run even if it is killed."""
        self.clear_shelf()
        if self._shelf and self._edition and (self.total or 0) >= _WORTH_SHELVING:
            note = json.dumps([self.total, self._marks, self._edition]).encode()
            with suppress(OSError):
                self._shelf.parent.mkdir(parents=True, exist_ok=True)
                self._shelf_for(note, ".part").hardlink_to(self.target)
                self._shelf_for(note, ".json").write_bytes(note)

    def _shelf_for(self, note: bytes, suffix: str) -> Path:
        """A path on the shelf, named for the URL and edition so that no other's bytes can be taken for its own."""
        return Path(f"{self._shelf}.{hashlib.sha256(self._url.encode() + note).hexdigest()[:_NAME_DIGITS]}{suffix}")

    def _shelved(self, suffix: str) -> list[Path]:
        pattern = f".{'[0-9a-f]' * _NAME_DIGITS}{suffix}"
        return list(self._shelf.parent.glob(glob.escape(self._shelf.name) + pattern)) if self._shelf else []


def _strong_validator(reply: Response) -> str | None:
    """What names this edition alone, as a weak ETag or a time within the second of the reply does not."""
    if (tag := reply.headers.get("ETag")) and not tag.startswith("W/"):
        return tag
    modified = reply.headers.get("Last-Modified")
    return modified if modified != reply.headers.get("Date") else None
