"""A place of its own for a test on each real server. `.ci/servers` starts them and prints their addresses."""

import os
from contextlib import contextmanager
from uuid import uuid4

import psycopg
import pyarrow as pa
import pytest
import redis
import requests
from pymongo import MongoClient

from ftc_assets import clock
from ftc_assets.schema.organisations import REGISTER_RECORD
from ftc_assets.servers.mongo import MongoServer
from ftc_assets.servers.search import SearchServer
from ftc_assets.servers.sql.server import SqlServer
from ftc_assets.settings import Settings
from ftc_assets.storage.database import connect, quoted
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import LoadSummary


def address(server):
    """Skips the test if the server is missing, except in CI, where it fails."""
    if found := os.environ.get(f"FTC_TEST_{server}"):
        return found
    stop = pytest.fail if os.environ.get("FTC_TEST_REQUIRE_SERVERS") else pytest.skip
    return stop(f"FTC_TEST_{server} is not set")


def unique_name():
    return f"test_{uuid4().hex[:12]}"


@contextmanager
def postgres_database():
    url, name = address("POSTGRES"), unique_name()
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield f"{url.rpartition('/')[0]}/{name}"
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def celery_broker():
    """An empty Redis database, so that no other test's worker takes these tasks. Those from 10 up are lent."""
    with redis.Redis.from_url(url := address("REDIS")) as leases:
        number = next(number for number in range(10, 16) if leases.set(f"lease-{number}", 1, nx=True, ex=900))
        with redis.Redis.from_url(broker := f"{url}/{number}") as database:
            database.flushdb()
        yield broker
        leases.delete(f"lease-{number}")


@contextmanager
def place_on(kind, folder):
    """The settings that publish to an empty place on this kind of server."""
    name = unique_name()
    if kind == "sqlite":
        yield {"DB_URI": f"sqlite:///{folder / name}.db"}
    elif kind == "postgres":
        with postgres_database() as url:
            yield {"DB_URI": url.replace("postgresql://", "postgres://")}
    elif kind == "search":
        url = address("SEARCH")
        yield {"ES_URL": url, "ES_INDEX": name}
        for index in requests.get(f"{url}/*{name}*").json():
            requests.delete(f"{url}/{index}")
    else:
        url = address("MONGO")
        yield {"MONGO_URI": url, "MONGO_DB": name}
        with MongoClient(url) as client:
            client.drop_database(name)


class Copy:
    """A store, and its copy on one server."""

    def __init__(self, ftc, env):
        self.ftc = ftc
        self.env = env
        ftc.env |= env

    @contextmanager
    def server(self):
        with self.ftc.environment(), server_in(settings := Settings.load()).open(settings) as server:
            yield server

    def hold(self, table, *rows):
        """Put exactly these rows in one of the store's tables."""
        now = clock.now()
        if table is REGISTER_RECORD:
            rows = [{"stand_in": False, "valid_from": now.replace(2026, 1, 2, 3, 4, 5, 6000), **row} for row in rows]
        load = LoadSummary(source="test", records=len(rows), changed_at=now, fetched_at=now, origin="added")
        draft = Draft("", tables={table: [pa.Table.from_pylist(list(rows), table.arrow)]}, load=load)
        self.ftc.store.update(table.name, lambda _: draft)

    def publish(self, table, fresh=False):
        with self.server() as server:
            server.prepare()
            return server.publish(table, fresh)

    def on_server(self, table):
        with self.server() as server:
            return _ordered(server.read(table))

    def in_store(self, table):
        with connect(self.ftc.store, [table], include_personal=True) as database:
            return _ordered(table.conform(database.sql(f"FROM {quoted(table.name)}").to_arrow_table()))


def server_in(settings):
    return SqlServer if settings.db_uri else SearchServer if settings.es_url else MongoServer


def _ordered(rows):
    return sorted(rows.to_pylist(), key=repr)
