"""Every table, declared once."""

from ftc_assets.schema import funding, linkage, matching, organisations, postcodes, provenance, search, spending
from ftc_assets.schema.table import Table

TABLES: dict[str, Table] = {
    table.name: table
    for module in (organisations, linkage, search, postcodes, spending, matching, funding, provenance)
    for table in module.TABLES
}
PUBLIC_TABLES = {name: table for name, table in TABLES.items() if not table.internal}
