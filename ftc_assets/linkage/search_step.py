"""Stores a row for each body, and the search index."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.linkage import search_tables
from ftc_assets.linkage.linked_bodies import linked_bodies
from ftc_assets.linkage.words import words_of
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.bodies import LINKED_BODY
from ftc_assets.schema.search import (
    BODY_ENTRY,
    BODY_TYPE,
    BODY_WORD,
    COMPANY_ENTRY,
    COMPANY_TYPE,
    COMPANY_WORD,
    COVERED_COMPANY,
)
from ftc_assets.schema.table import Table
from ftc_assets.storage.database import parquet_rows, save_for_look_ups
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import INDEXED_VERSION


def sum_up_bodies(run: Run) -> Draft:
    file = save_for_look_ups(run.connect(), LINKED_BODY, f"{linked_bodies()} ORDER BY id", run.scratch)
    return Draft("a row for each body", tables={LINKED_BODY: [file]})


def index_companies(run: Run) -> Draft:
    database = run.connect()
    files = _index(run, database, COMPANY_ENTRY, search_tables.company_entries(), COMPANY_WORD)
    files[COMPANY_TYPE] = save_for_look_ups(database, COMPANY_TYPE, search_tables.COMPANY_TYPES, run.scratch)
    return _draft(run, database, COMPANY_ENTRY, files, "companies")


def index_bodies(run: Run) -> Draft:
    if not run.manifest.files_of(COMPANY_ENTRY):
        raise FtcError("The index of companies must be built first. Until then, search works but is slow.")
    database = run.connect()
    files = _index(run, database, BODY_ENTRY, search_tables.body_entries(), BODY_WORD)
    for table, query in ((COVERED_COMPANY, search_tables.COVERED_COMPANIES), (BODY_TYPE, search_tables.BODY_TYPES)):
        files[table] = save_for_look_ups(database, table, query, run.scratch)
    return _draft(run, database, BODY_ENTRY, files, "bodies")


def _index(run: Run, database: DuckDBPyConnection, entries: Table, query: str, words: Table) -> dict[Table, Path]:
    file = save_for_look_ups(database, entries, query, run.scratch)
    database.execute(f"CREATE VIEW {entries.name} AS {parquet_rows(entries, [file])}")
    return {entries: file, words: save_for_look_ups(database, words, words_of(entries.name), run.scratch)}


def _draft(run: Run, database: DuckDBPyConnection, entries: Table, files: dict[Table, Path], noun: str) -> Draft:
    ((count,),) = database.execute(f"SELECT count(*) FROM {entries.name}").fetchall()
    return Draft(
        f"the names of {count:,} {noun}",
        tables={table: [file] for table, file in files.items()},
        state={INDEXED_VERSION: run.manifest.version_of(*entries.indexes)},
    )
