"""UK registers, government spending and German funding programmes as one Dagster asset graph."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Sequence
    from os import PathLike

    import pandas as pd
    from duckdb import DuckDBPyConnection


def connect(frozen: "str | PathLike[str] | None" = None, sample: bool = False) -> "DuckDBPyConnection":
    """A DuckDB connection with a view for each table, in a folder that `ftc freeze` wrote or else in the store.

    It shows the store as it stands now, so connect again to see later runs. As in `ftc sql`, nothing is withheld.
    """
    from pathlib import Path

    from ftc_assets.catalogue import TABLES
    from ftc_assets.exports.frozen import open_frozen
    from ftc_assets.settings import Settings
    from ftc_assets.storage import database
    from ftc_assets.storage.store import Store

    if frozen:
        return open_frozen(Path(frozen).expanduser())
    return database.connect(Store.open(Settings.load(sample)), TABLES.values(), include_personal=True)


def match(
    frame: "pd.DataFrame",
    column: str,
    postcode_column: str | None = None,
    date_column: str | None = None,
    register: "str | PathLike[str] | None" = None,
    sample: bool = False,
    id_columns: "Sequence[str]" = (),
    add: "Sequence[str]" = (),
) -> "pd.DataFrame":
    """A copy of the frame with the columns that `ftc match` adds, whose options these are."""
    from pathlib import Path

    from ftc_assets.matching.spreadsheets.frames import rows_of, with_columns
    from ftc_assets.matching.spreadsheets.own_data import Headings, matching
    from ftc_assets.queries.details import details_named, with_stored_details

    ids = [id_columns] if isinstance(id_columns, str) else id_columns
    details = details_named([add] if isinstance(add, str) else add, register)
    rows = rows_of(frame, Headings(column, postcode_column, date_column, ids))
    with matching(rows, Path(register).expanduser() if register else None, sample) as own:
        return with_columns(frame, with_stored_details(own.matches(), details, own.store))
