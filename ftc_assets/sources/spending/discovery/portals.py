"""Open-data portals, which are known by their addresses and asked through their APIs."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qs, unquote, urljoin, urlsplit

from ftc_assets import clock
from ftc_assets.errors import FetchError, NotFoundError
from ftc_assets.fetching.client import Client
from ftc_assets.fetching.hosts import host_of
from ftc_assets.sources.spending.discovery.links import Link, Page, web_address
from ftc_assets.sources.spending.discovery.topics import Topic, names_threshold, names_time, telling_words, topic_of
from ftc_assets.sources.spending.publishers import Publisher

Json = dict[str, Any]
Datasets = Iterator[tuple[str, Page]]

log = logging.getLogger(__name__)

NATIONAL = "data.gov.uk"
MALFORMED = (LookupError, TypeError, AttributeError, ValueError)
"""What reading a reply of an unexpected form raises."""
_RESULTS_A_PAGE, _MOST_RESULTS = 1000, 20_000
_DATAPRESS_ID = re.compile(r"(?:^|-)((?=[a-z]*\d)[a-z0-9]{5}|^[a-z0-9]{5})$")
_DOCUMENT_FORMATS = {"pdf", "xml", "rdf", "json", "doc", "docx"}


class _Request(NamedTuple):
    """A publisher's address on a portal, to be asked about."""

    client: Client
    url: str
    name: str
    """The dataset's name or id, from the URL."""
    publisher: Publisher

    def ask(self, path: str, **query: object) -> Any:
        return self.client.json(urljoin(self.url, path), params=query, slow=True)

    def is_fellow(self, title: str, model: str) -> bool:
        """Whether the title is the model's for another period. A portal can hold many bodies' spending."""
        allowed = telling_words(f"{model} {' '.join(self.publisher.names)} icb foundation ft")
        return topic_of(title) is Topic.SPENDING and telling_words(title) <= allowed


def is_portal(url: str) -> bool:
    return any(re.search(pattern, url) for pattern in _PORTALS)


def datasets(client: Client, url: str, publisher: Publisher) -> Datasets:
    """The dataset at this address, then its fellows, since portals often open a new one each year or month."""
    read, found = next((read, found) for pattern, read in _PORTALS.items() if (found := re.search(pattern, url)))
    return read(_Request(client, url, unquote(found[1]), publisher))


def national_datasets(client: Client, publisher: Publisher) -> Datasets:
    """Those on data.gov.uk of the organisation whose name there is the publisher's id."""
    return _ckan_fellows(_Request(client, f"https://{NATIONAL}/", "", publisher), "/api/action", publisher.id, "")


def _ckan(request: _Request) -> Datasets:
    """A dataset and its fellows. DataPress answers as CKAN does, at the older address and to an id of its own."""
    url, names, apis = request.url, [request.name], ["/api/3/action", "/api/action"]
    if is_national := host_of(url) == NATIONAL:
        request, apis = request._replace(url=f"https://{NATIONAL}/"), apis[1:]
    elif (short := _DATAPRESS_ID.search(request.name)) or "/api/action/" in url:
        names, apis = list(dict.fromkeys([short[1] if short else request.name, *names])), apis[::-1]
    elif re.search(r"-[a-z]{5}$", request.name):
        names.append(request.name[-5:])
    api, dataset = _ckan_dataset(request, [(api, name) for name in names for api in apis], url)
    yield url, _ckan_page(dataset)
    title, owner = dataset.get("title") or "", (dataset.get("organization") or {}).get("name")
    # A department's organisation there also holds its agencies' datasets, under much the same titles.
    if owner and (names_time(title) or not (is_national and request.publisher.is_department)):
        for address, page in _ckan_fellows(request, api, owner, title):
            if address.rpartition("/")[2] != dataset.get("name"):
                yield address, page


def _ckan_dataset(request: _Request, guesses: list[tuple[str, str]], url: str) -> tuple[str, Json]:
    for api, name in guesses:
        # CKAN answers 403, with its usual JSON, for a dataset that was deleted or made private.
        with suppress(NotFoundError):
            address = urljoin(request.url, f"{api}/package_show")
            reply = request.client.json(address, params={"id": name}, accept=(403,), slow=True)
            if reply["success"]:
                return api, reply["result"]
    raise NotFoundError(f"{url} is not a public dataset on {host_of(url)} (HTTP 403 or 404).")


def _ckan_fellows(request: _Request, api: str, owner: str, model: str) -> Datasets:
    """The owner's datasets that are like the model, if the portal can be searched."""
    try:
        yield from _ckan_search(request, api, owner, model)
    except NotFoundError:
        pass
    except (FetchError, *MALFORMED) as error:
        log.warning("spending: the search for the other datasets of %s failed: %s", request.publisher.id, error)


def _ckan_organisation(request: _Request) -> Datasets:
    api = "/api/action" if host_of(request.url) == NATIONAL else "/api/3/action"
    return _ckan_search(request, api, request.name, "")


