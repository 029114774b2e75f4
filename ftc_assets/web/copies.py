"""Indexed copies of the tables that pages look rows up in, where a row is found several times faster than in Parquet.

A copy is a DuckDB file that outlasts the server, and takes its table's name. Until it is ready, the same queries run
on the store's own files. It leaves out its table's patches, which are applied as it is read, so they do not renew it.
"""

import math
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import duckdb
from duckdb import ConnectionException, DuckDBPyConnection

from ftc_assets.catalogue import SECTIONS
from ftc_assets.queries.ledger import SUPERSEDED_TOTAL
from ftc_assets.schema import funding, groups, linkage, matching, organisations, payment_totals, search, spending
from ftc_assets.schema.bodies import RECORD_NAME
from ftc_assets.schema.table import Table
from ftc_assets.schema.withholding import naming_roles
from ftc_assets.sources.contracts.tables import CONTRACT_LINE
from ftc_assets.sources.grants.tables import GRANT_AWARD
from ftc_assets.storage.database import GONE, column_list, connect, literal, parquet_rows, quoted
from ftc_assets.storage.manifest import Manifest, fingerprint
from ftc_assets.storage.patches import patch_rows
from ftc_assets.storage.store import Store
from ftc_assets.web.copy_folder import clear_all_but, seal, sound_copy, unfinished_copy
from ftc_assets.web.installed_code import installed_code

_MEMORY_LIMIT = "1GB"
_GROUP_ROWS = 32_768
_FOR_LOOK_UPS = ", STORAGE_VERSION 'v1.0.0'"
"""Later versions scan text faster, but decode a segment's whole dictionary to fetch one row."""
_MOST_LINES = 10_000_000


class CopyPlan(NamedTuple):
    indexed: tuple[str, ...] = ()
    order: str = ""
    """An index is not used for a value that has thousands of rows, so those should lie together."""
    most_rows: float = math.inf
    """A larger table is read from the store, as copying it after each change would cost more than that saves."""


_IN_SECTIONS = [table for section in SECTIONS for table in section.reads if "org_id" in table.names and not table.query]
COPY_PLANS: dict[Table, CopyPlan] = {
    linkage.LINKED_ORGANISATION: CopyPlan(("org_id",)),
    linkage.ORGANISATION_LINKS: CopyPlan(("organisation_id_a", "organisation_id_b")),
    search.BODY_ENTRY: CopyPlan(("entry",)),
    search.BODY_WORD: CopyPlan(),
    search.BODY_TYPE: CopyPlan(),
    RECORD_NAME: CopyPlan(("org_id",)),
    organisations.SHIPPED_RECORD: CopyPlan(),
    search.COVERED_COMPANY: CopyPlan(),
    organisations.REGISTER_RECORD: CopyPlan(("id",)),
    organisations.REGISTER_RECORD.earlier: CopyPlan(("id",)),
    organisations.ORGANISATION_PLACE: CopyPlan(("id",)),
    matching.SUPPLIER_MATCH: CopyPlan(("match_id",)),
    matching.PARTY_MATCH: CopyPlan(("match_id",)),
    spending.SPENDING_FILE: CopyPlan(),
    spending.SPENDING_COVERAGE: CopyPlan(),
    spending.LEFT_OUT_ROW: CopyPlan(most_rows=_MOST_LINES),
    SUPERSEDED_TOTAL: CopyPlan(most_rows=_MOST_LINES),
    payment_totals.MONTH_TOTAL: CopyPlan(),
    payment_totals.DAY_TOTAL: CopyPlan(order="month DESC"),
    payment_totals.SUPPLIER_TOTAL: CopyPlan(order="supplier"),
    payment_totals.SUPPLIER_MONTH_TOTAL: CopyPlan(order="supplier"),
    payment_totals.NAME_TOTAL: CopyPlan(),
    payment_totals.CLASS_TOTAL: CopyPlan(),
    payment_totals.CLASS_MONTH_TOTAL: CopyPlan(),
    spending.PAYMENT: CopyPlan(most_rows=_MOST_LINES),
    spending.PAYMENT_BY_SUPPLIER: CopyPlan(order="supplier", most_rows=_MOST_LINES),
    funding.FUNDING_PROGRAMME: CopyPlan(),
    funding.FUNDING_PROGRAMME_HISTORY: CopyPlan(),
    funding.FUNDING_SEARCH: CopyPlan(),
    **dict.fromkeys(_IN_SECTIONS, CopyPlan(("org_id",))),
    search.COMPANY_WORD: CopyPlan(),
    search.COMPANY_ENTRY: CopyPlan(("entry",)),
    organisations.COMPANY: CopyPlan(("id",)),
    groups.GROUP_MEMBER: CopyPlan(("org_id", "top_id")),
    groups.OWNERSHIP: CopyPlan(("child_id", "owner_id")),
    GRANT_AWARD: CopyPlan(("recipient_name",)),
    CONTRACT_LINE: CopyPlan(("supplier_name",)),
}


