"""Matches a user's own file or DataFrame, against the store or against their own list."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ftc_assets.errors import FtcError
from ftc_assets.matching.columns import match_cells, with_matches
from ftc_assets.matching.decisions import decided_matches
from ftc_assets.matching.own_register import matcher_for
from ftc_assets.matching.spreadsheet import read_spreadsheet
from ftc_assets.matching.stored import open_matcher
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store

Columns = tuple[str, str | None, str | None]
"""The headings of the names, the postcodes and the dates."""


def match_file(path: Path, columns: Columns, sheet: str | None, register: Path | None, sample: bool) -> pa.Table:
    spreadsheet = read_spreadsheet(path, tuple(filter(None, columns)), sheet)
    matches = _match(lambda heading: spreadsheet.column(heading).to_pylist(), columns, register, sample)
    return with_matches(spreadsheet.table, matches)


def match_frame(frame: pd.DataFrame, columns: Columns, register: Path | None, sample: bool) -> pd.DataFrame:
    def cells(heading: str) -> list[object]:
        if (count := list(frame.columns).count(heading)) != 1:
            raise FtcError(f"The DataFrame has {count or 'no'} columns called '{heading}'.")
        return [None if pd.isna(cell) else cell for cell in frame[heading]]

    matches = _match(cells, columns, register, sample).to_pandas()
    return frame.assign(**{heading: matches[heading].array for heading in matches})


def _match(cells: Callable[[str], list[object]], columns: Columns, register: Path | None, sample: bool) -> pa.Table:
    names = cells(columns[0])
    postcodes, dates = (None if heading is None else cells(heading) for heading in columns[1:])
    if register:
        with matcher_for(register) as matcher:
            return match_cells(matcher, names, postcodes, dates)
    store = Store.open(Settings.load(sample))
    matcher = open_matcher(store)
    return match_cells(matcher, names, postcodes, dates, decided_matches(store, matcher))
