"""Brings one publisher's listing up to date."""

import logging
from collections import deque
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from itertools import islice

from ftc_assets.errors import BlockedError, FetchError, NotFoundError
from ftc_assets.fetching.client import Client
from ftc_assets.fetching.walls import by_hand
from ftc_assets.sources.spending.discovery import govuk, sites
from ftc_assets.sources.spending.discovery.govuk import Lead
from ftc_assets.sources.spending.discovery.links import Listing, Page
from ftc_assets.sources.spending.publishers import Publisher
from ftc_assets.sources.spending.titles import announces_return, is_another_kind

log = logging.getLogger(__name__)


class Crawl:
    """Changes `listing` as it goes, so that it can be saved at any step and taken up again."""

    def __init__(
        self,
        client: Client,
        publisher: Publisher,
        listing: Listing,
        all_organisations: Collection[str],
        recheck: bool,
        since: date | None = None,
        pages_at_once: int = 3,
    ) -> None:
        """A page that was last updated before `since` can hold no later spending, so it is not read."""
        self._client = client
        self._publisher = publisher
        self._listing = listing
        self._other_organisations = set(all_organisations) - set(publisher.organisations)
        self._recheck = recheck
        self._since = since
        self._pages_at_once = pages_at_once
        self._asked: dict[str, Future[govuk.Content]] = {}
        self._leads: deque[Lead] = deque()
        self._seen: set[str] = set()
        self.answered = False
        """Whether any page or search was there to be read."""

    def steps(self) -> Iterator[str | None]:
        """Pauses after each page, with its URL if it is now in the listing."""
        self._listing.dead_ends, self._listing.failures = [], []
        for url in self._publisher.pages:
            with self._recording(url):
                self._client.allow(url)
                self._leads.append(Lead(govuk.page_url(url)))
        yield from self._follow_leads()
        for organisation in self._publisher.organisations:
            with self._recording(f"The search for {organisation}"):
                found = govuk.search(self._client, organisation)
                self._leads.extend(lead for lead in found if announces_return(lead.title, self._publisher.threshold))
                self.answered = True
            yield from self._follow_leads()

    def _follow_leads(self) -> Iterator[str | None]:
        with ThreadPoolExecutor(self._pages_at_once) as readers:
            while self._leads:
                if self._is_worth_reading(lead := self._leads[0]):
                    self._read_ahead(readers)
                    self._visit(lead)
                    yield lead.url if lead.url in self._listing.pages else None
                self._seen.add(self._leads.popleft().url)

    def _read_ahead(self, readers: ThreadPoolExecutor) -> None:
        """One page at a time would leave most of GOV.UK's pace unused."""
        for lead in islice(self._leads, self._pages_at_once):
            if govuk.is_page(lead.url) and lead.url not in self._asked and self._is_worth_reading(lead):
                self._asked[lead.url] = readers.submit(govuk.content, self._client, lead.url)

    def _is_worth_reading(self, lead: Lead) -> bool:
        too_old = self._since and lead.updated and lead.updated.date() < self._since and "/collections/" not in lead.url
        return not (lead.url in self._seen or too_old or self._is_unchanged(lead))

    def _visit(self, lead: Lead) -> None:
        with self._recording(lead.url):
            if govuk.is_page(lead.url):
                return self._visit_govuk(lead)
            try:
                self._visit_elsewhere(lead)
            except BlockedError as error:
                advice = by_hand(lead.url, f"ftc add spending --publisher {self._publisher.id} FILE...")
                self._listing.dead_ends.append(f"{error} {advice}")
                log.warning("spending: %s %s", error, advice)

    def _is_unchanged(self, lead: Lead) -> bool:
        known = self._listing.pages.get(lead.url)
        return bool(not self._recheck and known and known.updated and lead.updated and lead.updated <= known.updated)

    def _visit_govuk(self, lead: Lead) -> None:
        item = self._asked.pop(lead.url).result()
        self.answered = True
        if destination := govuk.moved_to(item, lead.url):
            self._leads.append(replace(lead, url=destination))
        elif members := govuk.members(item):
            self._leads.extend(member for member in members if not is_another_kind(member.title))
        elif is_another_kind(item.get("title") or "") or (
            lead.searched and govuk.owners(item) & self._other_organisations
        ):
            self._listing.pages[lead.url] = Page(updated=lead.updated)
        else:
            previous = self._listing.pages.get(lead.url)
            self._listing.pages[lead.url] = govuk.publication(item, lead, previous).remembering(previous)

    def _visit_elsewhere(self, lead: Lead) -> None:
        # A lead can be a file that is not asked for here, and a page's own host is later allowed for its files.
        self._client.refuse_private(lead.url)
        page = sites.read_page(self._client, lead.url)
        self.answered |= not all(link.guessed for link in page.links)
        self._leads.extend(Lead(govuk.page_url(link.url)) for link in page.links if govuk.is_page(link.url))
        files = page.model_copy(update={"links": tuple(link for link in page.links if not govuk.is_page(link.url))})
        self._listing.pages[lead.url] = files.remembering(self._listing.pages.get(lead.url))

    @contextmanager
    def _recording(self, subject: str) -> Iterator[None]:
        try:
            yield
        except NotFoundError as error:
            self._listing.dead_ends.append(str(error))
        except FetchError as error:
            self._listing.failures.append(str(error))
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            self._listing.failures.append(f"{subject} answered in an unexpected form ({error!r}).")
