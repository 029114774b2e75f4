"""Transactions on the database at DB_URI."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from ftc_assets.errors import MissingExtraError, ServerError
from ftc_assets.servers.server import CONNECT_SECONDS
from ftc_assets.settings import Settings, revealed
from ftc_assets.storage.database import quoted

try:
    import psycopg

    DRIVER_ERRORS: tuple[type[Exception], ...] = (psycopg.Error,)
    """COPY goes to the driver directly, so SQLAlchemy does not wrap its errors."""
except ImportError:
    DRIVER_ERRORS = ()

_WAIT_SECONDS = 600
_LOCK = zlib.crc32(b"ftc-assets")
"""One for the whole database, since a schema can be reached by its name or through a search path."""


def engine_for(settings: Settings) -> sa.Engine:
    try:
        url = sa.make_url(revealed(settings.db_uri))
    except (sa.exc.ArgumentError, ValueError):
        raise ServerError("DB_URI must be a URL such as postgresql://host/database or sqlite:///ftc.db") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        if not DRIVER_ERRORS:
            raise MissingExtraError("Publishing to PostgreSQL on this platform", "postgres")
        defaults = {"connect_timeout": str(CONNECT_SECONDS), "application_name": "ftc-assets"}
        url = url.set(drivername="postgresql+psycopg", query={**defaults, **url.query, "client_encoding": "utf8"})
        # Prepared statements do not survive a pooler such as PgBouncer.
        return sa.create_engine(url, connect_args={"prepare_threshold": None})
    if settings.db_schema:
        raise ServerError("DB_SCHEMA works only with PostgreSQL. Name another database in DB_URI instead")
    try:
        patience = {"timeout": _WAIT_SECONDS} if url.get_backend_name() == "sqlite" else {}
        return sa.create_engine(url, connect_args=patience)
    except ImportError as error:
        raise ServerError(f"its driver is not installed ({error})") from None


@contextmanager
def transaction(
    engine: sa.Engine, schema: str | None, writing: bool = True, only: str | None = None
) -> Iterator[sa.Connection]:
    """A transaction. One that is `writing` waits behind any other, and is undone whole, changes of schema included.

    On PostgreSQL, those that each write `only` a different table do not wait for each other.
    """
    with engine.begin() as connection:
        if engine.name == "postgresql":
            if schema:
                connection.execute(sa.select(sa.func.set_config("search_path", quoted(schema), True)))
            if writing:
                _take_turn(connection, schema, only)
        elif engine.name == "sqlite" and writing:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection


def _take_turn(connection: sa.Connection, schema: str | None, only: str | None) -> None:
    if only:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock_shared(_LOCK)))
    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(zlib.crc32((only or "").encode(), _LOCK))))
    connection.execute(sa.select(sa.func.set_config("lock_timeout", f"{_WAIT_SECONDS}s", True)))
    if schema and not sa.inspect(connection).has_schema(schema):
        connection.execute(sa.schema.CreateSchema(schema))
