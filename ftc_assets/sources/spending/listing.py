"""Finds out which files the publishers list, and which of them to fetch."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import partial
from typing import NamedTuple, Self

from pydantic import Field

from ftc_assets import clock
from ftc_assets.ingestion.collection.downloads import Fetcher
from ftc_assets.ingestion.collection.files import ListedFile
from ftc_assets.ingestion.collection.holdings import Additions
from ftc_assets.ingestion.collection.publishers import PublisherNames
from ftc_assets.ingestion.collection.record import Record, appended
from ftc_assets.pipeline.step import Run
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.discovery.crawl import Crawl
from ftc_assets.sources.spending.discovery.govuk import SITE
from ftc_assets.sources.spending.discovery.links import Link, Listing, Page
from ftc_assets.sources.spending.periods import listed_period, month_of
from ftc_assets.sources.spending.publishers import Publisher, choose_publishers, known_publishers
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Manifest
from ftc_assets.storage.store import Store
from ftc_assets.wording import counted

_FINISHED = object()
_MEGABYTES = {"council": 70, "nhs": 10, "police": 10, "devolved": 10}
"""Guesses at all of one body's files. A large council makes about 14 MB a year."""


class ListedLink(NamedTuple):
    publisher: str
    page_url: str
    page: Page
    link: Link

    @property
    def is_return(self) -> bool:
        """As far as its page and title tell."""
        return self.link.may_be_return and not self.page.withdrawn

    def is_older(self, since: date) -> bool:
        if period := listed_period(self.link.title, self.link.name, self.page.title):
            return period.last < month_of(since)
        return bool(self.link.published and self.link.published.date() < since)


class Listings(Record):
    by_publisher: dict[str, Listing] = Field(default_factory=dict)
    checked_at: datetime | None = None

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls.load(run.store, run.manifest.dataset("spending/listing"))

    def chosen(self, names: PublisherNames, choices: Sequence[str]) -> list[Publisher]:
        """Those to ask. With no choice, that includes each one on request that has been named before."""
        asked = {names.id_of(name) for name in self.by_publisher}
        stopped = set() if choices else {name for name, listing in self.by_publisher.items() if listing.stopped}
        chosen = choose_publishers(names, choices, asked)
        return [one for one in chosen if (one.pages or one.organisations) and one.id not in stopped]

    def links(self, names: PublisherNames) -> dict[str, ListedLink]:
        """By URL. One that two publishers list belongs to the one that names its page, or else to the first."""
        everything = [
            link for name, listing in self.by_publisher.items() for link in _links(names.id_of(name), listing.pages)
        ]
        owners: dict[str, ListedLink] = {}
        for listed in sorted(everything, key=lambda listed: (not listed.is_return, listed.page.searched)):
            owners.setdefault(listed.link.url, listed)
        return owners


def list_files(run: Run, fetcher: Fetcher) -> Draft:
    """All publishers are listed side by side, and each page's files are fetched as soon as it is read."""
    listings, names = Listings.of(run), publisher_names(run.settings, run.store, run.manifest)
    chosen = listings.chosen(names, run.options.publishers)
    # A page that an agency owns is left to it only if it is followed.
    organisations = {slug for one in (*chosen, *listings.chosen(names, ())) for slug in one.organisations}

    def follow(publisher: Publisher) -> Crawl:
        listing = _copy(listings.by_publisher.setdefault(publisher.id, Listing()))
        listing.stopped = False
        crawl = Crawl(run.http, publisher, listing, organisations, run.options.fresh, run.options.since)
        take_step = partial(fetcher.start, next(iter(publisher.pages), SITE), partial(next, crawl.steps(), _FINISHED))

        def record(page_url: object) -> None:
            if isinstance(page_url, str):
                fetcher.offer(_to_fetch(run, _links(publisher.id, {page_url: listing.pages[page_url]})))
            listings.by_publisher[publisher.id] = _copy(listing)
            if page_url is not _FINISHED:
                take_step(record)

        take_step(record)
        return crawl

    def draft(summary: str, failure: str | None = None) -> Draft:
        return Draft(
            summary, files=appended(run.store, run.previous, listings.take_changes(), run.scratch), failure=failure
        )

    crawls = list(map(follow, chosen))
    fetcher.wait(checkpoint=lambda: run.publish(draft("unfinished")))
    answered = any(crawl.answered for crawl in crawls)
    looked_at = {publisher.id: listings.by_publisher[publisher.id] for publisher in chosen}
    if any(crawl.found_files and not looked_at[one.id].failures for one, crawl in zip(chosen, crawls, strict=True)):
        listings.checked_at = clock.now()
    links = [link for listing in looked_at.values() for page in listing.pages.values() for link in page.links]
    found = sum(not link.guessed for link in links)
    return draft(
        f"{counted(found, 'file')} listed by {counted(len(chosen), 'publisher')}",
        _failure(chosen, looked_at, has_files=bool((answered and links) or _additions(run.store, run.manifest).files)),
    )


