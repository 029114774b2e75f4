"""The IO managers that copy tables to a team's own servers, and read them back."""

import logging
from abc import abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import ClassVar

import dagster as dg
import pandas as pd

from ftc_assets.catalogue import PUBLIC_TABLES
from ftc_assets.errors import FtcError
from ftc_assets.schema.table import Table
from ftc_assets.servers.documents import DOCUMENT_TABLES
from ftc_assets.servers.server import Server
from ftc_assets.settings import Settings

log = logging.getLogger(__name__)


@dataclass
class Delivery:
    """A table to copy. It holds any error afterwards, so that one table's failure does not stop the next."""

    table: Table
    fresh: bool
    error: str | None = None


class ServerIOManager(dg.ConfigurableIOManager):
    key: ClassVar[str]
    """Names the resource, the assets' group and the first part of their keys."""
    kind: ClassVar[str]
    url_setting: ClassVar[str]
    tables: ClassVar[tuple[Table, ...]] = DOCUMENT_TABLES

    @abstractmethod
    def server(self) -> AbstractContextManager[Server]:
        """Imports its driver only when it is called, as a run without this server should not wait for that."""

    def handle_output(self, context: dg.OutputContext, obj: Delivery) -> None:
        try:
            with self.server() as server:
                summary = server.publish(obj.table, obj.fresh)
        except FtcError as error:
            summary, obj.error = "failed", str(error)
        if summary:
            log.info("%s/%s: %s", self.key, obj.table.name, summary)
        context.add_output_metadata({"outcome": summary or "nothing to do"})

    def load_input(self, context: dg.InputContext) -> pd.DataFrame:
        with self.server() as server:
            rows = server.read(PUBLIC_TABLES[context.asset_key.path[-1]])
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
