"""Builds columns whose values are lists of text, without a Python loop over the rows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.reading.values import Values, to_arrow, to_series, to_text, trimmed


def listed(*items: "Values | str") -> Values:
    """For each row, the items that it has, in order. An item is a column, a column of lists, or one text."""
    index = next(item.index for item in items if not isinstance(item, str))
    owners, values = zip(*(_flatten(item, len(index)) for item in items), strict=True)
    return _gather(np.concatenate(owners), pa.concat_arrays(values), index)


def alongside(items: Sequence[Values], details: Sequence[Values]) -> Values:
    """For each item of `listed(*items)`, the value in the matching column of `details`, which may be null."""
    has = [item.notna().to_numpy() for item in items]
    values = pa.concat_arrays([to_arrow(detail).filter(mask) for detail, mask in zip(details, has, strict=True)])
    return _gather(np.concatenate(list(map(np.flatnonzero, has))), values, items[0].index, values.type)


def grouped(values: Values, by: Values, for_keys: Values) -> Values:
    """For each of `for_keys`, the list of the values whose `by` is that key, in their order."""
    keys = to_text(for_keys)
    distinct = pc.unique(keys.drop_null())
    owners = pc.index_in(to_text(by), distinct)
    found = pc.and_(owners.is_valid(), to_text(values).is_valid())
    lists = _gather(owners.filter(found).to_numpy(), to_text(values).filter(found), pd.RangeIndex(len(distinct)))
    return to_series(to_arrow(lists).take(pc.index_in(keys, distinct)), for_keys.index)


def empty(index: "pd.Index[Any]") -> Values:
    return _gather(np.array([], dtype=np.int64), pa.array([], pa.string()), index)


def first(lists: Values) -> Values:
    owners, values = _flatten(lists, len(lists))
    position = np.full(len(lists), -1)
    position[owners[::-1]] = np.arange(len(owners))[::-1]
    return to_series(values.take(pa.array(position, mask=position < 0)), lists.index)


def split(values: Values, pattern: str) -> Values:
    return to_series(pc.split_pattern_regex(to_text(values), pattern), values.index)


def cleaned(lists: Values, clean: Callable[[Values], Values]) -> Values:
    """Each list, with its items put through a cleaner."""
    owners, values = _flatten(lists, len(lists))
    return _gather(owners, to_text(clean(to_series(values, pd.RangeIndex(len(values))))), lists.index)


def distinct(lists: Values, other_than: "Values | None" = None) -> Values:
    """Each list without blanks, repeats or copies of `other_than`, ignoring letter case."""
    owners, values = _flatten(lists, len(lists))
    values = trimmed(values)
    folded = pc.utf8_lower(values)
    keep = values.is_valid()
    if other_than is not None:
        keep = pc.and_(keep, pc.fill_null(pc.not_equal(folded, pc.utf8_lower(to_text(other_than)).take(owners)), True))
    codes = pc.fill_null(folded.dictionary_encode().indices, -1).to_numpy()
    repeated = pd.Index(owners * (len(values) + 1) + codes).duplicated()
    mask = keep.to_numpy(zero_copy_only=False) & ~repeated
    return _gather(owners[mask], values.filter(mask), lists.index)


def _flatten(item: "Values | str", rows: int) -> tuple["np.ndarray[Any, Any]", pa.Array]:
    """The item's values that are not null, and the row that each belongs to."""
    array = pa.repeat(item, rows) if isinstance(item, str) else to_arrow(item)
    if pa.types.is_list(array.type) or pa.types.is_large_list(array.type):
        lengths = pc.fill_null(pc.list_value_length(array), 0).to_numpy()
        owners, array = np.repeat(np.arange(rows), lengths), pc.list_flatten(array)
    else:
        owners = np.arange(rows)
    return owners[array.is_valid().to_numpy(zero_copy_only=False)], array.drop_null().cast(pa.large_string())


def _gather(
    owners: "np.ndarray[Any, Any]", values: pa.Array, index: "pd.Index[Any]", kind: pa.DataType | None = None
) -> Values:
    offsets = np.concatenate([[0], np.bincount(owners, minlength=len(index)).cumsum()]).astype(np.int32)
    ordered = values.take(np.argsort(owners, kind="stable")).cast(kind or pa.string())
    return to_series(pa.ListArray.from_arrays(offsets, ordered), index)
