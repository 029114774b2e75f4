"""Finds what has changed since a table was last written, from digests kept beside it, without reading it back."""

import json

import pyarrow as pa
import pyarrow.parquet as pq

from ftc_assets.servers.sql.tables import unit_of
from ftc_assets.servers.table_state import TableState
from ftc_assets.storage.database import column_list, literal_list, quoted

_PUBLISHERS = b"publishers"


class Changes:
    """What a server lacks of a table. `rows` is SQL for it: without usable digests, all rows and `everything`.

    The tables `_old` and `_new` hold each unit's digest and number of rows: on the server, and in the store.
    """

    def __init__(self, state: TableState, digests: bytes | None, rows_held: int) -> None:
        self.state = state
        self.table = state.table
        self.unit = unit_of(state.table)
        self._database = state.database
        self._unit = column_list(self.unit)
        # Rows that are compared in groups keep their publisher beside their digest.
        self._groups = [*self.unit, *([split] if (split := self.table.split_by) and not self.table.key else [])]
        old = pq.read_table(pa.BufferReader(digests)) if digests else None
        noted = (old.schema.metadata if old is not None else None) or {}
        self._old_publishers: dict[str, str | None] = json.loads(noted.get(_PUBLISHERS, "{}"))
        changed = self._compare() if old is not None and self._recall(old, rows_held) else None
        self.everything = changed is None
        self.rows = changed or state.view
        if self.everything:
            self._create("_new", self._all_digests())
        self.written = self._count("_new" if self.everything else "_changed")

    def stale(self, gone_only: bool = False) -> pa.Table:
        """The units that the server holds and that have gone or, unless `gone_only`, changed."""
        unless_replaced = f"ANTI JOIN _changed USING ({self._unit})" if gone_only else ""
        return self._database.sql(f"SELECT {self._unit} FROM _stale {unless_replaced}").to_arrow_table()

    def digests(self) -> bytes:
        file = pa.BufferOutputStream()
        noted = {_PUBLISHERS: json.dumps(self.state.publishers)}
        pq.write_table(
            self._database.table("_new").to_arrow_table().replace_schema_metadata(noted),
            file,
            compression="zstd",
            use_dictionary=False,
        )
        return bytes(file.getvalue())

    def _recall(self, old: pa.Table, rows_held: int) -> bool:
        """Loads the old digests. False if they cannot be used: the key is another, or rows were added or deleted."""
        self._database.from_arrow(old).create("_old")
        return bool(old.column_names == [*self._groups, "_digest", "_rows"]) and self._count("_old") == rows_held

    def _compare(self) -> str | None:
        return self._compare_rows() if self.table.key else self._compare_groups()

    def _compare_rows(self) -> str:
        """SQL for the changed rows, which are kept as they are found, so that only the key is read twice."""
        key, view = self._unit, self.state.view
        digested = f"SELECT *, {self._row_digest()} AS _digest, 1 AS _rows FROM {view}"
        self._create("_changed", f"FROM ({digested}) ANTI JOIN _old USING ({key}, _digest)")
        unchanged = f"SELECT {key} FROM {view} ANTI JOIN _changed USING ({key})"
        self._create("_stale", f"FROM _old ANTI JOIN ({unchanged}) USING ({key})")
        kept = f"FROM _old ANTI JOIN _stale USING ({key})"
        self._create("_new", f"{kept} UNION ALL SELECT {key}, _digest, _rows FROM _changed")
        return "_changed"

    def _compare_groups(self) -> str | None:
        may_differ = self._may_differ()
        self._create("_new", f"FROM _old WHERE ({may_differ}) IS NOT TRUE UNION ALL {self._all_digests(may_differ)}")
        self._create("_changed", "FROM _new EXCEPT FROM _old")
        self._create("_stale", "FROM _old EXCEPT FROM _new")
        # No join, here or on the server, would find the rows of a unit that is null.
        if self._count(f"(FROM _changed UNION ALL FROM _stale) WHERE {self._unit} IS NULL"):
            return None
        return f"(FROM {self.state.view} WHERE {may_differ}) SEMI JOIN _changed USING ({self._unit})"

    def _may_differ(self) -> str:
        """A condition that leaves out the rows whose stored files are as they were, so that those are not read."""
        old, new = self._old_publishers, self.state.publishers
        if not (self.table.split_by and old and all([*old.values(), *new.values()])):
            return "true"
        changed = sorted({str(name) for _, name in old.items() ^ new.items()})
        return f"{quoted(self.table.split_by)} IN ({literal_list(changed)})"

    def _all_digests(self, condition: str = "true") -> str:
        if self.table.key:
            return f"SELECT {self._unit}, {self._row_digest()} AS _digest, 1 AS _rows FROM {self.state.view}"
        totals = f"hash(sum({self._row_digest()})) AS _digest, count(*) AS _rows"
        return f"SELECT {column_list(self._groups)}, {totals} FROM {self.state.view} WHERE {condition} GROUP BY ALL"

    def _row_digest(self) -> str:
        # A list hashes alike whether it is empty or null.
        lengths = [f"len({quoted(column.name)})" for column in self.table.columns if pa.types.is_list(column.type)]
        return f"hash(hash({', '.join([*map(quoted, self.table.names), *lengths])}))"

    def _create(self, name: str, query: str) -> None:
        self._database.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS {query}")

    def _count(self, units: str) -> int:
        return int(self._database.sql(f"SELECT coalesce(sum(_rows), 0) FROM {units}").fetchall()[0][0])
