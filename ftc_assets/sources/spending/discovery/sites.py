"""Walks a publisher's own site, from a listed page to its hub, year and archive pages."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from datetime import date
from urllib.parse import urlsplit

from ftc_assets import clock
from ftc_assets.errors import ChallengeError, NotFoundError
from ftc_assets.fetching.client import Client
from ftc_assets.fetching.hosts import host_of
from ftc_assets.fetching.walls import is_page
from ftc_assets.sources.spending.discovery import govuk, portals
from ftc_assets.sources.spending.discovery.anchors import Anchor, WebPage
from ftc_assets.sources.spending.discovery.links import Link, Listing, Page, file_name, is_document, is_spreadsheet
from ftc_assets.sources.spending.discovery.relevance import (
    Stop,
    is_worth_trying,
    listed_spreadsheet,
    names_only_a_document,
    revision_of,
    seems_a_file,
)
from ftc_assets.sources.spending.discovery.sharing import Form, shared_file
from ftc_assets.sources.spending.discovery.topics import Topic, last_year_in, telling_words, topic_of
from ftc_assets.sources.spending.periods import month_of, named_period

MOST_REQUESTS = 300
"""For one publisher's pages in one run. A link that has proved to be a file is not tried again."""
_MOST_PAGE_BYTES = 5 * 2**20


class SiteWalk:
    """The walks from all of one publisher's listed pages, which share a limit and read no page twice."""

    def __init__(
        self,
        client: Client,
        listing: Listing,
        recording: Callable[[str], AbstractContextManager[None]],
        recheck: bool,
        since: date | None,
    ) -> None:
        """`recording` notes the failure of a page further on, so that the walk goes on without it."""
        self._client, self._listing, self._recording = client, listing, recording
        self._recheck, self._since = recheck, since
        self._files = {link.url: link for page in listing.pages.values() for link in page.links if link.sniffed}
        self._waiting: deque[Stop] = deque()
        self._seen: set[str] = set()
        self._requests = 0
        self._walls: dict[str, ChallengeError] = {}
        self.redirects: dict[str, str] = {}

    def pages(self, url: str) -> Iterator[tuple[str, Page]]:
        """Each page that was reached, with its files and its links to GOV.UK and to portals."""
        self._seen.add(_spelt(url))
        opened = self._open(url, url)
        if not isinstance(opened, WebPage):
            yield url, Page(links=(_link(url, "", opened),))
            return
        if _spelt(opened.url) != _spelt(url):
            self.redirects[url] = opened.url
        is_home = urlsplit(opened.url).path in ("", "/") and not urlsplit(opened.url).query
        self._waiting.append(Stop(url, opened, 0, opened.topic is Topic.SPENDING or not is_home))
        while self._waiting:
            stop = self._waiting.popleft()
            self._seen.add(_spelt(stop.page.url))
            links: dict[str, Link] = {}
            # Of two links to one file, the one that names its month gives the title.
            for anchor in sorted(stop.page.anchors, key=lambda anchor: not named_period(anchor.text)):
                if link := self._file_behind(anchor, stop):
                    links.setdefault(link.url, link)
            yield stop.url, Page(title=stop.page.title, links=tuple(links.values()))

    def _file_behind(self, anchor: Anchor, stop: Stop) -> Link | None:
        """The link's file. None if it is of no interest, or leads to a page, which is queued."""
        shared = shared_file(anchor.url)
        url, form = shared or (anchor.url, "unknown")
        words = anchor.text if shared or not is_spreadsheet(url) else f"{anchor.text} {file_name(url)}"
        if is_document(url) or (not is_spreadsheet(url) and names_only_a_document(anchor.text)):
            return None
        if is_spreadsheet(url) or form == "spreadsheet":
            return listed_spreadsheet(url, anchor, words, stop)
        if form == "document" or not is_worth_trying(anchor, stop, is_shared=bool(shared)):
            return None
        if govuk.is_page(url) or portals.is_portal(url):
            return Link(url=url, title=anchor.text)
        if url in self._files:
            return _link(url, anchor.text, "document" if self._files[url].is_document else "unknown")
        if _spelt(url) in self._seen or self._is_settled(anchor) or not self._may_ask():
            return None
        return self._try(url, anchor, stop)

    def _try(self, url: str, anchor: Anchor, stop: Stop) -> Link | None:
        self._seen.add(_spelt(url))
        with self._recording(url):
            opened = self._open(url, stop.url)
            if not isinstance(opened, WebPage):
                self._files[url] = _link(url, anchor.text, opened)
                return self._files[url]
            if opened.topic is not Topic.OTHER and host_of(url) == host_of(stop.page.url):
                is_spending = Topic.SPENDING in (opened.topic, topic_of(anchor.text)) or not telling_words(anchor.text)
                self._waiting.append(Stop(url, opened, stop.depth + 1, is_spending))
            return None
        # A file that could not be had is listed all the same, so that its month shows as missing.
        return Link(url=url, title=anchor.text) if seems_a_file(anchor) else None

    def _is_settled(self, anchor: Anchor) -> bool:
        """Whether it is older than the run wants, or is the page of a month long past, whose file is known."""
        period, year = named_period(anchor.text), last_year_in(anchor.text)
        if self._since and (period.last < month_of(self._since) if period else year and year < self._since.year):
            return True
        is_old = period and period.sole_month and period.last.year < clock.now().year - 1
        return bool(is_old and anchor.url in self._listing.pages and not self._recheck)

    def _may_ask(self) -> bool:
        self._requests += 1
        if self._requests == MOST_REQUESTS + 1:
            self._listing.dead_ends.append(f"Only {MOST_REQUESTS} of its pages were read, so files may be missing.")
        return self._requests <= MOST_REQUESTS

    def _open(self, url: str, found_on: str) -> WebPage | Form:
        """The page, or else the form of the file, of which only the start is read."""
        if wall := self._walls.get(host_of(url)):
            raise wall
        try:
            where, content = self._client.page_or_opening(url, _MOST_PAGE_BYTES, found_on=found_on)
        except ChallengeError as error:
            self._walls[host_of(url)] = error
            raise
        if is_page(content):
            return WebPage.parse(where, content)
        if not content:
            raise NotFoundError(f"{url} answered with nothing.")
        return "document" if content.startswith((b"%PDF", b"{\\rtf")) or is_document(where) else "unknown"


def _link(url: str, title: str, form: Form) -> Link:
    return Link(url=url, title=title, revision=revision_of(title), sniffed=True, document=form == "document")


def _spelt(url: str) -> str:
    """One spelling for the addresses that are the same page."""
    parts = urlsplit(url)
    return f"{host_of(url)}{parts.path.rstrip('/').lower()}?{parts.query}"
