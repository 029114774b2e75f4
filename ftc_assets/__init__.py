"""UK registers, government spending and German funding programmes as one Dagster asset graph."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Sequence
    from os import PathLike

    import pandas as pd
    from duckdb import DuckDBPyConnection


def connect(frozen: "str | PathLike[str] | None" = None, sample: bool = False) -> "DuckDBPyConnection":
    """A DuckDB connection with a view for each table, in a folder that `ftc freeze` wrote or else in the store.

    It shows the store as it stands now, so connect again to see later runs.
    """
    from pathlib import Path

    from ftc_assets.catalogue import TABLES
    from ftc_assets.exports.frozen import open_frozen
    from ftc_assets.settings import Settings
    from ftc_assets.storage import database
    from ftc_assets.storage.store import Store

    if frozen:
        return open_frozen(Path(frozen).expanduser())
    return database.connect(Store.open(Settings.load(sample)), TABLES.values())


def match(
    frame: "pd.DataFrame",
    column: str,
    postcode_column: str | None = None,
    date_column: str | None = None,
    register: "str | PathLike[str] | None" = None,
    sample: bool = False,
    id_columns: "Sequence[str]" = (),
) -> "pd.DataFrame":
    """A copy of the frame with the five `match_` columns that `ftc match` adds, whose options these are."""
    from pathlib import Path

    from ftc_assets.matching.spreadsheets.own_data import Headings, match_frame

    ids = [id_columns] if isinstance(id_columns, str) else id_columns
    headings = Headings(column, postcode_column, date_column, ids)
    return match_frame(frame, headings, Path(register) if register else None, sample)
