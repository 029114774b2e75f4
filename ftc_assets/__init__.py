"""UK registers, government spending and German funding programmes as one Dagster asset graph."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def connect(sample: bool = False) -> "DuckDBPyConnection":
    """A DuckDB connection with a view for each table, as the store stands now. Connect again to see later runs."""
    from ftc_assets.settings import Settings
    from ftc_assets.storage import database
    from ftc_assets.storage.store import Store

    return database.connect(Store.open(Settings.load(sample)))
