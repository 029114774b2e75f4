"""Works out which parties a connection withholds.

Every stored file that holds names is screened before it is read, so the answer never depends on which steps have run.
A step saves the verdicts, which leaves a connection only the files that have changed since.
"""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.persons.names import is_redaction, likeness, rules_version
from ftc_assets.schema.matching import PARTY_MATCH, SUPPLIER_MATCH
from ftc_assets.schema.table import TEXT, Table
from ftc_assets.schema.withholding import WITHHELD, WITHHELD_NAME, naming_roles, without_details, without_persons
from ftc_assets.storage.database import literal, parquet_rows, parquet_scan
from ftc_assets.storage.manifest import Manifest, TableFile
from ftc_assets.storage.store import Store

SCREENING_STEP = "matching/persons"
VERDICTS_FILE = "verdicts.parquet"

_VERDICTS = pa.schema([("_party", TEXT), ("_shown_as", TEXT)])
_NO_VERDICTS = "SELECT NULL::VARCHAR AS _party, NULL::VARCHAR AS _shown_as WHERE false"
_QUOTATION = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"[^"]*")(?!\w)""")
_REMARKS = ("reason", "cause", "notes")
"""The columns of a collection's table of files that may quote a cell."""


class Screen:
    """Stands between one connection and the store's files."""

    def __init__(self, store: Store, manifest: Manifest, database: DuckDBPyConnection) -> None:
        self._store = store
        self._manifest = manifest
        self._database = database
        self._files: dict[Table, list[TableFile]] = {}

    def shown(self, table: Table, rows: str, files: list[TableFile]) -> str:
        """SQL for what may be shown of a table's rows. It can be run once `prepare` has been."""
        if naming_roles(table):
            self._files[table] = files
        if parties := table.parties_in:
            self._files[parties] = self._manifest.files_of(parties)
            rows = without_details(table, rows, parties, self._rows(parties, self._files[parties]))
        if files and {"file_id", "notes"} <= set(table.names):
            rows = self._without_quoted_persons(table, rows)
        return without_persons(table, rows)

    def prepare(self) -> None:
        """Makes the table of those withheld: the persons and redactions that are not matched to a body."""
        if not self._files:
            return
        matched = " UNION ALL ".join(
            f"SELECT {table.key[-1]} FROM ({self._rows(table, self._manifest.files_of(table))}) "
            "WHERE match_status = 'matched'"
            for table in (PARTY_MATCH, SUPPLIER_MATCH)
        )
        self._database.execute(f"""
            CREATE TABLE {WITHHELD} AS
            WITH unmatched AS (
                FROM ({self.verdicts(self._files)}) ANTI JOIN ({matched}) ON party = _party WHERE _shown_as IS NOT NULL
            )
            FROM unmatched UNION SELECT _shown_as, _shown_as FROM unmatched
        """)

    def verdicts(self, files: Mapping[Table, Iterable[TableFile]]) -> str:
        """SQL for at least every `_party` in the files, with a `_shown_as` if it is a person or a redaction."""
        saved, screened = self._saved()
        known = f"FROM {parquet_scan([saved], 'union_by_name')}" if saved else _NO_VERDICTS
        parties = [
            f"SELECT DISTINCT {role.party} AS _party FROM ({self._rows(table, new)})"
            for table, own in files.items()
            if (new := [file for file in own if file.key not in screened])
            for role in naming_roles(table)
        ]
        unknown = f"FROM ({' UNION '.join(parties)}) {f'ANTI JOIN ({known}) USING (_party)' * bool(saved)}"
        names = self._database.sql(unknown).to_arrow_table()["_party"].drop_null().to_pylist() if parties else []
        if not names:
            # Making a table from lists imports pandas, which takes longer than most commands.
            return known
        self._database.register("_new_verdicts", pa.table([names, list(map(_shown_as, names))], schema=_VERDICTS))
        return f"{known} UNION ALL FROM _new_verdicts"

    def _saved(self) -> tuple[Path | None, set[str]]:
        """The step's verdicts, and the keys of the files that they cover."""
        dataset = self._manifest.dataset(SCREENING_STEP)
        if dataset.state.get("rules") != rules_version():
            return None, set()
        return self._store.local(dataset.files[VERDICTS_FILE]), set(dataset.state["screened"])

    def _rows(self, table: Table, files: Iterable[TableFile]) -> str:
        return parquet_rows(table, [self._store.local(file.key) for file in files])

    def _without_quoted_persons(self, table: Table, rows: str) -> str:
        for column in (column for column in table.columns if column.name in _REMARKS):
            name, is_one = column.name, column.type == TEXT
            remarks = f"SELECT {name if is_one else f'unnest({name})'} AS remark FROM ({rows})"
            quoting = self._database.execute(f"""SELECT DISTINCT * FROM ({remarks}) WHERE remark ~ '(?s).*[''"].*'""")
            if cases := " ".join(
                f"WHEN {literal(remark)} THEN {literal(_QUOTATION.sub('(withheld)', remark))}"
                for (remark,) in quoting.fetchall()
                if any(likeness(quotation[1:-1]) for quotation in _QUOTATION.findall(remark))
            ):
                each = f"CASE {name if is_one else 'one'} {cases} ELSE {name if is_one else 'one'} END"
                rows = f"SELECT * REPLACE ({each if is_one else f'[{each} FOR one IN {name}]'} AS {name}) FROM ({rows})"
        return rows


def withheld_version(database: DuckDBPyConnection) -> object:
    """Changes with who is withheld, for whatever keeps a copy of what a connection showed."""
    return database.execute(f"SELECT bit_xor(hash(_party, _shown_as)) FROM {WITHHELD}").fetchall()


def _shown_as(party: str) -> str | None:
    name = party.partition(" | ")[0]
    if likeness(name):
        return WITHHELD_NAME
    return name if is_redaction(name) else None
