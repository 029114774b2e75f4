"""A user's own list of organisations, as records for the index."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa

from ftc_assets.matching.matcher.answers import Matcher
from ftc_assets.matching.matcher.writer import RECORD, build_index
from ftc_assets.matching.spreadsheets.spreadsheet import Spreadsheet, read_spreadsheet
from ftc_assets.reading.values import Values, each_distinct, to_series, trimmed
from ftc_assets.schema.table import BOOLEAN, TEXT, TEXTS

_STATES = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "active", "open"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0", "0.0", "inactive", "closed"], False
)


@contextmanager
def matcher_for(register: Path) -> Iterator[Matcher]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        build_index([read_register(register)], index := Path(folder, "names.index"))
        yield Matcher(index)


def read_register(path: Path) -> pa.Table:
    """Columns `id` and `name`, and if it has them `alternate_names`, `postcode`, `active` and `linked_group`."""
    sheet = read_spreadsheet(path, ("id", "name"))
    rows = pd.RangeIndex(sheet.first_row, sheet.first_row + len(sheet.table))

    def text(column: pa.ChunkedArray | None) -> Values:
        return to_series(pa.nulls(len(rows), TEXT) if column is None else trimmed(column.cast(TEXT)), rows)

    others = sheet.find("alternate_names")
    is_list = others is not None and isinstance(others.type, pa.ListType | pa.LargeListType)
    records = pd.DataFrame(
        {
            "id": text(sheet.column("id")),
            "name": text(sheet.column("name")),
            "alternate_names": to_series(others, rows) if is_list else each_distinct(text(others), _names, TEXTS),
            "postcode": text(sheet.find("postcode")),
            "active": _states(sheet, text(sheet.find("active"))),
            "group": text(sheet.find("linked_group")),
        }
    ).dropna(subset="name")
    if records.empty:
        raise sheet.file.unreadable("lists no organisations")
    if (unnumbered := records["id"].isna()).any():
        raise sheet.file.unreadable(f"has a name but no id on row {unnumbered.idxmax()}")
    return RECORD.conform(records.join(_leaders(records), on="group").drop(columns="group"))


def _names(cell: str) -> list[str]:
    """A JSON list, as `ftc export` writes, or names between semicolons or bars."""
    with suppress(ValueError):
        if cell.startswith("["):
            return [str(name) for name in json.loads(cell)]
    return [name.strip() for name in re.split("[;|]", cell) if name.strip()]


def _states(sheet: Spreadsheet, cells: Values) -> Values:
    states = each_distinct(cells, _STATES.get, BOOLEAN, lower=True)
    if (unknown := cells.notna() & states.isna()).any():
        row = unknown.idxmax()
        raise sheet.file.unreadable(
            f"has '{cells[unknown].iloc[0]}' under active on row {row}, where true or false belongs"
        )
    return states


def _leaders(records: pd.DataFrame) -> pd.DataFrame:
    """For each group, the record that it is named after, or else its lowest id among those that are open."""
    linked = records[records["group"].notna() & records["group"].duplicated(keep=False)]
    ranked = linked.assign(other=linked["id"] != linked["group"], closed=~linked["active"].fillna(True))
    first = ranked.sort_values(["other", "closed", "id"]).drop_duplicates("group")
    return first.set_index("group")[["id", "name"]].add_prefix("body_")
