"""The step that finds out which files the publishers list."""

from collections.abc import Iterator
from typing import NamedTuple

from ftc_assets import clock
from ftc_assets.errors import FtcError
from ftc_assets.pipeline.step import Run
from ftc_assets.sources.spending.discovery.crawl import Crawl
from ftc_assets.sources.spending.discovery.links import Link, Listing, Page
from ftc_assets.sources.spending.publishers import Publisher, choose_publishers, known_publishers
from ftc_assets.sources.spending.records import SOURCE_NAME, Additions, Downloads, Listings, checkpoints
from ftc_assets.storage.draft import Draft
from ftc_assets.wording import counted


class ListedFile(NamedTuple):
    publisher: str
    page_url: str
    page: Page
    link: Link

    @property
    def is_wanted(self) -> bool:
        return not (self.page.withdrawn or self.link.is_another_kind or self.link.is_document)


def all_publishers(run: Run) -> list[Publisher]:
    """Those that are described, and those known only by the name under which files were stored."""
    known = {publisher.id: publisher for publisher in known_publishers(run.settings)}
    stored = {file.publisher for file in Additions.of(run).files.values()} | Listings.of(run).by_publisher.keys()
    return [*known.values(), *(Publisher(id=name, name=name) for name in sorted(stored - known.keys()))]


def list_files(run: Run) -> Draft | None:
    listings = Listings.of(run)
    if run.offline:
        if SOURCE_NAME in run.options.named and not (Downloads.of(run).files or Additions.of(run).files):
            raise FtcError("it has no stored files. Run it without --offline, or use `ftc add spending FILE`.")
        return None
    publishers = all_publishers(run)
    organisations = {slug for publisher in publishers for slug in publisher.organisations}
    chosen = [one for one in choose_publishers(publishers, run.options.publishers) if one.pages or one.organisations]
    answered = False
    with checkpoints(run, listings) as checkpoint:
        for publisher in chosen:
            listing = listings.by_publisher.setdefault(publisher.id, Listing())
            crawl = Crawl(run.http, publisher, listing, organisations, run.options.fresh)
            for _ in crawl.steps():
                checkpoint()
            answered |= crawl.answered
    looked_at = {publisher.id: listings.by_publisher[publisher.id] for publisher in chosen}
    if answered and any(listing.pages and not listing.failures for listing in looked_at.values()):
        listings.checked_at = clock.now()
    links = [link for listing in looked_at.values() for page in listing.pages.values() for link in page.links]
    found = sum(not link.guessed for link in links)
    return Draft(
        f"{counted(found, 'file')} listed by {counted(len(chosen), 'publisher')}",
        files=listings.saved_in(run.scratch),
        failure=_failure(looked_at, has_files=bool((answered and links) or Additions.of(run).files)),
    )


def _failure(looked_at: dict[str, Listing], has_files: bool) -> str | None:
    failed = {publisher: listing.failures[0] for publisher, listing in looked_at.items() if listing.failures}
    if failed:
        causes = " ".join(f"{publisher}: {cause}" for publisher, cause in list(failed.items())[:3])
        return (
            f"{len(failed)} of {len(looked_at)} publishers could not be listed in full. {causes} "
            "Their earlier files stay, and `spending_publisher.problems` has every cause."
        )
    dead_ends = [cause for listing in looked_at.values() for cause in listing.dead_ends]
    return f"no file was found for any publisher. {dead_ends[0]}" if dead_ends and not has_files else None


def listed_files(listings: Listings, downloads: Downloads) -> Iterator[ListedFile]:
    """Each URL once. One that two publishers list belongs to the one that has it, or that names its page."""
    everything = [
        ListedFile(publisher, url, page, link)
        for publisher, listing in listings.by_publisher.items()
        for url, page in listing.pages.items()
        for link in page.links
    ]
    seen: set[str] = set()
    for listed in sorted(everything, key=lambda listed: (not listed.is_wanted, listed.page.searched)):
        address = downloads.addresses.get(listed.link.url)
        if listed.link.url not in seen and (address is None or address.publisher == listed.publisher):
            seen.add(listed.link.url)
            yield listed
