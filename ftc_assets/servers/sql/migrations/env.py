"""Run by Alembic: on the caller's connection if it gives one, and otherwise on DB_URI."""

import sqlalchemy as sa
from alembic import context

from ftc_assets.catalogue import INSTALLED_TABLES
from ftc_assets.errors import FtcError
from ftc_assets.servers.sql.connections import engine_for, transaction
from ftc_assets.servers.sql.migrating import recording_new_tables
from ftc_assets.servers.sql.server import SqlServer
from ftc_assets.servers.sql.tables import JSON, METADATA, VERSION_TABLE
from ftc_assets.settings import Settings


def migrate(connection: sa.Connection) -> None:
    context.configure(
        connection,
        target_metadata=METADATA,
        version_table=VERSION_TABLE,
        include_name=lambda name, kind, _: _is_ours(str(name), kind),
        include_object=lambda _, name, kind, *__: kind != "table" or name not in INSTALLED_TABLES,
        render_item=lambda kind, item, _: "JSON" if kind == "type" and item is JSON else False,
    )
    with recording_new_tables(connection):
        context.run_migrations()


def _is_ours(name: str, kind: str) -> bool:
    """So that a generated migration never drops a user's own table or index."""
    return {"table": name in METADATA.tables, "index": name.startswith("ftc_")}.get(kind, True)


def _migrate_database_in_settings() -> None:
    settings = Settings.load()
    if not settings.db_uri or context.is_offline_mode():
        raise FtcError("Set DB_URI to the database that is to be migrated, and leave out --sql.")
    with SqlServer.explained(settings), transaction(engine_for(settings), settings.db_schema) as connection:
        migrate(connection)


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    try:
        _migrate_database_in_settings()
    except FtcError as error:
        raise SystemExit(str(error)) from None
