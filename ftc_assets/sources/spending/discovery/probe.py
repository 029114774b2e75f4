"""For `ftc doctor --live`: whether each publisher still leads to a file."""

from collections.abc import Sequence
from itertools import islice
from typing import Literal

from ftc_assets.errors import FetchError, NotFoundError
from ftc_assets.fetching.client import Client
from ftc_assets.fetching.findings import Finding
from ftc_assets.fetching.lanes import Lanes
from ftc_assets.sources.spending.discovery import govuk
from ftc_assets.sources.spending.discovery.crawl import Crawl
from ftc_assets.sources.spending.discovery.links import Link, Listing
from ftc_assets.sources.spending.publishers import Publisher

_MOST_PAGES = 8
_OPENING_BYTES = 2**12


def probe_publishers(client: Client, publishers: Sequence[Publisher]) -> list[Finding]:
    with Lanes(client) as lanes:
        jobs = [lanes.submit((*one.pages, govuk.SITE)[0], _probe, client, one) for one in publishers]
    return [job.result() for job in jobs]


def _probe(client: Client, publisher: Publisher) -> Finding:
    listing = Listing()
    for url in islice(Crawl(client, publisher, listing, (), recheck=True, pages_at_once=1).steps(), _MOST_PAGES):
        links = listing.pages[url].links if url else ()
        if wanted := [link for link in links if link.may_be_return and not link.guessed]:
            return _probe_file(client, publisher, wanted[-1], str(url))
    if listing.failures:
        return Finding(publisher.id, "failed", listing.failures[0], costs_source=not publisher.is_on_request)
    state: Literal["blocked", "absent"] = "blocked" if listing.state == "blocked" else "absent"
    return Finding(publisher.id, state, (*listing.dead_ends, "no file is listed on the first pages")[0])


def _probe_file(client: Client, publisher: Publisher, link: Link, page_url: str) -> Finding:
    try:
        client.peek(link.url, _OPENING_BYTES, found_on=page_url)
    except NotFoundError as error:
        return Finding(publisher.id, "absent", str(error))
    except FetchError as error:
        return Finding.of(publisher.id, error, costs_source=False)
    return Finding(publisher.id, "ok", "lists files, and the one that was tried is there")
