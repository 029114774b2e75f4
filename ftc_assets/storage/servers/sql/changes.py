"""Finds what has changed since a table was last written, from digests kept beside it, without reading it back."""

import pyarrow as pa
import pyarrow.parquet as pq

from ftc_assets.storage.database import column_list, quoted
from ftc_assets.storage.servers.edition import Edition
from ftc_assets.storage.servers.sql.tables import unit_of


class Changes:
    """Without usable digests, every row counts as changed, and `everything` is set."""

    def __init__(self, edition: Edition, digests: bytes | None, rows_held: int) -> None:
        self.edition = edition
        self.table = edition.table
        self.unit = unit_of(edition.table)
        self._database = edition.database
        self._unit_columns = column_list(self.unit)
        self._database.execute(f"CREATE TEMP TABLE _new AS {self._digests_query()}")
        self.everything = not (digests and self._compare(pq.read_table(pa.BufferReader(digests)), rows_held))
        changed = f"SEMI JOIN _changed USING ({self._unit_columns})"
        self.rows = edition.view if self.everything else f"{edition.view} {changed}"
        """SQL for the rows to write."""
        self.written = self._count("_new" if self.everything else "_changed")

    def stale(self, gone_only: bool = False) -> pa.Table:
        """The units that the server holds and that have gone or, unless `gone_only`, changed."""
        columns = self._unit_columns
        current = f"ANTI JOIN _new USING ({columns})" if gone_only else ""
        return self._database.sql(f"SELECT {columns} FROM _stale {current}").to_arrow_table()

    def digests(self) -> bytes:
        file = pa.BufferOutputStream()
        pq.write_table(self._database.table("_new").to_arrow_table(), file, compression="zstd", use_dictionary=False)
        return bytes(file.getvalue())

    def _digests_query(self) -> str:
        # A list hashes alike whether it is empty or null.
        lengths = [f"len({quoted(column.name)})" for column in self.table.columns if pa.types.is_list(column.type)]
        digest = f"hash(hash({', '.join([*map(quoted, self.table.names), *lengths])}))"
        if self.table.key:
            return f"SELECT {self._unit_columns}, {digest} AS _digest, 1 AS _rows FROM {self.edition.view}"
        totals = f"hash(sum({digest})) AS _digest, count(*) AS _rows"
        return f"SELECT {self._unit_columns}, {totals} FROM {self.edition.view} GROUP BY ALL"

    def _compare(self, old: pa.Table, rows_held: int) -> bool:
        """False if the digests cannot be used: the key is another, or someone has added or deleted rows."""
        self._database.register("_old", old)
        if old.column_names != [*self.unit, "_digest", "_rows"] or self._count("_old") != rows_held:
            return False
        same = " AND ".join(f"_old.{name} IS NOT DISTINCT FROM _new.{name}" for name in map(quoted, old.column_names))
        self._database.execute(f"CREATE TEMP TABLE _changed AS FROM _new ANTI JOIN _old ON {same}")
        self._database.execute(f"CREATE TEMP TABLE _stale AS FROM _old ANTI JOIN _new ON {same}")
        # No join, here or on the server, would find the rows of a unit that is null.
        unnamed = " OR ".join(f"{quoted(name)} IS NULL" for name in self.unit)
        return not self._count(f"(FROM _changed UNION ALL FROM _stale) WHERE {unnamed}")

    def _count(self, units: str) -> int:
        return int(self._database.sql(f"SELECT coalesce(sum(_rows), 0) FROM {units}").fetchall()[0][0])
