"""Creates and upgrades our tables, and tells them from tables of the same names that others made."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.operations import Operations

from ftc_assets.catalogue import INSTALLED_TABLES
from ftc_assets.errors import ServerError
from ftc_assets.servers.server import FOREIGN, SET_ASIDE_SUFFIX, Stamp
from ftc_assets.servers.sql.tables import LEDGER, METADATA, SQL_TABLES


def stamps_in(connection: sa.Connection) -> dict[str, Stamp]:
    """The stamp of each table that is in use. One that we made but have not yet written is not."""
    present = _present(connection)
    stamps = dict.fromkeys(present & SQL_TABLES.keys(), FOREIGN)
    if LEDGER.name in present:
        for name, owner, version in connection.execute(sa.select(LEDGER.c.name, LEDGER.c.owner, LEDGER.c.version)):
            if stamps.pop(name, None) and owner:
                stamps[name] = Stamp(owner, version)
    return stamps


def upgrade(connection: sa.Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    command.upgrade(config, "head")
    for name in INSTALLED_TABLES & SQL_TABLES.keys() & _present(connection):
        _follow_declaration(connection, SQL_TABLES[name])
    with recording_new_tables(connection):
        # This makes installed subjects' tables, and any that someone has dropped.
        METADATA.create_all(connection, [SQL_TABLES[name] for name in SQL_TABLES.keys() - _present(connection)])


def _follow_declaration(connection: sa.Connection, table: sa.Table) -> None:
    """Adds new columns to an installed subject's table, which has no migrations. Any other change drops it."""
    options = {
        "include_name": lambda name, kind, _: kind != "table" or name == table.name,
        "include_object": lambda _, name, kind, *__: kind == "column" or (kind, name) == ("table", table.name),
    }
    context = MigrationContext.configure(connection, opts=options)
    differences = compare_metadata(context, METADATA)
    key = sa.inspect(connection).get_pk_constraint(table.name)["constrained_columns"]
    if key != table.primary_key.columns.keys() or any(difference[0] != "add_column" for difference in differences):
        table.drop(connection)
    else:
        for *_, column in differences:
            Operations(context).add_column(table.name, sa.Column(column.name, column.type))


@contextmanager
def recording_new_tables(connection: sa.Connection) -> Iterator[None]:
    if foreign := sorted(name for name, stamp in stamps_in(connection).items() if stamp == FOREIGN):
        raise ServerError(
            f"it holds {', '.join(foreign)}, which ftc-assets did not make, so nothing was changed. "
            "Set DB_SCHEMA or name another database, or run `ftc run`, which says how to take them over."
        )
    before = _present(connection)
    yield
    after = _present(connection)
    if LEDGER.name in after and (made := sorted((after - before) & SQL_TABLES.keys())):
        connection.execute(LEDGER.delete().where(LEDGER.c.name.in_(made)))
        connection.execute(LEDGER.insert(), [{"name": name} for name in made])


def set_aside(connection: sa.Connection, names: Iterable[str]) -> None:
    for name in names:
        Operations(MigrationContext.configure(connection)).rename_table(name, name + SET_ASIDE_SUFFIX)


def _present(connection: sa.Connection) -> set[str]:
    inspector = sa.inspect(connection)
    names = {*inspector.get_table_names(), *inspector.get_view_names()}
    if connection.dialect.name == "postgresql":
        return names | set(inspector.get_materialized_view_names())
    return {name.lower() for name in names}
