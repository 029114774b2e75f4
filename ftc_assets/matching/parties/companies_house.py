"""Asks the Companies House API for the officers and the controlling persons of matched companies."""

import json
import time
from functools import partial
from http import HTTPStatus

import pyarrow as pa
from duckdb import DuckDBPyConnection
from requests import Response

from ftc_assets.errors import FetchError
from ftc_assets.ingestion.lookups import LookUp, RefusedError, Row
from ftc_assets.matching.parties.companies import matched_companies
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.matching import PEOPLE_LOOKUP
from ftc_assets.settings import revealed
from ftc_assets.sources.ownership.people import reduce_people
from ftc_assets.storage.draft import Draft

API = "https://api.company-information.service.gov.uk"

_REQUESTS, _WINDOW_SECONDS = 590, 300
_PAGE_SIZE = 100
_MOST_ITEMS = 20_000
_WAITS_ALLOWED = 2
_REFUSALS: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "does not accept FTC_CH_API_KEY, which must be a REST key and not a streaming one",
    HTTPStatus.FORBIDDEN: "refuses FTC_CH_API_KEY, which may be restricted to other IP addresses",
}
_EXPECTED = (*_REFUSALS, HTTPStatus.NOT_FOUND, HTTPStatus.TOO_MANY_REQUESTS)
_WANTED = f"""
    WITH paid AS (
        SELECT match_id, sum(value) AS value FROM supplier JOIN supplier_match USING (supplier) GROUP BY match_id
    ),
    wanted AS (
        SELECT number || '/' || list AS path, value
        FROM ({matched_companies()}) JOIN paid USING (match_id),
            unnest(['officers', 'persons-with-significant-control']) AS lists(list)
    )
    SELECT path FROM wanted ORDER BY value DESC, path
"""


def ask_for_people(run: Run) -> Draft | None:
    key = "sample" if run.settings.sample else revealed(run.settings.ch_api_key)
    if not key or run.offline:
        return None
    database = run.connect()
    paths = [path for (path,) in database.execute(_WANTED).fetchall()]
    return LookUp(PEOPLE_LOOKUP).update(run, paths, partial(_people, run, database, key))


def _people(run: Run, database: DuckDBPyConnection, key: str, question: Row) -> Row:
    number = question["path"].partition("/")[0]
    items = _all_items(run, f"{API}/company/{question['path']}", key)
    lines = pa.array([json.dumps({"company_number": number, "data": item}) for item in items], pa.string())
    return {"results": reduce_people(database, lines, run.manifest.id).to_pylist() if items else []}


def _all_items(run: Run, url: str, key: str) -> list[object]:
    items: list[object] = []
    while len(items) < _MOST_ITEMS:
        reply = ask(run, url, key, {"items_per_page": _PAGE_SIZE, "start_index": len(items)})
        if reply.status_code == HTTPStatus.NOT_FOUND and not items:
            return items
        try:
            page = reply.json()
            received = page["items"] if page.get("total_results") != 0 else []
            items += received
            if not received or len(items) >= page.get("total_results", _MOST_ITEMS):
                return items
        except (ValueError, KeyError, TypeError, AttributeError):
            raise FetchError(f"{url} answered with something other than a page of its list.") from None
    raise FetchError(f"{url} lists more than the limit of {_MOST_ITEMS:,} people.")


def ask(run: Run, url: str, key: str, parameters: dict[str, str | int]) -> Response:
    """One request, which waits if the key's allowance is used up. The reply is good, or a 404."""
    run.http.keep_quota(API, _REQUESTS, _WINDOW_SECONDS)
    for waits_left in reversed(range(_WAITS_ALLOWED + 1)):
        reply = run.http.get(url, params=parameters, auth=(key, ""), accept=_EXPECTED)
        if refusal := _REFUSALS.get(reply.status_code):
            raise RefusedError(f"Companies House {refusal} (HTTP {reply.status_code}).")
        is_over_limit = reply.status_code == HTTPStatus.TOO_MANY_REQUESTS
        # The key may be in use elsewhere too, so the server's count overrules our own.
        if (is_over_limit and waits_left) or (reply.ok and reply.headers.get("X-Ratelimit-Remain") == "0"):
            time.sleep(_seconds_to_reset(reply))
        if not is_over_limit:
            return reply
    raise RefusedError("Companies House still says that too many requests were made (HTTP 429).")


def _seconds_to_reset(reply: Response) -> float:
    reset = reply.headers.get("X-Ratelimit-Reset", "")
    return min(max(int(reset) + 1 - time.time(), 0), _WINDOW_SECONDS) if reset.isdigit() else _WINDOW_SECONDS
