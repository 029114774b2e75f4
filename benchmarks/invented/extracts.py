"""The Charity Commission's extracts, in their two editions."""

from collections.abc import Callable
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.invented.dice import as_text, dated, day_of, joined, where
from benchmarks.invented.writing import Columns, delimited, in_batches, json_array, write_zip

EXTRACTED = day_of(2026, 11, 1)
_TIME = " 00:00:00.0000000"
_ONE_LINKED_IN = 11


def is_linked(rows: np.ndarray) -> np.ndarray:
    """Whether a row is of a linked charity, which shares the number of the row before."""
    return rows % _ONE_LINKED_IN == _ONE_LINKED_IN - 1


def charity_numbers(rows: np.ndarray) -> np.ndarray:
    return 200_000 + rows - is_linked(rows)


def keys(rows: np.ndarray, linked: bool = True) -> Columns:
    """The columns with which every extract begins."""
    return {
        "date_of_extract": stamp(np.full(len(rows), EXTRACTED)),
        "organisation_number": rows + 1,
        "registered_charity_number": charity_numbers(rows),
        **({"linked_charity_number": is_linked(rows).astype(int)} if linked else {}),
    }


def stamp(days: np.ndarray) -> pa.Array:
    return dated(days, f"%Y-%m-%d{_TIME}")


def only(mask: np.ndarray, values: np.ndarray) -> pa.Array:
    """Numbers or flags, which keep their type for the JSON edition."""
    return pa.array(values, mask=~mask)


def write_extract(
    folder: Path, table: str, edition: str, rows: np.ndarray, of: Callable[[np.ndarray], Columns]
) -> None:
    batches = map(of, in_batches(rows))
    if edition == "txt":
        content = delimited(({name: _as_txt(cells) for name, cells in each.items()} for each in batches), "\t", "")
    else:
        content = chain([b"\xef\xbb\xbf"], json_array(map(_as_objects, batches), between="\r\n,"))
    write_zip(folder / f"publicextract.{table}.zip", {f"publicextract.{table}.{edition}": content})


def _as_txt(cells: object) -> object:
    is_flag = isinstance(cells, np.ndarray | pa.Array) and pa.array(cells).type == pa.bool_()
    return where(pa.array(cells), "True", "False") if is_flag else cells


def _as_objects(columns: Columns) -> pa.Array:
    def member(name: str, cells: object) -> pa.Array:
        text = as_text(cells)
        if cells is not None and pa.array(cells).type == pa.string():
            text = pc.binary_join_element_wise('"', pc.replace_substring(text, _TIME, "T00:00:00"), '"', "")
        return joined(f'"{name}":', pc.coalesce(text, "null"))

    return joined("{", joined(*(member(*column) for column in columns.items()), by=","), "}")