def _ckan_search(request: _Request, api: str, owner: str, model: str) -> Datasets:
    """The owner's datasets that are like the model. A portal may give fewer to a page than were asked for."""
    start, count = 0, 1
    while start < min(count, _MOST_RESULTS):
        query = {"fq": f"organization:{owner}", "rows": _RESULTS_A_PAGE, "start": start}
        found = request.ask(f"{api}/package_search", **query)["result"]
        start, count = start + len(found["results"]), found.get("count", 0) if found["results"] else 0
        for dataset in found["results"]:
            organisation = dataset.get("organization") or {}
            is_owners = organisation.get("name", owner) == owner
            if is_owners and request.is_fellow(dataset.get("title") or "", f"{model} {organisation.get('title')}"):
                yield urljoin(request.url, f"/dataset/{dataset.get('name') or dataset['id']}"), _ckan_page(dataset)


def _ckan_page(dataset: Json) -> Page:
    links = [
        Link(
            url=address,
            title=" ".join(dict.fromkeys(filter(None, (resource.get("name"), resource.get("description"))))),
            published=clock.utc_time(resource.get("created")),
            revision=" ".join(str(resource.get(key) or "") for key in ("last_modified", "metadata_modified", "size")),
            document=str(resource.get("format")).lower() in _DOCUMENT_FORMATS,
        )
        for resource in dataset["resources"]
        if (address := web_address(resource.get("url")))
    ]
    return Page(title=dataset.get("title") or "", links=tuple(links))


def _socrata(request: _Request) -> Datasets:
    about: Json = {}
    with suppress(FetchError):
        about = request.ask(f"/api/views/{request.name}.json")
    export = f"/api/views/{request.name}/rows.csv?accessType=DOWNLOAD"
    yield request.url, _export(request, export, about.get("name") or request.name, about.get("rowsUpdatedAt"))


def _opendatasoft(request: _Request) -> Datasets:
    catalogue, changed = "/api/explore/v2.1/catalog/datasets", {request.name: None}
    with suppress(FetchError, *MALFORMED):
        word = max(re.findall(r"[a-z]+", request.name), key=len)
        for dataset in request.ask(catalogue, where=f'"{word}"', limit=100)["results"]:
            if request.is_fellow(name := dataset["dataset_id"], request.name):
                changed[name] = dataset.get("metas", {}).get("default", {}).get("modified")
    for name, modified in changed.items():
        url = request.url if name == request.name else urljoin(request.url, f"/explore/dataset/{name}/")
        yield url, _export(request, f"{catalogue}/{name}/exports/csv?use_labels=true", name, modified)


def _arcgis_item(request: _Request) -> Datasets:
    yield request.url, _export(request, f"/api/download/v1/items/{request.name}/csv?layers=0", request.name, None)


def _arcgis_search(request: _Request) -> Datasets:
    """The datasets of a search, or of an address that names one in words and so does not give its id."""
    query = parse_qs(urlsplit(request.url).query)
    model = " ".join(query.get("q", []) + query.get("tags", [])) or request.name
    words = [word for word in re.findall(r"[a-z]+", model.lower()) if not names_time(word)]
    reply = request.ask("/api/search/v1/collections/dataset/items", q=max(words, key=_is_of_spending), limit=100)
    for item in reply["features"]:
        title, name = item["properties"]["title"], item["id"].partition("_")[0]
        if request.is_fellow(title, model) or (names_threshold(title) and topic_of(title) is Topic.SPENDING):
            export = f"/api/download/v1/items/{name}/csv?layers=0"
            page = _export(request, export, title, item["properties"].get("modified"))
            yield urljoin(request.url, f"/datasets/{name}"), page


def _is_of_spending(word: str) -> bool:
    return word.startswith(("spend", "expenditure", "payment", "invoice"))


def _export(request: _Request, path: str, title: str, modified: object) -> Page:
    """A whole dataset as one file, which grows. Unless the portal says when it did, it is fetched daily."""
    link = Link(url=urljoin(request.url, path), title=title, revision=str(modified or clock.now().date()))
    return Page(title=title, links=(link,))


_PORTALS: dict[str, Callable[[_Request], Datasets]] = {
    r"/explore/(?:dataset|assets)/([^/?#]+)": _opendatasoft,
    r"/action/package_show\?id=([^&#]+)": _ckan,
    r"/(?:datasets|documents)/(?:[^/?#]*::)?([0-9a-f]{32})(?![0-9a-f])": _arcgis_item,
    r"/datasets/[^/?#]+(?:::|%3A%3A)([^/?#]+)": _arcgis_search,
    r"\.arcgis\.com/(search)\?": _arcgis_search,
    r"^https?://[^/]+/(?:dataset|@[^/]+)/([^/?#]+)(?!.*/(?:download|resource)/)(?:[/?#]|$)": _ckan,
    r"^https?://[^/]*data[^/]*/(?:organi[sz]ation|publisher)/([^/?#]+)": _ckan_organisation,
    r"^https?://(?:[^/]+/d|[^/]*data[^/]*/[^/]+/[^/]+)/([a-z0-9]{4}-[a-z0-9]{4})(?:/\w*)?$": _socrata,
}
