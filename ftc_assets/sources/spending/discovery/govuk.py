"""GOV.UK's search and content APIs."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urljoin, urlsplit

from ftc_assets.clock import utc_time
from ftc_assets.errors import NotFoundError
from ftc_assets.fetching.client import Client
from ftc_assets.sources.spending.discovery.links import Link, Page, file_name, is_spreadsheet, web_address

SITE = "https://www.gov.uk"
_MOST_RESULTS_A_PAGE = 1500

Content = dict[str, Any]


@dataclass(frozen=True)
class Lead:
    """A page to look at, with what is known of it beforehand."""

    url: str
    title: str = ""
    updated: datetime | None = None
    searched: bool = False


def is_page(url: str) -> bool:
    parts = urlsplit(url)
    return parts.netloc in ("www.gov.uk", "gov.uk") and "/uploads/" not in parts.path and "." not in file_name(url)


def page_url(address: str) -> str:
    """One spelling for each page."""
    url = urljoin(SITE, address)
    return SITE + urlsplit(url).path.rstrip("/") if is_page(url) else url


def search(client: Client, organisation: str) -> Iterator[Lead]:
    query = {
        "filter_organisations": organisation,
        "filter_content_store_document_type": "transparency",
        "fields": "title,link,public_timestamp",
        "order": "public_timestamp",
        "count": _MOST_RESULTS_A_PAGE,
    }
    start = 0
    while True:
        reply = client.json(f"{SITE}/api/search.json", params=query | {"start": start})
        for result in reply["results"]:
            updated = utc_time(result.get("public_timestamp"))
            yield Lead(page_url(result["link"]), result.get("title") or "", updated, searched=True)
        start += len(reply["results"])
        if not reply["results"] or start >= reply["total"]:
            return


def content(client: Client, url: str) -> Content:
    item: Content = client.json(f"{SITE}/api/content{urlsplit(url).path}")
    if item["schema_name"] == "gone" and not moved_to(item, url):
        raise NotFoundError(f"{url} has been taken down.")
    return item


def moved_to(item: Content, url: str) -> str | None:
    """Where a page that redirects, or is gone, sends its readers. Both answer 200."""
    if item["schema_name"] == "redirect":
        return page_url(_destination(item["redirects"], urlsplit(url).path))
    alternative = item["schema_name"] == "gone" and (item.get("details") or {}).get("alternative_path")
    return page_url(alternative) if alternative else None


def _destination(routes: list[Content], path: str) -> str:
    """Where the path leads. Pages below a `prefix` route keep the rest of their path, unless it says otherwise."""
    route = next((route for route in routes if route.get("path") == path), routes[0])
    keeps_rest = route.get("type") == "prefix" and route.get("segments_mode") != "ignore"
    rest = path.removeprefix(route["path"]) if keeps_rest and path.startswith(route["path"]) else ""
    return f"{route['destination']}{rest}"


def members(item: Content) -> list[Lead]:
    """A collection's pages; none for any other page."""
    documents = item.get("links", {}).get("documents", []) if item["schema_name"] == "document_collection" else []
    return [
        Lead(page_url(document["base_path"]), document.get("title") or "", utc_time(document.get("public_updated_at")))
        for document in documents
        if document.get("base_path")
    ]


def owners(item: Content) -> set[str]:
    organisations = item.get("links", {}).get("primary_publishing_organisation", [])
    return {organisation["base_path"].rpartition("/")[2] for organisation in organisations}


def publication(item: Content, lead: Lead, previous: Page | None) -> Page:
    """The page with its attached files. Those that seem unchanged keep their revision."""
    updated = utc_time(item.get("public_updated_at"))
    # The other types are `html`, a page of GOV.UK, and `external`, a link to anything elsewhere.
    attachments = {
        url: attachment
        for attachment in item.get("details", {}).get("attachments", [])
        if (url := web_address(attachment.get("url"), SITE))
        and (attachment.get("attachment_type", "file") == "file" or is_spreadsheet(url))
    }
    known = {link.url: link for link in previous.links if link.dropped_for is None} if previous else {}
    # A page that was updated and gained no file must have had one replaced where it stood.
    replaced_in_place = previous is not None and previous.updated != updated and attachments.keys() <= known.keys()

    def link(url: str, attachment: Content) -> Link:
        size = f"{attachment.get('file_size')} bytes"
        if url in known and known[url].revision.startswith(size) and not replaced_in_place:
            return known[url]
        title = attachment.get("title") or ""
        return Link(url=url, title=title, published=updated, revision=f"{size} at {updated}")

    return Page(
        title=item.get("title") or "",
        updated=updated,
        links=tuple(link(url, attachment) for url, attachment in attachments.items()),
        withdrawn=bool(item.get("withdrawn_notice")),
        searched=lead.searched,
    )
