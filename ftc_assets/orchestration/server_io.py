"""The IO managers that copy tables to a team's own servers, and read them back."""

from abc import abstractmethod
from contextlib import AbstractContextManager
from typing import ClassVar

import dagster as dg
import pandas as pd

from ftc_assets.catalogue import PUBLIC_TABLES
from ftc_assets.orchestration.days import require_as_on
from ftc_assets.orchestration.parquet_io import DatedIOManager
from ftc_assets.schema.table import Table
from ftc_assets.servers.documents import DOCUMENT_TABLES
from ftc_assets.servers.server import Server
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store


class ServerIOManager(DatedIOManager):
    key: ClassVar[str]
    """Names the resource, the assets' group and the first part of their keys."""
    kind: ClassVar[str]
    url_setting: ClassVar[str]
    tables: ClassVar[tuple[Table, ...]] = DOCUMENT_TABLES

    @abstractmethod
    def server(self) -> AbstractContextManager[Server]:
        """Imports its driver only when it is called, as a run without this server should not wait for that."""

    def handle_output(self, context: dg.OutputContext, obj: object) -> None:
        raise dg.Failure(f"The {self.key} IO manager copies the store's own tables. Store a frame with `parquet`.")

    def load_input(self, context: dg.InputContext) -> pd.DataFrame:
        table, manifest = PUBLIC_TABLES[context.asset_key.path[-1]], Store.open(Settings.load()).manifest()
        require_as_on(self._timing.past_day_of(context), context.asset_key.to_user_string(), manifest, table)
        with self.server() as server:
            rows = server.read(table)
        frame: pd.DataFrame = rows.to_pandas(types_mapper=pd.ArrowDtype)
        return frame


class SqlIOManager(ServerIOManager):
    """Writes the changed rows of each table to the database at DB_URI, in one transaction."""

    key: ClassVar[str] = "sql"
    kind: ClassVar[str] = "sql"
    url_setting: ClassVar[str] = "db_uri"
    tables: ClassVar[tuple[Table, ...]] = tuple(PUBLIC_TABLES.values())

    def server(self) -> AbstractContextManager[Server]:
        from ftc_assets.servers.sql.server import SqlServer

        return SqlServer.open(Settings.load())


class SearchIOManager(ServerIOManager):
    """Loads each table into a new index on the Elasticsearch or OpenSearch server at ES_URL, then moves its alias."""

    key: ClassVar[str] = "search"
    kind: ClassVar[str] = "elasticsearch"
    url_setting: ClassVar[str] = "es_url"

    def server(self) -> AbstractContextManager[Server]:
        from ftc_assets.servers.search import SearchServer

        return SearchServer.open(Settings.load())


class MongoIOManager(ServerIOManager):
    """Loads each table into a new collection on the server at MONGO_URI, then renames that over the old one."""

    key: ClassVar[str] = "mongo"
    kind: ClassVar[str] = "mongodb"
    url_setting: ClassVar[str] = "mongo_uri"

    def server(self) -> AbstractContextManager[Server]:
        from ftc_assets.servers.mongo import MongoServer

        return MongoServer.open(Settings.load())


def switched_on(settings: Settings) -> list[ServerIOManager]:
    managers = (SqlIOManager, SearchIOManager, MongoIOManager)
    return [manager() for manager in managers if getattr(settings, manager.url_setting)]
