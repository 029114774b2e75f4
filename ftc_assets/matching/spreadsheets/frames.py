"""A user's DataFrame: its rows going in, and a copy with columns added coming out."""

import pandas as pd
import pyarrow as pa

from ftc_assets.errors import FtcError
from ftc_assets.matching.rows import Cells, Row
from ftc_assets.matching.spreadsheets.new_headings import new_headings
from ftc_assets.matching.spreadsheets.own_data import Headings


def rows_of(frame: pd.DataFrame, headings: Headings) -> list[Row]:
    def cells(heading: str) -> Cells:
        if (count := list(frame.columns).count(heading)) != 1:
            raise FtcError(f"The DataFrame has {count or 'no'} columns called '{heading}'.")
        return [
            None if is_blank else cell for cell, is_blank in zip(frame[heading], frame[heading].isna(), strict=True)
        ]

    return headings.read(cells, "the DataFrame")


def with_columns(frame: pd.DataFrame, columns: pa.Table) -> pd.DataFrame:
    added = columns.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}.get)
    headings = new_headings(list(added), list(frame), lambda name, at: frame[at].array.equals(added[name].array))
    return frame.assign(**{heading: added[name].array for name, heading in headings.items()})
