"""What discovery finds: pages, and the files that they link to."""

import re
from datetime import UTC, datetime
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel

from ftc_assets.spending.titles import is_another_kind

_SPREADSHEET = re.compile(r"\.(csv|tsv|xlsx?|xlsm|xlsb|ods|zip)$", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(pdf|docx?|odt|rtf|pptx?)$", re.IGNORECASE)


class Link(BaseModel, frozen=True):
    url: str
    title: str
    published: datetime | None = None
    revision: str = ""
    """Changes when the listing gives reason to think that the file has."""
    guessed: bool = False
    """Made from a pattern, so it may never have existed."""

    @property
    def name(self) -> str:
        return file_name(self.url)

    @property
    def is_another_kind(self) -> bool:
        return is_another_kind(self.title, self.name)

    @property
    def is_document(self) -> bool:
        return bool(_DOCUMENT.search(self.name))


class Page(BaseModel, frozen=True):
    title: str = ""
    updated: datetime | None = None
    links: tuple[Link, ...] = ()
    withdrawn: bool = False
    searched: bool = False
    """Found by search, which also finds the pages that a publisher shares with another."""


class Listing(BaseModel):
    """All that was ever found for one publisher. A page that disappears is remembered."""

    pages: dict[str, Page] = {}
    dead_ends: list[str] = []
    """The pages that were gone or had no files, at the last look."""
    failures: list[str] = []
    """The requests that failed at the last look."""


def file_name(url: str) -> str:
    return unquote(PurePosixPath(urlsplit(url).path).name) or url


def is_spreadsheet(url: str) -> bool:
    return bool(_SPREADSHEET.search(file_name(url)))


def is_web_address(url: str) -> bool:
    try:
        return urlsplit(url).scheme in ("http", "https")
    except ValueError:
        return False


def utc_time(text: str | None) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
