"""Finds the newest edition of an ONS postcode product on ArcGIS, where the ONS publishes them."""

import re
from typing import Any
from urllib.parse import quote

from ftc_assets.errors import FetchError
from ftc_assets.fetching.client import Client

HUB_SEARCH = "https://hub.arcgis.com/api/search/v1/collections/all/items"
PORTAL = "https://www.arcgis.com/sharing/rest"
_OWNER, _TYPE = "ONSGeography_data", "CSV Collection"
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_EDITION = re.compile(rf"({'|'.join(_MONTHS)})[A-Z]*[_ ]?(20\d\d)")

Item = dict[str, Any]


def newest_edition(http: Client, product: str) -> tuple[str, str]:
    """The URL and name of its zip. There are two searches, and the second is tried if the first fails."""
    failures = []
    for url, search in ((HUB_SEARCH, _search_hub), (f"{PORTAL}/search", _search_portal)):
        try:
            editions = [(rank, item) for item in search(http, url, product) if (rank := _rank(item, product))]
            if editions:
                _, item = max(editions, key=lambda edition: edition[0])
                return f"{PORTAL}/content/items/{quote(item['id'], safe='')}/data", item["name"]
            failures.append(f"{url} lists no {_TYPE} with a name like {product}_MAY_2025.zip.")
        except FetchError as error:
            failures.append(str(error))
        except (KeyError, TypeError, AttributeError):
            failures.append(f"{url} answered with JSON that is not a list of search results.")
    raise FetchError(" ".join(failures))


def _search_hub(http: Client, url: str, product: str) -> list[Item]:
    found = http.json(url, params={"q": f"PRD_{product}", "sortBy": "-properties.created"})
    return [{**feature["properties"], "id": feature["id"]} for feature in found["features"]]


def _search_portal(http: Client, url: str, product: str) -> list[Item]:
    query = f'owner:{_OWNER} AND type:"{_TYPE}" AND tags:PRD_{product}'
    found = http.json(url, params={"f": "json", "num": 20, "sortField": "modified", "sortOrder": "desc", "q": query})
    return list(found["results"])


def _rank(item: Item, product: str) -> tuple[int, int, bool, int] | None:
    """A rank by edition, then by census, then by upload. None if it is not the ONS's: anybody can publish there."""
    name = (item.get("name") or "").upper()
    edition = _EDITION.search(name)
    official = item.get("owner", _OWNER) == _OWNER and item.get("type", _TYPE) == _TYPE
    if not (edition and official and name.startswith(product)):
        return None
    old_census = re.match(rf"{product}_?(20)?11_", name)
    return int(edition[2]), _MONTHS.index(edition[1]), not old_census, item.get("created") or 0