def wanted_files(run: Run) -> Iterator[ListedFile]:
    listings, names = Listings.of(run), publisher_names(run.settings, run.store, run.manifest)
    chosen = {publisher.id for publisher in listings.chosen(names, run.options.publishers)}
    return _to_fetch(run, (listed for listed in listings.links(names).values() if listed.publisher in chosen))


def followed_publishers(settings: Settings) -> list[Publisher]:
    store = Store.open(settings)
    manifest = store.manifest()
    listings = Listings.load(store, manifest.dataset("spending/listing"))
    return listings.chosen(publisher_names(settings, store, manifest), ())


def newly_named_megabytes(settings: Settings, manifest: Manifest, choices: Sequence[str]) -> float:
    """Roughly what the publishers on request will download, of those that this run is the first to ask."""
    store = Store.open(settings)
    listings = Listings.load(store, manifest.dataset("spending/listing"))
    asked = {name for name, listing in listings.by_publisher.items() if listing.state}
    chosen = listings.chosen(publisher_names(settings, store, manifest), choices)
    return sum(_MEGABYTES.get(one.kind, 2) for one in chosen if one.is_on_request and one.id not in asked)


def publisher_names(settings: Settings, store: Store, manifest: Manifest) -> PublisherNames:
    """Of the publishers that can be chosen: those that are configured, and those that files were added for."""
    additions = _additions(store, manifest)
    added_for = dict.fromkeys(file.publisher for file in additions.files.values())
    return PublisherNames(known_publishers(settings), added_for, additions.merged)


def _additions(store: Store, manifest: Manifest) -> Additions:
    return Additions.load(store, manifest.dataset("spending/added"))


def _copy(listing: Listing) -> Listing:
    """One that the crawl's next step will not change. Its pages are frozen, so they are shared."""
    return listing.model_copy(update={name: value.copy() for name, value in listing if isinstance(value, list | dict)})


def _links(publisher: str, pages: dict[str, Page]) -> Iterator[ListedLink]:
    return (ListedLink(publisher, url, page, link) for url, page in pages.items() for link in page.links)


def _to_fetch(run: Run, links: Iterable[ListedLink]) -> Iterator[ListedFile]:
    for listed in links:
        if listed.is_return and not (run.options.since and listed.is_older(run.options.since)):
            link = listed.link
            yield ListedFile(
                publisher=listed.publisher,
                url=link.url,
                name=link.name,
                title=link.title,
                page_url=listed.page_url,
                page_title=listed.page.title,
                published=link.published,
                revision=link.revision,
                guessed=link.guessed,
            )


def _failure(chosen: list[Publisher], looked_at: dict[str, Listing], has_files: bool) -> str | None:
    """Of hundreds of bodies' sites some are always down, so those fail a run only if nothing else was found."""
    answerable = [one.id for one in chosen if not (one.is_on_request and has_files)]
    failed = {key: looked_at[key].failures[0] for key in answerable if looked_at[key].failures}
    if failed:
        causes = " ".join(f"{publisher}: {cause}" for publisher, cause in list(failed.items())[:3])
        return (
            f"{len(failed)} of {len(looked_at)} publishers could not be listed in full. {causes} "
            "Their earlier files stay, and `spending_publisher.problems` has every cause."
        )
    dead_ends = [cause for listing in looked_at.values() for cause in listing.dead_ends]
    return f"no file was found for any publisher. {dead_ends[0]}" if dead_ends and not has_files else None
