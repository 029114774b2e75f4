"""One file on its way to disk, which can be taken up where it broke off."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from requests import Response

_RANGE = re.compile(r"bytes (\d+)-(\d+)/(\d+)")
_WORTH_SETTING_ASIDE = 2**20


@dataclass(frozen=True)
class Download:
    sha256: str
    size: int
    validators: dict[str, str]
    """Request headers that ask for the file again only if it has changed."""


class Transfer:
    """Bytes are joined only if the publisher shows that they are of the same edition, and meet exactly."""

    def __init__(self, url: str, target: Path) -> None:
        self.size = 0
        self.total: int | None = None
        self.target = target
        self._url = url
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
        """Pauses after each chunk."""
        with self.target.open("ab" if self.size else "wb") as file:
            for chunk in chunks:
                file.write(chunk)
                self._checksum.update(chunk)
                self.size += len(chunk)
                yield

    def finished(self) -> Download:
        asks = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
        return Download(self._checksum.hexdigest(), self.size, {asks[name]: mark for name, mark in self._marks.items()})

    @contextmanager
    def kept_at(self, shelf: Path | None) -> Iterator[None]:
        """Start from what an earlier run left there, and leave there what this one does not finish."""
        if shelf:
            with suppress(OSError, ValueError, LookupError):
                self._take_up(shelf)
        try:
            yield
        except BaseException:
            if shelf and self.can_resume and self.size >= _WORTH_SETTING_ASIDE:
                with suppress(OSError):
                    self._set_aside(shelf)
            raise

    def _take_up(self, shelf: Path) -> None:
        # Moving the file claims it, so two runs never write to one.
        shutil.move(shelf, self.target)
        note = json.loads(_note_of(shelf).read_bytes())
        _note_of(shelf).unlink()
        with self.target.open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256")
        if note["identity"] == _identity(self._url, checksum.hexdigest()):
            self.total, self._marks, self._edition = note["total"], note["marks"], note["edition"]
            self.size, self._checksum, self._broke_off = self.target.stat().st_size, checksum, True

    def _set_aside(self, shelf: Path) -> None:
        identity = _identity(self._url, self._checksum.hexdigest())
        note = {"identity": identity, "total": self.total, "marks": self._marks, "edition": self._edition}
        shelf.parent.mkdir(parents=True, exist_ok=True)
        _note_of(shelf).write_text(json.dumps(note), "utf-8")
        shutil.move(self.target, shelf)


def _strong_validator(reply: Response) -> str | None:
    """A weak ETag, or a time within the second of the reply, can stand for two editions."""
    if (tag := reply.headers.get("ETag")) and not tag.startswith("W/"):
        return tag
    modified = reply.headers.get("Last-Modified")
    return modified if modified != reply.headers.get("Date") else None


def _note_of(shelf: Path) -> Path:
    return shelf.with_name(f"{shelf.name}.json")


def _identity(url: str, checksum: str) -> str:
    """A digest, since a URL can hold a key."""
    return hashlib.sha256(f"{url} {checksum}".encode()).hexdigest()
