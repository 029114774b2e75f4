"""Brings one publisher's listing up to date."""

from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

from ftc_assets.errors import FetchError, NotFoundError
from ftc_assets.fetching.client import Client
from ftc_assets.sources.spending.discovery import govuk, sites
from ftc_assets.sources.spending.discovery.govuk import Lead
from ftc_assets.sources.spending.discovery.links import Listing, Page
from ftc_assets.sources.spending.publishers import Publisher
from ftc_assets.sources.spending.titles import announces_return, is_another_kind


class Crawl:
    """Changes `listing` as it goes, so that it can be saved at any step and taken up again."""

    def __init__(
        self, client: Client, publisher: Publisher, listing: Listing, all_organisations: Collection[str], recheck: bool
    ) -> None:
        self._client = client
        self._publisher = publisher
        self._listing = listing
        self._other_organisations = set(all_organisations) - set(publisher.organisations)
        self._recheck = recheck
        self._leads: deque[Lead] = deque()
        self._seen: set[str] = set()
        self.answered = False
        """Whether any page or search was there to be read."""

    def steps(self) -> Iterator[None]:
        """Pauses after each page."""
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

    def _follow_leads(self) -> Iterator[None]:
        while self._leads:
            lead = self._leads.popleft()
            if lead.url not in self._seen and not self._is_unchanged(lead):
                with self._recording(lead.url):
                    visit = self._visit_govuk if govuk.is_page(lead.url) else self._visit_elsewhere
                    visit(lead)
                yield
            self._seen.add(lead.url)

    def _is_unchanged(self, lead: Lead) -> bool:
        known = self._listing.pages.get(lead.url)
        return bool(not self._recheck and known and known.updated and lead.updated and lead.updated <= known.updated)

    def _visit_govuk(self, lead: Lead) -> None:
        item = govuk.content(self._client, lead.url)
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
