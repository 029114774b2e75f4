"""Elasticsearch and OpenSearch, over REST, since each one's own client refuses the other."""

import json
import time
from collections.abc import Iterator
from dataclasses import asdict
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import pyarrow as pa
import requests
from requests.adapters import Retry

from ftc_assets.errors import ServerError
from ftc_assets.exports.plain_values import to_json
from ftc_assets.fetching.trust import TrustingAdapter
from ftc_assets.schema.organisations import ORGANISATION
from ftc_assets.schema.table import Table
from ftc_assets.servers.documents import DOCUMENT_TABLES, DocumentServer, keeps_id_apart
from ftc_assets.servers.json_form import rows_from_json
from ftc_assets.servers.search_documents import ANALYSIS, documents_query, mapping
from ftc_assets.servers.server import CONNECT_SECONDS, FOREIGN, Stamp
from ftc_assets.servers.table_state import BATCH_ROWS, TableState
from ftc_assets.settings import Settings, revealed

_ANSWER_SECONDS = 300
_PAUSES_WHEN_BUSY = (0, 0.5, 2, 8, 30)
_STAMP = "ftc_assets"


class SearchServer(DocumentServer[str]):
    name = "search"
    title = "The search server at ES_URL"
    other_name_advice = "set ES_INDEX to another name"
    errors = (ServerError, requests.RequestException)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        url = revealed(settings.es_url).rstrip("/")
        self._url = url if "://" in url else f"http://{url}"
        self._session = requests.Session()
        self._session.headers["Content-Type"] = "application/json"
        when_busy = Retry(connect=0, read=0, status=5, status_forcelist=[429], allowed_methods=None, backoff_factor=1)
        adapter = TrustingAdapter(settings.es_ca_certs, settings.ca_bundle, max_retries=when_busy)
        self._session.mount("https://", adapter)
        self._session.mount("http://", adapter)
        if settings.es_api_key:
            self._session.headers["Authorization"] = f"ApiKey {revealed(settings.es_api_key).strip()}"

    def place_of(self, table: Table) -> str:
        return self.settings.es_index if table is ORGANISATION else f"{self.settings.es_index}-{table.name}"

    def read(self, table: Table) -> pa.Table:
        return rows_from_json(table, self._pages(table))

    @property
    def _options(self) -> tuple[str | None, object]:
        return self.settings.es_document_function, self.settings.es_type

    def _stamps(self) -> dict[str, Stamp]:
        stamps = {}
        for place in map(self.place_of, DOCUMENT_TABLES):
            if found := [_stamp_of(index) for index in self._indexes(place).values()]:
                # Two first loads that raced leave two indexes behind the alias, which the next load replaces.
                stamps[place] = FOREIGN if FOREIGN in found else found[0] if len(found) == 1 else Stamp(found[0].owner)
        return stamps

    def _create(self, staging: str, table: Table, stamp: Stamp) -> None:
        settings = {"refresh_interval": -1, "number_of_replicas": 0, "analysis": ANALYSIS}
        mappings = {"_meta": {_STAMP: asdict(stamp)}, "properties": mapping(table)}
        self._ask("PUT", staging, json={"settings": settings, "mappings": mappings})

    def _batches(self, state: TableState) -> Iterator[list[str]]:
        limit = self.settings.es_bulk_limit
        for batch in state.batches(documents_query(state.table, self.settings.es_type), max(limit, BATCH_ROWS)):
            pairs = zip(batch["id"].to_pylist(), batch["body"].to_pylist(), strict=True)
            if self._function:
                given = (json.loads(body) | ({"_id": key} if key else {}) for key, body in pairs)
                items = [_item(made.pop("_id", None), to_json(made)) for made in self._customised(state.table, given)]
            else:
                items = [_item(key, body) for key, body in pairs]
            yield from (items[start : start + limit] for start in range(0, len(items), limit))

    def _send(self, staging: str, batch: list[str]) -> None:
        """Sends a batch, and again the items that met a busy server. The answer is 200 whatever became of them."""
        for pause in _PAUSES_WHEN_BUSY:
            time.sleep(pause)
            answer = self._ask(
                "POST",
                staging,
                "_bulk",
                data="".join(batch).encode(),
                headers={"Content-Type": "application/x-ndjson"},
                params={"filter_path": "items.*._id,items.*.status,items.*.error"},
            )
            results = [item["index"] for item in answer["items"]]
            failed = [result for result in results if "error" in result]
            if not failed:
                return
            if any(result["status"] != HTTPStatus.TOO_MANY_REQUESTS for result in failed):
                break
            batch = [item for item, result in zip(batch, results, strict=True) if "error" in result]
        first = min(failed, key=lambda result: result["status"] == HTTPStatus.TOO_MANY_REQUESTS)
        raise ServerError(f"it refused {len(failed):,} of a batch, such as {first.get('_id')}: {_reason(first)}")

    def _finish(self, staging: str, table: Table) -> int:
        self._ask("PUT", staging, "_settings", json={"refresh_interval": None, "auto_expand_replicas": "0-1"})
        self._ask("POST", staging, "_refresh")
        return int(self._ask("GET", staging, "_count")["count"])

    def _swap(self, staging: str, place: str) -> None:
        actions: list[dict[str, Any]] = [{"add": {"index": staging, "alias": place}}]
        for name, index in self._indexes(place).items():
            if name != place and _stamp_of(index) == FOREIGN:
                actions.append({"remove": {"index": name, "alias": place}})
                continue
            actions.append({"remove_index": {"index": name}})
            users_own = {alias: options for alias, options in index["aliases"].items() if alias != place}
            actions += [{"add": {"index": staging, "alias": alias, **options}} for alias, options in users_own.items()]
        self._ask("POST", "_aliases", json={"actions": actions})

    def _set_aside(self, place: str, name: str) -> None:
        indexes = self._indexes(place)
        if place not in indexes:
            self._ask("POST", "_aliases", json={"actions": [{"add": {"indices": list(indexes), "alias": name}}]})
        elif self._indexes(name):
            raise ServerError(f"{place} cannot be renamed, because {name} exists. Delete or rename that first")
        else:
            # An index cannot be renamed, so it is cloned here, which needs it read-only, and deleted in the swap.
            writable = {"index.blocks.write": None}
            self._ask("PUT", place, "_settings", json={"index.blocks.write": True})
            try:
                cloned = self._ask("POST", place, "_clone", name, params={"timeout": "4m"}, json={"settings": writable})
                if not cloned["shards_acknowledged"]:
                    raise ServerError(f"the copy of {place} as {name} is not ready, so {place} was not replaced")
            except self.errors:
                self._ask("PUT", place, "_settings", json=writable)
                raise

    def _unused(self, prefix: str) -> list[str]:
        return [name for name, index in self._ask("GET", f"{prefix}*", "_alias").items() if not index["aliases"]]

    def _drop(self, staging: str) -> None:
        if staging in self._unused(staging):
            self._ask("DELETE", staging)

    def _close(self) -> None:
        self._session.close()

    @staticmethod
    def _cause(error: Exception) -> str:
        if isinstance(error, requests.ConnectionError):
            reason = getattr(error.args[0], "reason", error)
            return f"it cannot be reached ({reason.__cause__ or reason})"
        return str(error)

    def _indexes(self, place: str) -> dict[str, Any]:
        """The index of this name, or those behind the alias."""
        return dict(self._ask("GET", place, params={"ignore_unavailable": "true"}))

    def _pages(self, table: Table) -> Iterator[list[str]]:
        query = {"size": 5_000, "sort": ["_doc"], "_source": table.names}
        whole = {"scroll": "5m", "allow_partial_search_results": "false"}
        page = self._ask("POST", self.place_of(table), "_search", params=whole, json=query)
        while hits := page["hits"]["hits"]:
            yield [to_json(hit["_source"] | ({"id": hit["_id"]} if keeps_id_apart(table) else {})) for hit in hits]
            page = self._ask("POST", "_search", "scroll", json={"scroll": "5m", "scroll_id": page["_scroll_id"]})
        self._ask("DELETE", "_search", "scroll", json={"scroll_id": page["_scroll_id"]})

    def _ask(self, method: str, *path: str, **options: Any) -> Any:
        url = "/".join([self._url, *(quote(part, safe="*") for part in path)])
        reply = self._session.request(method, url, timeout=(CONNECT_SECONDS, _ANSWER_SECONDS), **options)
        try:
            answer = reply.json()
        except requests.JSONDecodeError:
            raise ServerError(f"it answered {reply.status_code} {reply.reason}, and not in JSON") from None
        if not reply.ok:
            raise ServerError(f"it answered {reply.status_code} {reply.reason}: {_reason(answer)}")
        return answer


def _item(key: object, body: str) -> str:
    identity = "" if key is None else f'"_id":{json.dumps(str(key))}'
    return f'{{"index":{{{identity}}}}}\n{body}\n'


def _stamp_of(index: dict[str, Any]) -> Stamp:
    stamp = index["mappings"].get("_meta", {}).get(_STAMP)
    return Stamp(**stamp) if stamp else FOREIGN


def _reason(answer: dict[str, Any]) -> str:
    error = answer.get("error")
    return str(error.get("reason") if isinstance(error, dict) else error)
