"""Whole tables, and users' own SQL over them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

import duckdb

from ftc_assets.catalogue import PUBLIC_TABLES, TABLES
from ftc_assets.errors import FtcError
from ftc_assets.exports.files import export
from ftc_assets.schema.spending import PAYMENT_LINE
from ftc_assets.schema.table import Table
from ftc_assets.storage.database import column_list, connect, quoted
from ftc_assets.storage.store import Store

BATCH_ROWS = 10_000


def find_table(name: str) -> Table:
    if name.lower() not in TABLES:
        hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name.lower(), PUBLIC_TABLES, n=1))
        raise FtcError(f"There is no table called '{name}'.{hint} The tables are: {', '.join(PUBLIC_TABLES)}.")
    return TABLES[name.lower()]


@contextmanager
def run_query(store: Store, query: str) -> Iterator[duckdb.DuckDBPyRelation]:
    """The answer, whose rows come as they are fetched."""
    words = set(re.findall(r"\w+", query.lower()))
    # Opening every table takes longer than most queries do.
    mentioned = [table for name, table in TABLES.items() if name in words]
    lists_tables = not mentioned or words & {"show", "information_schema", "duckdb_views", "duckdb_columns"}
    tables = TABLES.values() if lists_tables else mentioned
    with _explained(), connect(store, tables, include_personal=True) as database:
        answer = database.sql(query)
        yield database.sql("SELECT true AS success WHERE false") if answer is None else answer


def export_table(store: Store, name: str, file: Path, where: str | None, include_personal: bool) -> None:
    table = find_table(name)
    if table is PAYMENT_LINE and not include_personal:
        raise FtcError("payment_line keeps names that were later redacted. Export payment or superseded_payment.")
    with _explained(), connect(store, [table], include_personal=include_personal) as database:
        export(shareable_rows(database, table, where, include_personal).to_arrow_reader(BATCH_ROWS), file)


def shareable_rows(
    database: duckdb.DuckDBPyConnection, table: Table, where: str | None = None, include_personal: bool = False
) -> duckdb.DuckDBPyRelation:
    """What may be handed on of a table."""
    columns = column_list(table.shareable_names(include_personal))
    return database.sql(f"SELECT {columns} FROM {quoted(table.name)} WHERE {where or 'true'}")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise FtcError(f"The query failed. {error}") from error
