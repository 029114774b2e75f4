"""The SQL database. Each table changes in one transaction, together with its row in the ledger."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

import pyarrow as pa
import sqlalchemy as sa
from alembic.util import CommandError

from ftc_assets import clock
from ftc_assets.catalogue import PUBLIC_TABLES
from ftc_assets.errors import ServerError
from ftc_assets.exports.plain_values import to_json
from ftc_assets.schema.table import Table
from ftc_assets.servers.json_form import rows_from_json
from ftc_assets.servers.server import FOREIGN, SET_ASIDE_SUFFIX, Server, Stamp
from ftc_assets.servers.sql import generic, migrating, postgres
from ftc_assets.servers.sql.changes import Changes
from ftc_assets.servers.sql.connections import DRIVER_ERRORS, engine_for, transaction
from ftc_assets.servers.sql.dependants import carrying_over
from ftc_assets.servers.sql.locks import between_readers
from ftc_assets.servers.sql.tables import LEDGER, SQL_TABLES
from ftc_assets.servers.table_state import BATCH_ROWS, TableState
from ftc_assets.settings import Settings
from ftc_assets.storage.manifest import Manifest
from ftc_assets.wording import counted

log = logging.getLogger(__name__)
_POSTGRES_TABLES_AT_ONCE = 2


class SqlServer(Server):
    name = "sql"
    title = "The database at DB_URI"
    other_name_advice = "name another database in DB_URI or, on PostgreSQL, set DB_SCHEMA"
    errors = (ServerError, sa.exc.SQLAlchemyError, CommandError, *DRIVER_ERRORS)
    _connection: sa.Connection

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._engine = engine_for(settings)
        self._is_postgres = self._engine.name == "postgresql"
        self.tables_at_once = _POSTGRES_TABLES_AT_ONCE if self._is_postgres else 1

    def place_of(self, table: Table) -> str:
        return table.name

    def read(self, table: Table) -> pa.Table:
        with transaction(self._engine, self.settings.db_schema, writing=False) as connection:
            found = connection.execute(SQL_TABLES[table.name].select().execution_options(yield_per=BATCH_ROWS))
            pages = ([to_json(dict(row)) for row in page] for page in found.mappings().partitions())
            return rows_from_json(table, map(postgres.with_nuls, pages) if self._is_postgres else pages)

    @contextmanager
    def _turn(self, table: Table | None = None) -> Iterator[None]:
        only = table.name if table else None
        with transaction(self._engine, self.settings.db_schema, only=only) as self._connection:
            yield

    def _stamps(self) -> dict[str, Stamp]:
        return migrating.stamps_in(self._connection)

    def _make_ready(self, stamps: Mapping[str, Stamp], manifest: Manifest) -> None:
        """Tables that are taken over get our rows in this same transaction, so no reader finds them empty."""
        foreign = {name: stamp for name, stamp in stamps.items() if stamp == FOREIGN}
        self._require_ours(foreign, manifest)
        with ExitStack() as exits:
            states = [exits.enter_context(TableState(self._store, manifest, PUBLIC_TABLES[name])) for name in foreign]
            loads = [Changes(state, None, 0) for state in states if not state.empty]
            (self._migrate_postgres if self._is_postgres else self._migrate)(list(foreign), loads)
            for load in loads:
                self._enter_in_ledger(load, self._recorded_stamp(load.state, manifest))
                log.info("sql/%s: taken over, with %s", load.table.name, counted(load.written, "row"))
            for name in (state.table.name for state in states if state.empty):
                log.warning(
                    "sql/%s: the store has no rows for it yet; the old ones are in %s%s", name, name, SET_ASIDE_SUFFIX
                )

    def _migrate(self, foreign: list[str], loads: list[Changes]) -> None:
        migrating.set_aside(self._connection, foreign)
        migrating.upgrade(self._connection)
        for load in loads:
            generic.write(self._connection, load)

    def _migrate_postgres(self, foreign: list[str], loads: list[Changes]) -> None:
        def swap() -> None:
            with carrying_over(self._connection, foreign):
                self._migrate(foreign, [])
                for load in loads:
                    postgres.move_in(self._connection, load.table.name)

        for load in loads:
            postgres.write_aside(self._connection, load)
        between_readers(self._connection, swap)

    def _write(self, state: TableState, stamp: Stamp, previous: Stamp | None, fresh: bool) -> str:
        connection, table = self._connection, SQL_TABLES[state.table.name]
        if self._is_postgres and previous is None:
            with transaction(self._engine, self.settings.db_schema, writing=False) as brief:
                if not brief.scalar(sa.select(sa.exists().select_from(table))):
                    postgres.drop_indexes(brief, table)
        rows_held = connection.scalar(sa.select(sa.func.count()).select_from(table)) or 0
        digests = None if fresh else connection.scalar(sa.select(LEDGER.c.digests).where(LEDGER.c.name == table.name))
        changes = Changes(state, digests, rows_held)
        if self._is_postgres:
            postgres.write(connection, changes, rows_held)
        else:
            generic.write(connection, changes)
        self._enter_in_ledger(changes, stamp)
        return f"{counted(changes.written, 'row')} written"

    def _enter_in_ledger(self, changes: Changes, stamp: Stamp) -> None:
        entry = {"owner": stamp.owner, "version": stamp.version, "published_at": clock.now()}
        update = LEDGER.update().where(LEDGER.c.name == changes.table.name)
        self._connection.execute(update.values(**entry, digests=changes.digests()))

    def _close(self) -> None:
        self._engine.dispose()

    @staticmethod
    def _cause(error: Exception) -> str:
        if isinstance(error, CommandError):
            return f"its tables cannot be migrated ({error}). If a newer ftc-assets made them, upgrade this one"
        return str(getattr(error, "orig", None) or error)
