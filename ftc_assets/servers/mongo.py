"""MongoDB. A collection's stamp is the description of its validator, which moves with it when it is renamed."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice
from typing import Any

import pyarrow as pa

from ftc_assets.errors import MissingExtraError, ServerError
from ftc_assets.exports.plain_values import to_json
from ftc_assets.schema.organisations import ORGANISATION
from ftc_assets.schema.table import Column, Table
from ftc_assets.servers.documents import DOCUMENT_TABLES, Document, DocumentServer, document_id, keeps_id_apart
from ftc_assets.servers.json_form import has_fields, json_of, rows_from_json
from ftc_assets.servers.server import CONNECT_SECONDS, FOREIGN, LOOKED_UP_BY, Stamp
from ftc_assets.servers.table_state import BATCH_ROWS, TableState
from ftc_assets.settings import Settings, revealed
from ftc_assets.storage.database import quoted

try:
    from bson import Decimal128
    from bson.codec_options import TypeRegistry
    from bson.errors import BSONError
    from pymongo import IndexModel, MongoClient
    from pymongo.errors import BulkWriteError, PyMongoError
except ImportError:
    raise MissingExtraError("MONGO_URI", "mongo") from None

_TITLE = "Written by ftc-assets"


class MongoServer(DocumentServer[Document]):
    name = "mongo"
    title = "MongoDB at MONGO_URI"
    other_name_advice = "set MONGO_DB to another name"
    errors = (ServerError, PyMongoError, BSONError, ValueError)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        uri = revealed(settings.mongo_uri)
        patience: dict[str, Any] = {"serverSelectionTimeoutMS": CONNECT_SECONDS * 1000}
        self._client: MongoClient[Document] = MongoClient(
            uri,
            type_registry=TypeRegistry(fallback_encoder=_bson_value),
            **{option: value for option, value in patience.items() if option.lower() not in uri.lower()},
        )
        self._database = self._client[settings.mongo_db or self._client.get_default_database("charitysearch").name]

    def place_of(self, table: Table) -> str:
        return self.settings.mongo_collection if table is ORGANISATION else table.name

    def read(self, table: Table) -> pa.Table:
        found = self._database[self.place_of(table)].find(projection=table.names)
        texts = (to_json(row | ({"id": row["_id"]} if keeps_id_apart(table) else {})) for row in found)
        return rows_from_json(table, iter(lambda: list(islice(texts, BATCH_ROWS)), []))

    @property
    def _options(self) -> tuple[str | None, object]:
        return self.settings.mongo_document_function, None

    def _stamps(self) -> dict[str, Stamp]:
        stamps = {}
        for found in self._database.list_collections(filter={"name": {"$in": [*map(self.place_of, DOCUMENT_TABLES)]}}):
            schema = found["options"].get("validator", {}).get("$jsonSchema", {})
            ours = schema.get("title") == _TITLE
            stamps[found["name"]] = Stamp(**json.loads(schema["description"])) if ours else FOREIGN
        return stamps

    def _create(self, staging: str, table: Table, stamp: Stamp) -> None:
        validator = {"$jsonSchema": {"title": _TITLE, "description": json.dumps(asdict(stamp))}}
        self._database.create_collection(staging, validator=validator, validationLevel="off")

    def _batches(self, state: TableState) -> Iterator[list[Document]]:
        table = state.table
        columns = [column for column in table.columns if not (column.name == "id" and keeps_id_apart(table))]
        fields = {column.name: _reading(column) for column in columns}
        if table.key:
            fields["_id"] = document_id(table), _plain
        query = f"SELECT {', '.join(sql for sql, _ in fields.values())} FROM {state.view}"
        for batch in state.batches(query, min(self.settings.mongo_bulk_limit, BATCH_ROWS)):
            values = [read(array) for (_, read), array in zip(fields.values(), batch.columns, strict=True)]
            documents = [dict(zip(fields, row, strict=True)) for row in zip(*values, strict=True)]
            yield list(self._customised(table, documents)) if self._function else documents

    def _send(self, staging: str, batch: list[Document]) -> None:
        self._database[staging].insert_many(batch, ordered=False)

    def _finish(self, staging: str, table: Table) -> int:
        place = self.place_of(table)
        indexes = {f"{name}_1": IndexModel(name) for name in table.names if name in LOOKED_UP_BY}
        if self._stamps().get(place) != FOREIGN:
            # Users' own indexes would otherwise go with the collection that is replaced.
            for name, index in self._database[place].index_information().items():
                if name != "_id_":
                    indexes[name] = IndexModel(index.pop("key"), name=name, **index)
        if indexes:
            self._database[staging].create_indexes(list(indexes.values()))
        return self._database[staging].count_documents({}, hint="_id_")

    def _swap(self, staging: str, place: str) -> None:
        self._database[staging].rename(place, dropTarget=True)

    def _set_aside(self, place: str, name: str) -> None:
        self._database[place].rename(name)

    def _unused(self, prefix: str) -> list[str]:
        return [name for name in self._database.list_collection_names() if name.startswith(prefix)]

    def _drop(self, staging: str) -> None:
        self._database.drop_collection(staging)

    def _close(self) -> None:
        self._client.close()

    @staticmethod
    def _cause(error: Exception) -> str:
        if isinstance(error, BulkWriteError) and (refusals := error.details["writeErrors"]):
            return f"it refused {len(refusals):,} of a batch: {refusals[0]['errmsg']}"
        return str(error).partition(", Timeout: ")[0]


def _reading(column: Column) -> tuple[str, Callable[[pa.Array], list[Any]]]:
    """SQL for the column, and how to turn a batch of it into values that BSON holds."""
    name = quoted(column.name)
    if has_fields(column.type):
        return f"coalesce({json_of(column)}::VARCHAR, 'null')", lambda array: json.loads(f"[{','.join(_plain(array))}]")
    if pa.types.is_temporal(column.type):
        return f"{name}::TIMESTAMP", lambda array: array.to_numpy(zero_copy_only=False).tolist()
    return name, _plain


def _plain(array: pa.Array) -> list[Any]:
    return list(array.to_pylist())


def _bson_value(value: object) -> object:
    if isinstance(value, Decimal):
        return Decimal128(value)
    return datetime.combine(value, time.min) if isinstance(value, date) else value
