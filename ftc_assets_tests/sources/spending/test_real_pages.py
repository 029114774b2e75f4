"""Real listing pages, served over loopback."""

import pytest

from ftc_assets.fetching.client import Client
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.discovery.crawl import Crawl
from ftc_assets.sources.spending.discovery.links import Listing
from ftc_assets.sources.spending.discovery.sharing import shared_file
from ftc_assets.sources.spending.publishers import Publisher
from ftc_assets_tests.support.corpus import labels_of, names_in, real_file

pytestmark = pytest.mark.slow
PAGES = "publishers/pages"
LINKED_TWICE = {"somerset-directory.html": 2}
"""The labels count addresses, and these files have two each, which differ only in `?e=`."""


@pytest.mark.parametrize("file", names_in(PAGES))
def test_a_real_page_gives_its_returns_or_leads_to_them(publishers, file):
    expected = labels_of(PAGES, file)
    url = expected["base_url"]
    publishers.serve(url, real_file(f"{PAGES}/{file}"))
    listing, client = Listing(), Client(Settings(FTC_MIRROR=publishers.url, FTC_REQUESTS_PER_SECOND=1000))
    list(Crawl(client, Publisher(id="body", name="Body", pages=(url,)), listing, (), recheck=False).steps())

    links = [link for page in listing.pages.values() for link in page.links]
    returns = {link.url for link in links if not (link.is_document or link.is_another_kind)}
    assert len(returns) == int(expected["spend_links"]) - LINKED_TWICE.get(file, 0)
    if first := expected["first_link"]:
        assert (shared_file(first) or [first])[0] in returns
    if expected["sub_pages"]:
        followed = {request.url for request in publishers.requests if not request.url.endswith((".txt", ".xml"))}
        assert len(followed - {url}) == int(expected["sub_pages"])
    assert (listing.state == "blocked") == ("challenge" in file)
