"""Dagster's SQLite event log, with its connections kept open.

Dagster makes a new engine, and flushes to disk, several times for each event. That is most of the time of a small run.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

import dagster as dg
import sqlalchemy
from dagster._core.storage.event_log.sqlite.sqlite_event_log import INDEX_SHARD_NAME, SqliteEventLogStorage

_BUSY_TIMEOUT_SECONDS = 60
_LAST_EVENT = "SELECT max(id) FROM event_logs WHERE asset_key = ?"


class PooledSqliteEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engines: dict[str, sqlalchemy.Engine] = {}
        self._parts_found: set[str] = set()
        self._tags: dict[str, object] = {}
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        """Dagster's own makes the base class, whatever `cls` is."""
        return cls(inst_data=inst_data, **config_value)

    def store_event(self, event: dg.EventLogEntry) -> None:
        super().store_event(event)
        # The UI follows a run by watching this file, which an open connection's write-ahead log leaves untouched.
        os.utime(self.path_for_shard(event.run_id))

    def get_latest_tags_by_partition(self, asset_key: dg.AssetKey, *details: Any, **more: Any) -> Any:
        """Every step asks this of each asset that it follows. The answer stands until that has another event."""
        with self.index_connection() as connection:
            last_event = connection.exec_driver_sql(_LAST_EVENT, (asset_key.to_string(),)).scalar()
        if (question := repr((asset_key, last_event, details, more))) not in self._tags:
            self._tags[question] = super().get_latest_tags_by_partition(asset_key, *details, **more)
        return self._tags[question]

    def has_table(self, table_name: str) -> bool:
        return self._has(table_name, lambda name: sqlalchemy.inspect(self._engine_of(INDEX_SHARD_NAME)).has_table(name))

    def has_secondary_index(self, name: str) -> bool:
        return self._has(name, super().has_secondary_index)

    def _has_asset_key_col_on_connection(self, conn: sqlalchemy.Connection, column_name: str) -> bool:
        return self._has(column_name, partial(super()._has_asset_key_col_on_connection, conn))

    def dispose(self) -> None:
        while self._engines:
            self._engines.popitem()[1].dispose()
        super().dispose()

    def _has(self, name: str, look: Callable[[str], bool]) -> bool:
        """Whether the schema has a part, which Dagster asks several times for each step. Migrations only add them."""
        if name not in self._parts_found and look(name):
            self._parts_found.add(name)
        return name in self._parts_found

    def _engine_of(self, shard: str) -> sqlalchemy.Engine:
        if shard not in self._engines:
            self._engines[shard] = _engine(self.conn_string_for_shard(shard))
            self._initdb(self._engines[shard])
        return self._engines[shard]

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        with self._db_lock, self._engine_of(shard).begin() as connection:
            yield connection


def _engine(url: str) -> sqlalchemy.Engine:
    engine = sqlalchemy.create_engine(url, connect_args={"timeout": _BUSY_TIMEOUT_SECONDS})
    # With a write-ahead log, a power cut may then lose the last events, but cannot damage the file.
    sqlalchemy.event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous = NORMAL"))
    return engine
