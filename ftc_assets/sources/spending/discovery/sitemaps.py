"""Finds where a site keeps its spending now, when the listed page no longer does."""

import html
import re
import zlib
from contextlib import suppress
from itertools import islice
from urllib.parse import urljoin, urlsplit

from ftc_assets.errors import FetchError
from ftc_assets.fetching.client import Client
from ftc_assets.fetching.hosts import host_of
from ftc_assets.sources.spending.discovery.links import is_document, web_address
from ftc_assets.sources.spending.discovery.topics import Topic, names_threshold, telling_words, topic_of

_MOST_SITEMAPS = 30
_MOST_BYTES = 50 * 2**20
"""The most that the protocol allows one sitemap."""
_MOST_PAGES = 40
_LOCATION = re.compile(rb"<loc>\s*(?:<!\[CDATA\[)?([^<\]\s]{1,2000})")
_LIKELY = re.compile(r"(?i)spend|expenditure|payment|invoice|transaction|25")
_NEWS = re.compile(r"(?i)/(news|blog|press|events?|foi-?\d)")


def spending_pages(client: Client, page_url: str) -> list[str]:
    """The site's pages about spending: first those that name a threshold, then those nearest the top."""
    waiting = [urljoin(page_url, "/sitemap.xml")]
    with suppress(FetchError):
        waiting = list(dict.fromkeys([*client.robots(page_url).sitemaps, *waiting]))
    hosts, found = {host_of(url) for url in (page_url, *waiting)}, set()
    for sitemap in islice(waiting, _MOST_SITEMAPS):
        with suppress(FetchError, zlib.error):
            content = client.peek(sitemap, _MOST_BYTES, found_on=page_url)
            if content.startswith(b"\x1f\x8b"):
                content = zlib.decompressobj(wbits=31).decompress(content, _MOST_BYTES)
            listed = [html.unescape(url.decode(errors="replace")) for url in _LOCATION.findall(content)]
            if b"<sitemapindex" in content[:2000]:
                waiting.extend(url for url in dict.fromkeys(listed) if url not in waiting[:_MOST_SITEMAPS])
            else:
                likely = filter(None, map(web_address, filter(_LIKELY.search, listed)))
                found |= {url for url in likely if host_of(url) in hosts and _names_spending(url)}
    return sorted(found, key=lambda url: (not names_threshold(_slug(url)), url.count("/"), url))[:_MOST_PAGES]


def _names_spending(url: str) -> bool:
    slug = _slug(url)
    is_plain = names_threshold(slug) or telling_words(slug) <= {"what", "we", "how", "it"}
    return topic_of(slug) is Topic.SPENDING and is_plain and not (is_document(url) or _NEWS.search(url))


def _slug(url: str) -> str:
    return re.sub(r"\.\w{3,4}$", "", urlsplit(url).path.rstrip("/").rpartition("/")[2])
