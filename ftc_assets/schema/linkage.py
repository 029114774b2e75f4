"""The linkage tables."""

from ftc_assets.schema.table import Table

TABLES: tuple[Table, ...] = ()
