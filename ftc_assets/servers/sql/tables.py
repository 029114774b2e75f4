"""The SQL form of every published table, derived from its declaration."""

from typing import Any

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.types import TypeEngine

from ftc_assets.catalogue import PUBLIC_TABLES
from ftc_assets.schema.table import Table
from ftc_assets.servers.server import LOOKED_UP_BY

JSON = sa.JSON(none_as_null=True).with_variant(JSONB(none_as_null=True), "postgresql")
VERSION_TABLE = "ftc_alembic_version"
"""Not Alembic's default, which a team's own migrations or the 2019 scrapers' may be using."""

METADATA = sa.MetaData(naming_convention={"pk": "ftc_pk_%(table_name)s"})
LEDGER = sa.Table(
    "ftc_publication",
    METADATA,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text),
    sa.Column("version", sa.Text),
    sa.Column("published_at", sa.DateTime),
    sa.Column("digests", sa.LargeBinary),
)
"""A row for each table that we made: which store last wrote it, and the digests of what it wrote."""

_PLAIN_TYPES: dict[pa.DataType, type[TypeEngine[Any]]] = {
    pa.string(): sa.Text,
    pa.int32(): sa.Integer,
    pa.int64(): sa.BigInteger,
    pa.float64(): sa.Double,
    pa.bool_(): sa.Boolean,
    pa.date32(): sa.Date,
    pa.timestamp("us"): sa.DateTime,
}


def unit_of(table: Table) -> tuple[str, ...]:
    """The columns by which rows are compared and replaced. Without a key, all rows that share them go together."""
    return table.key or ("file_id" if "file_id" in table.names else table.names[0],)


def _declare(table: Table) -> sa.Table:
    indexes = [
        sa.Index(f"ftc_ix_{table.name}_{column.name}".lower(), column.name, **_index_options(column.type))
        for column in table.columns
        if column.name in LOOKED_UP_BY and column.name not in table.key[:1]
    ]
    columns = [sa.Column(column.name, _type(column.type)) for column in table.columns]
    key = [sa.PrimaryKeyConstraint(*table.key)] if table.key else []
    return sa.Table(table.name, METADATA, *columns, *key, *indexes)


def _type(kind: pa.DataType) -> TypeEngine[Any]:
    if pa.types.is_nested(kind):
        return JSON
    return sa.Numeric(kind.precision, kind.scale) if pa.types.is_decimal(kind) else _PLAIN_TYPES[kind]()


def _index_options(kind: pa.DataType) -> dict[str, Any]:
    return {"postgresql_using": "gin"} if pa.types.is_nested(kind) else {}


SQL_TABLES = {name: _declare(table) for name, table in PUBLIC_TABLES.items()}
