"""What discovery finds: pages, and the files that they link to."""

import re
from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal, Self
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from pydantic import BaseModel

from ftc_assets import clock
from ftc_assets.sources.spending.titles import is_another_kind

_SPREADSHEET = re.compile(r"\.(csv|tsv|xlsx?|xlsm|xlsb|ods|zip)$", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(pdf|docx?|odt|rtf|pptx?|xml|rdf|json|jpe?g|png)$", re.IGNORECASE)
_NAMELESS = re.compile(r"download(\.aspx)?|uc|export|csv|rows\.csv|file|\d+", re.IGNORECASE)

ListingState = Literal["ok", "blocked", "moved", "failing", "empty"]


class Link(BaseModel, frozen=True):
    """A file, as a page lists it."""

    url: str
    title: str
    published: datetime | None = None
    revision: str = ""
    """Changes when the listing gives reason to think that the file has."""
    guessed: bool = False
    """Made from a pattern, so it may never have existed."""
    sniffed: bool = False
    """Its address could have been a page's, and its first bytes showed it to be a file."""
    document: bool = False
    """Its bytes or its listing say that it is no spreadsheet, though its address may not."""
    dropped_for: tuple[str, ...] | None = None
    """If its page no longer lists it, the URLs that the page gained at the same time."""

    @property
    def name(self) -> str:
        """The last part of its address, or its title where that part would be the same for every file."""
        own = file_name(self.url)
        return (_NAMELESS.fullmatch(own) and re.sub(r"\W+", "-", self.title[:100]).strip("-")) or own

    @property
    def is_another_kind(self) -> bool:
        return is_another_kind(self.title, self.name)

    @property
    def may_be_return(self) -> bool:
        return not (self.is_document or self.is_another_kind)

    @property
    def is_document(self) -> bool:
        return is_document(self.url) or (self.document and not is_spreadsheet(self.url))


class Page(BaseModel, frozen=True):
    """A page or a dataset that lists files."""

    title: str = ""
    updated: datetime | None = None
    links: tuple[Link, ...] = ()
    withdrawn: bool = False
    searched: bool = False
    """Found by search, which also finds the pages that a publisher shares with another."""

    def remembering(self, previous: Self | None) -> Self:
        """The page with the links that it has dropped. Those that took their place are newer, whatever their date."""
        known = {link.url: link for link in previous.links} if previous else {}
        listed = {link.url: link for link in self.links}
        gained = tuple(url for url in listed if url not in known)
        dropped = [link for url, link in known.items() if url not in listed and link.dropped_for is None]
        known |= {link.url: link.model_copy(update={"dropped_for": gained}) for link in dropped}
        if dropped:
            now = clock.now()
            listed |= {url: listed[url].model_copy(update={"published": now}) for url in gained}
        return self.model_copy(update={"links": tuple((known | listed).values())})


class Listing(BaseModel):
    """All that was ever found for one publisher. A page that disappears is remembered."""

    pages: dict[str, Page] = {}
    dead_ends: list[str] = []
    """The pages that were gone or had no files, at the last look."""
    failures: list[str] = []
    """The requests that failed at the last look."""
    state: ListingState | None = None
    """How the last whole look went."""
    moved_to: str | None = None
    """The page at which its files were found instead of the listed one."""
    looked_at: datetime | None = None
    stopped: bool = False
    """The user no longer follows the publisher."""


def file_name(url: str) -> str:
    return unquote(PurePosixPath(urlsplit(url).path).name) or url


def is_spreadsheet(url: str) -> bool:
    return bool(_SPREADSHEET.search(file_name(url)))


def is_document(url: str) -> bool:
    return bool(_DOCUMENT.search(file_name(url)))


def web_address(link: str | None, base: str = "") -> str | None:
    """The whole URL without its fragment, or None for an empty, malformed or `mailto:` link."""
    try:
        url = urldefrag(urljoin(base, link.strip())).url if link and link.strip() else ""
    except ValueError:
        return None
    return url if url.lower().startswith(("http://", "https://")) else None
