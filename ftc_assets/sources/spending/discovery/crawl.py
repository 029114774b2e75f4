"""Brings one publisher's listing up to date."""

import logging
from collections import deque
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import islice

from ftc_assets import clock
from ftc_assets.errors import BlockedError, FetchError, NotFoundError
from ftc_assets.fetching.client import Client
from ftc_assets.fetching.hosts import host_of
from ftc_assets.fetching.walls import by_hand
from ftc_assets.sources.spending.discovery import govuk, portals, sitemaps
from ftc_assets.sources.spending.discovery.govuk import Lead
from ftc_assets.sources.spending.discovery.links import Link, Listing, ListingState, Page, is_spreadsheet
from ftc_assets.sources.spending.discovery.sites import SiteWalk
from ftc_assets.sources.spending.discovery.topics import telling_words
from ftc_assets.sources.spending.publishers import Publisher
from ftc_assets.sources.spending.titles import announces_return, is_another_kind

log = logging.getLogger(__name__)
_FIRST_YEAR_OF_RETURNS = 2010
_MOST_PORTAL_LINKS = 100


class Crawl:
    """One look at a publisher. It changes `listing` as it goes, so that it can be saved at any step."""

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
        self._site = SiteWalk(client, listing, partial(self._recording, is_listed=False), recheck, since)
        self._portal_links = 0
        self._fruitful: list[str] = []
        """The pages that listed files in this look."""
        self._blocked: dict[str, bool] = {}
        """For each host that refused us, whether it was at a listed page."""
        self._gone: set[str] = set()
        self.answered = False
        """Whether any page or search was there to be read."""

    @property
    def found_files(self) -> bool:
        """Whether the publisher itself listed any, which one whose addresses are guessed does not."""
        return any("{year}" not in url for url in self._fruitful)

    def steps(self) -> Iterator[str | None]:
        """Read the pages, pausing after each with its URL if it is now in the listing."""
        self._listing.dead_ends, self._listing.failures = [], []
        for url in self._publisher.pages:
            with self._recording(url):
                self._client.allow(url)
                self._leads.append(Lead(govuk.page_url(url)))
        yield from self._follow_leads()
        for organisation in self._publisher.organisations:
            with self._recording(f"The search for {organisation}"):
                found = govuk.search(self._client, organisation)
                returns = [lead for lead in found if announces_return(lead.title, self._publisher.threshold)]
                self._leads.extend(returns)
                self._fruitful.extend(lead.url for lead in returns)
                self.answered = True
            yield from self._follow_leads()
        as_listed = len(self._fruitful)
        if all(map(is_spreadsheet, self._fruitful)):
            yield from self._look_elsewhere()
        redirected = (self._site.redirects[url] for url in self._publisher.pages[:1] if url in self._site.redirects)
        moved_to = next(iter(self._fruitful[as_listed:]), None) or next(redirected, None)
        self._listing.moved_to = moved_to if self._fruitful else None
        self._listing.state, self._listing.looked_at = self._state(), clock.now()

    def _look_elsewhere(self) -> Iterator[str | None]:
        """Look in the sitemaps of the sites that let us in, and then on data.gov.uk."""
        own_pages = [url for url in self._publisher.pages if not (govuk.is_page(url) or portals.is_portal(url))]
        sites = {host_of(url): self._site.redirects.get(url, url) for url in own_pages if not is_spreadsheet(url)}
        for host, url in sites.items():
            if host not in self._blocked:
                self._leads.extend(map(Lead, sitemaps.spending_pages(self._client, url)))
                yield from self._follow_leads()
        if self._publisher.is_on_request and self._publisher.pages and not (self._fruitful or self._blocked):
            for url, page in portals.national_datasets(self._client, self._publisher):
                yield self._record(url, page)
            yield from self._follow_leads()

    def _state(self) -> ListingState:
        if any(self._blocked.values()) or (self._blocked and not self._fruitful):
            return "blocked"
        if self._listing.moved_to:
            return "moved"
        if self._listing.failures:
            return "failing"
        if self._fruitful:
            return "ok"
        return "moved" if self._gone or self._site.redirects or self._listing.pages else "empty"

    def _follow_leads(self) -> Iterator[str | None]:
        with ThreadPoolExecutor(self._pages_at_once) as readers:
            while self._leads:
                if self._is_worth_reading(lead := self._leads[0]):
                    self._read_ahead(readers)
                    yield from self._visit(lead)
                self._seen.add(self._leads.popleft().url)

    def _read_ahead(self, readers: ThreadPoolExecutor) -> None:
        """Ask for the next few pages at once, as one at a time would leave most of GOV.UK's pace unused."""
        for lead in islice(self._leads, self._pages_at_once):
            if govuk.is_page(lead.url) and lead.url not in self._asked and self._is_worth_reading(lead):
                self._asked[lead.url] = readers.submit(govuk.content, self._client, lead.url)

    def _is_worth_reading(self, lead: Lead) -> bool:
        too_old = self._since and lead.updated and lead.updated.date() < self._since and "/collections/" not in lead.url
        return not (lead.url in self._seen or too_old or self._is_unchanged(lead))

    def _visit(self, lead: Lead) -> Iterator[str | None]:
        is_on_govuk = govuk.is_page(lead.url)
        with self._recording(lead.url, is_listed=is_on_govuk or lead.url in self._publisher.pages):
            if is_on_govuk:
                self._visit_govuk(lead)
            else:
                yield from self._visit_elsewhere(lead.url)
        yield lead.url if is_on_govuk and lead.url in self._listing.pages else None

    def _is_unchanged(self, lead: Lead) -> bool:
        known = self._listing.pages.get(lead.url)
        return bool(not self._recheck and known and known.updated and lead.updated and lead.updated <= known.updated)

    def _visit_govuk(self, lead: Lead) -> None:
        item = self._asked.pop(lead.url).result()
        self.answered = True
        if destination := govuk.moved_to(item, lead.url):
            self._leads.append(replace(lead, url=destination))
        elif members := govuk.members(item):
            self._fruitful.append(lead.url)
            self._leads.extend(member for member in members if not is_another_kind(member.title))
        elif is_another_kind(item.get("title") or "") or (
            lead.searched and govuk.owners(item) & self._other_organisations
        ):
            self._listing.pages[lead.url] = Page(updated=lead.updated)
        else:
            self._fruitful.append(lead.url)
            previous = self._listing.pages.get(lead.url)
            self._listing.pages[lead.url] = govuk.publication(item, lead, previous).remembering(previous)

    def _visit_elsewhere(self, url: str) -> Iterator[str | None]:
        # A lead can be a file that is not asked for here, and a page's own host is later allowed for its files.
        self._client.refuse_private(url)
        has_links = False
        for address, page in self._pages_at(url):
            has_links |= any(link.may_be_return for link in page.links)
            yield self._record(address, page)
        if not has_links and url in self._publisher.pages and not self._fruitful:
            self._listing.dead_ends.append(f"{url} links to no spreadsheet whose title names spending or a month.")

    def _pages_at(self, url: str) -> Iterator[tuple[str, Page]]:
        if "{year}" in url or is_spreadsheet(url):
            yield url, _files_at(url)
            return
        if portals.is_portal(url):
            try:
                yield from portals.datasets(self._client, url, self._publisher)
                return
            except (FetchError, *portals.MALFORMED):
                # An address may only look like a portal's, and a portal may have turned its API off.
                if host_of(url) == portals.NATIONAL or "/api/" in url:
                    raise
        yield from self._site.pages(url)

    def _record(self, url: str, page: Page) -> str | None:
        """Keep the page's files, and queue its links to GOV.UK and to portals. Returns its URL if it is kept."""
        self._seen.add(url)
        files = []
        for link in filter(self._is_own, page.links):
            if govuk.is_page(link.url):
                self._leads.append(Lead(govuk.page_url(link.url)))
            elif is_spreadsheet(link.url) or link.sniffed or not portals.is_portal(link.url):
                files.append(link)
            elif self._portal_links < _MOST_PORTAL_LINKS:
                self._portal_links += 1
                self._leads.append(Lead(link.url))
        self.answered |= not all(link.guessed for link in page.links)
        if any(link.may_be_return for link in files):
            self._fruitful.append(url)
        if not files and url not in self._listing.pages:
            return None
        previous = self._listing.pages.get(url)
        self._listing.pages[url] = page.model_copy(update={"links": tuple(files)}).remembering(previous)
        return url

    def _is_own(self, link: Link) -> bool:
        """Whether it is this publisher's. On a shared page, a file that names only a neighbour is not."""
        if not self._publisher.neighbours:
            return True
        words = telling_words(f"{link.title} {link.name}")
        names_neighbour = words & telling_words(" ".join(self._publisher.neighbours))
        return not names_neighbour or self._publisher.name.split()[0].lower() in words

    @contextmanager
    def _recording(self, subject: str, is_listed: bool = True) -> Iterator[None]:
        """Note a failure and go on. That of a page that was only come across is not the publisher's."""
        failures = self._listing.failures if is_listed else self._listing.dead_ends
        try:
            yield
        except NotFoundError as error:
            self._listing.dead_ends.append(str(error))
            if is_listed:
                self._gone.add(subject)
        except BlockedError as error:
            if govuk.is_page(subject) or not subject.startswith("http"):
                failures.append(str(error))
            elif host_of(subject) not in self._blocked or is_listed:
                advice = by_hand(subject, f"ftc add spending --publisher {self._publisher.id} FILE...")
                self._listing.dead_ends.append(f"{error} {advice}")
                self._blocked[host_of(subject)] = is_listed
                log.warning("spending: %s %s", error, advice)
        except FetchError as error:
            failures.append(str(error))
        except portals.MALFORMED as error:
            failures.append(f"{subject} answered in an unexpected form ({error!r}).")


def _files_at(url: str) -> Page:
    """The file itself, or one for each `{year}`. This year's and last year's may still be growing."""
    today = clock.now().date()
    if "{year}" not in url:
        return Page(links=(Link(url=url, title="", revision=str(today)),))
    links = [
        Link(
            url=url.replace("{year}", str(year)), title="", revision=str(today) * (year >= today.year - 1), guessed=True
        )
        for year in range(_FIRST_YEAR_OF_RETURNS, today.year + 1)
    ]
    return Page(links=tuple(links))
