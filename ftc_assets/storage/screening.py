"""Works out which parties a connection withholds.

Every stored file that holds names is screened before it is read, so the answer never depends on which steps have run.
A step saves the verdicts, which leaves a connection only the files that have changed since.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from functools import cached_property

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.persons.names import Likeness, is_redaction, likeness, rules_version
from ftc_assets.schema.matching import PARTY_MATCH, SUPPLIER_MATCH
from ftc_assets.schema.table import BOOLEAN, TEXT, Column, Table
from ftc_assets.schema.withholding import (
    IS_EVIDENTLY_A_FIRM,
    WITHHELD,
    WITHHELD_NAME,
    naming_roles,
    without_details,
    without_persons,
)
from ftc_assets.storage.database import literal, parquet_rows, stored_rows
from ftc_assets.storage.manifest import Dataset, Manifest, TableFile
from ftc_assets.storage.store import Store

SCREENING_STEP = "matching/persons"
VERDICT = Table(
    "verdicts",
    "Whether each party is withheld",
    (
        Column("_party", TEXT, "The party"),
        Column("_shown_as", TEXT, "What stands for it; null if it is shown"),
        Column("_is_likely", BOOLEAN, "Its name is likely, and not just possibly, a person's"),
    ),
)

_NO_VERDICTS = parquet_rows(VERDICT, [])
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
            rows = without_details(table, rows, parties, self._rows(parties))
        if files and {"file_id", "notes"} <= set(table.names):
            rows = self._without_quoted_persons(table, rows)
        return without_persons(table, rows)

    def prepare(self) -> None:
        """Makes the table of those withheld: the persons and redactions that are not known to be bodies."""
        if not self._files:
            return
        # A store of the first release has only `supplier_match`.
        table = PARTY_MATCH if self._manifest.files_of(PARTY_MATCH) else SUPPLIER_MATCH
        matched = f"SELECT {table.key[-1]} AS _party FROM ({self._rows(table)}) WHERE match_status = 'matched'"
        if table is PARTY_MATCH:
            matched += f" UNION ALL SELECT party FROM ({self._rows(table)}) JOIN found ON party = _party"
            matched += f" WHERE {IS_EVIDENTLY_A_FIRM}"
        self._database.execute(f"""
            CREATE TABLE {WITHHELD} AS
            WITH found AS MATERIALIZED (
                FROM ({self.saved} UNION ALL {self.new_verdicts(self._files)}) WHERE _shown_as IS NOT NULL
            ),
            unmatched AS (FROM found ANTI JOIN (FROM ({matched}) SEMI JOIN found USING (_party)) USING (_party))
            SELECT _party, _shown_as FROM unmatched UNION SELECT _shown_as, _shown_as FROM unmatched
        """)

    @cached_property
    def saved(self) -> str:
        """SQL for the step's verdicts: each `_party`, with a `_shown_as` if it is a person or a redaction."""
        return parquet_rows(VERDICT, list(map(self._store.local, self._last.files.values())))

    def new_verdicts(self, files: Mapping[Table, Iterable[TableFile]]) -> str:
        """SQL for the verdicts on those parties in the files that the step has not seen."""
        screened = set(self._last.state.get("screened", "").split())
        parties = [
            f"SELECT {role.party} FROM ({parquet_rows(table, list(map(self._store.local, new)))})"
            for table, own in files.items()
            if (new := [key for file in own for key in file.keys if mark_of(key) not in screened])
            for role in naming_roles(table)
        ]
        return self._judged(" UNION ALL ".join(parties)) if parties else _NO_VERDICTS

    def verdicts_on(self, parties: str) -> str:
        """SQL for the verdicts on the parties that a query selects."""
        known = f"FROM ({self.saved}) WHERE _party IN ({parties})"
        return f"SELECT _party, _shown_as FROM ({known} UNION ALL {self._judged(parties)})"

    def _judged(self, parties: str) -> str:
        unknown = f"""
            WITH asked AS MATERIALIZED (SELECT DISTINCT _party FROM ({parties}) AS _(_party) WHERE _party IS NOT NULL)
            FROM asked ANTI JOIN (FROM ({self.saved}) SEMI JOIN asked USING (_party)) USING (_party)
        """
        if not (names := self._database.sql(unknown).to_arrow_table()["_party"].to_pylist()):
            # Making a table from lists imports pandas, which takes longer than most commands.
            return _NO_VERDICTS
        verdicts = zip(*map(_verdict, names), strict=True)
        self._database.register("_new_verdicts", pa.table([names, *verdicts], schema=VERDICT.arrow))
        return "FROM _new_verdicts"

    @cached_property
    def _last(self) -> Dataset:
        """What the step last saved, unless the rules have changed since."""
        dataset = self._manifest.dataset(SCREENING_STEP)
        return dataset if dataset.state.get("judged_by") == rules_version() else Dataset()

    def _rows(self, table: Table) -> str:
        return stored_rows(self._store, table, self._manifest.files_of(table))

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


def mark_of(key: str) -> str:
    """What stands for a screened file in the manifest, which every step reads and writes."""
    return hashlib.sha256(key.encode()).hexdigest()[:12]


def withheld_version(database: DuckDBPyConnection) -> object:
    """Changes with who is withheld, for whatever keeps a copy of what a connection showed."""
    return database.execute(f"SELECT bit_xor(hash(_party, _shown_as)) FROM {WITHHELD}").fetchall()


def _verdict(party: str) -> tuple[str | None, bool]:
    name = party.partition(" | ")[0]
    if found := likeness(name):
        return WITHHELD_NAME, found is Likeness.LIKELY
    return name if is_redaction(name) else None, False
