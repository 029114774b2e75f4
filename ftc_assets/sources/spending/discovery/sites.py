"""Datasets on data.gov.uk, and publishers' own pages."""

import re

from bs4 import BeautifulSoup

from ftc_assets import clock
from ftc_assets.errors import NotFoundError
from ftc_assets.fetching.client import Client
from ftc_assets.sources.spending.discovery.links import Link, Page, is_spreadsheet, utc_time, web_address
from ftc_assets.sources.spending.periods import named_period
from ftc_assets.sources.spending.titles import speaks_of_spending

_DATASET = re.compile(r"https?://(?:(?:www\.)?data\.gov\.uk|ckan\.publishing\.service\.gov\.uk)/dataset/([^/?#]+)")
_NAMES_A_FORMAT = re.compile(r"\b(csv|xlsx?|ods|excel|spreadsheet)\b", re.IGNORECASE)
_FIRST_YEAR_OF_RETURNS = 2010


def read_page(client: Client, url: str) -> Page:
    if dataset := _DATASET.match(url):
        return _dataset(client, url, dataset[1])
    if "{year}" in url:
        return _yearly_files(url)
    if is_spreadsheet(url):
        return Page(links=(Link(url=url, title="", revision=_today()),))
    return _own_page(client, url)


def _dataset(client: Client, url: str, name: str) -> Page:
    # CKAN answers 403, with its usual JSON, for a dataset that was deleted or made private.
    reply = client.json("https://data.gov.uk/api/action/package_show", params={"id": name}, accept=(403,))
    if not reply["success"]:
        raise NotFoundError(f"{url} is not a public dataset on data.gov.uk.")
    links = [
        Link(
            url=address,
            title=" ".join(dict.fromkeys(filter(None, (resource.get("name"), resource.get("description"))))),
            published=utc_time(resource.get("created")),
            revision=" ".join(str(resource.get(key) or "") for key in ("last_modified", "metadata_modified", "size")),
        )
        for resource in reply["result"]["resources"]
        if (address := web_address(resource.get("url")))
    ]
    return Page(title=reply["result"].get("title") or "", links=tuple(links))


def _yearly_files(pattern: str) -> Page:
    """This year's file and last year's may still be growing."""
    this_year = clock.now().year
    links = [
        Link(
            url=pattern.replace("{year}", str(year)),
            title="",
            revision=_today() if year >= this_year - 1 else "",
            guessed=True,
        )
        for year in range(_FIRST_YEAR_OF_RETURNS, this_year + 1)
    ]
    return Page(links=tuple(links))


def _own_page(client: Client, url: str) -> Page:
    reply = client.get(url)
    page = BeautifulSoup(reply.content, "lxml")
    # After a redirect, links are relative to where it led.
    anchors = [(web_address(str(a["href"]), reply.url), a.get_text(" ", strip=True)) for a in page.select("a[href]")]
    links = [
        Link(url=address, title=text)
        for address, text in anchors
        if address and (is_spreadsheet(address) or _NAMES_A_FORMAT.search(text))
    ]
    returns = [
        link
        for link in links
        if any(speaks_of_spending(text) or named_period(text) for text in (link.title, link.name))
    ]
    if not returns:
        raise NotFoundError(f"{url} links to no spreadsheet whose title names spending or a month.")
    return Page(title=page.title.get_text(strip=True) if page.title else "", links=tuple(returns))


def _today() -> str:
    return clock.now().date().isoformat()