class Copies:
    """Keeps the latest copy of each table."""

    def __init__(self, store: Store, folder: Path, include_personal: bool = False) -> None:
        self._include_personal = include_personal
        self._store = store
        self._folder = folder
        self._maker = (installed_code(), duckdb.__version__, include_personal)
        self._files: dict[Table, Path] = {}
        self._writer: DuckDBPyConnection | None = None
        self._written_from: Manifest | None = None

    def has(self, table: Table, manifest: Manifest, withheld: object) -> bool:
        return table in self._files and self._files[table].name.startswith(self._name(table, manifest, withheld))

    def make(self, table: Table, manifest: Manifest, withheld: object) -> None:
        """Takes up the one that an earlier server left, if it is current and sound."""
        name = self._name(table, manifest, withheld)
        if not (file := sound_copy(self._folder, name)):
            self._write(table, manifest, unfinished_copy(self._folder, name))
            file = seal(self._folder, name)
        self._files[table] = file

    def clear_outdated(self, manifest: Manifest, withheld: object) -> None:
        self._files = {table: file for table, file in self._files.items() if self.has(table, manifest, withheld)}
        clear_all_but(self._folder, {self._name(table, manifest, withheld) for table in COPY_PLANS})

    def _write(self, table: Table, manifest: Manifest, file: Path) -> None:
        plan, writer = COPY_PLANS[table], self._writer_for(manifest)
        order = plan.order and f"ORDER BY {plan.order}"
        rows = self._unpatched(table, manifest) if _takes_patches(table) else f"FROM {table.name}"
        try:
            layout = f"ROW_GROUP_SIZE {_GROUP_ROWS}{_FOR_LOOK_UPS * bool(plan.indexed)}"
            writer.execute(f"ATTACH {literal(str(file))} AS copy ({layout})")
            writer.execute(f"CREATE TABLE copy.content AS FROM ({rows}) {order}")
            for column in plan.indexed:
                writer.execute(f"CREATE INDEX by_{column} ON copy.content ({column})")
            writer.execute("CHECKPOINT copy; DETACH copy")
        except BaseException:
            self.rest()
            raise

    def _writer_for(self, manifest: Manifest) -> DuckDBPyConnection:
        """One serves all the manifest's tables, as each connection must work out who is withheld."""
        if self._writer is None or manifest is not self._written_from:
            self.rest()
            self._written_from, personal = manifest, self._include_personal
            self._writer = connect(
                self._store, COPY_PLANS, manifest, _MEMORY_LIMIT, stale_indexes=True, include_personal=personal
            )
            # Any further cores are left to the pages, which are slow until this is done.
            self._writer.execute("SET threads = 2; SET disabled_compression_methods = 'fsst'")
        return self._writer

    def rest(self) -> None:
        """Frees the memory that copying took."""
        if self._writer:
            self._writer.close()
        self._writer = None

    def _unpatched(self, table: Table, manifest: Manifest) -> str:
        """A patch speaks only for its own file, so each row has its file's number."""
        files = enumerate(manifest.files_of(table, stale_indexes=True))
        return " UNION ALL ".join(
            f"SELECT *, {number} AS _file FROM ({parquet_rows(table, [self._store.local(file.key)])})"
            for number, file in files
        )

    def interrupt(self) -> None:
        """Give up the copy that is being made."""
        with suppress(ConnectionException):
            if writer := self._writer:
                writer.interrupt()

    def put_in_place(self, table: Table, manifest: Manifest, database: DuckDBPyConnection) -> None:
        name, rows = table.name, f"FROM {table.name}_copy.content"
        database.execute(f"ATTACH {literal(str(self._files[table]))} AS {name}_copy (READ_ONLY)")
        if patches := [
            f"SELECT *, {number} AS _file FROM ({patch_rows(self._store, table, file)})"
            for number, file in enumerate(manifest.files_of(table, stale_indexes=True))
            if file.patch and _takes_patches(table)
        ]:
            database.execute(f"CREATE TABLE _{name}_patch AS {' UNION ALL BY NAME '.join(patches)}")
            rows += f"""
                ANTI JOIN _{name}_patch USING ({quoted(table.patched_by)}, _file)
                UNION ALL BY NAME FROM _{name}_patch WHERE NOT {GONE}
            """
        database.execute(f"CREATE OR REPLACE VIEW {name} AS SELECT {column_list(table.names)} FROM ({rows})")

    def _name(self, table: Table, manifest: Manifest, withheld: object) -> str:
        """A copy of a table of names is also out of date once other names are withheld."""
        files = manifest.files_of(table, stale_indexes=True)
        keys = [file.key if _takes_patches(table) else file.keys for file in files]
        keys += [file.keys for file in manifest.files_of(table.parties_in)] if table.parties_in else []
        return f"{table.name}-{fingerprint(self._maker, keys, _has_names(table) and withheld)}"


def _has_names(table: Table) -> bool:
    return any(map(naming_roles, table.stored_as))


def _takes_patches(table: Table) -> bool:
    """Names must pass a connection's screen, which a patch would go round."""
    return bool(table.patched_by) and not (_has_names(table) or table.parties_in or "notes" in table.names)
