"""Builds columns whose values are lists of text, without a Python loop over the rows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.reading.raw_text import lowered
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
    keys = to_text(for_keys).dictionary_encode()
    owners, distinct = pc.index_in(to_text(by), keys.dictionary), pd.RangeIndex(len(keys.dictionary))
    found = pc.and_(owners.is_valid(), to_text(values).is_valid())
    lists = _gather(owners.filter(found).to_numpy(), to_text(values).filter(found), distinct)
    return to_series(to_arrow(lists).take(keys.indices), for_keys.index)


def empty(index: "pd.Index[Any]") -> Values:
    return _gather(np.array([], dtype=np.int64), pa.array([], pa.string()), index)


def first(lists: Values) -> Values:
    owners, values = _flatten(lists, len(lists))
    counts = np.bincount(owners, minlength=len(lists))
    return to_series(values.take(pa.array(counts.cumsum() - counts, mask=counts == 0)), lists.index)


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
    folded, keep = lowered(values), values.is_valid()
    if other_than is not None:
        keep = pc.and_(keep, pc.fill_null(pc.not_equal(folded, lowered(to_text(other_than).take(owners))), True))
    mask, has_company = keep.to_numpy(zero_copy_only=False), np.bincount(owners)[owners] > 1
    codes = pc.fill_null(_only(folded, has_company).dictionary_encode().indices, -1).to_numpy()
    mask[has_company] &= ~pd.Index(owners[has_company] * (len(values) + 1) + codes).duplicated()
    return _gather(owners[mask], _only(values, mask), lists.index)


def _only(values: pa.Array, mask: "np.ndarray[Any, Any]") -> pa.Array:
    return values if mask.all() else values.filter(mask)


def _flatten(item: "Values | str", rows: int) -> tuple["np.ndarray[Any, Any]", pa.Array]:
    """The item's values that are not null, and the row that each belongs to."""
    array = pa.repeat(item, rows) if isinstance(item, str) else to_arrow(item)
    if pa.types.is_list(array.type) or pa.types.is_large_list(array.type):
        lengths = pc.fill_null(pc.list_value_length(array), 0).to_numpy()
        owners, array = np.repeat(np.arange(rows), lengths), pc.list_flatten(array)
    else:
        owners = np.arange(rows)
    if array.null_count:
        owners, array = owners[array.is_valid().to_numpy(zero_copy_only=False)], array.drop_null()
    return owners, array.cast(pa.large_string())


def _gather(
    owners: "np.ndarray[Any, Any]", values: pa.Array, index: "pd.Index[Any]", kind: pa.DataType | None = None
) -> Values:
    offsets = np.concatenate([[0], np.bincount(owners, minlength=len(index)).cumsum()]).astype(np.int32)
    if (owners[1:] < owners[:-1]).any():
        values = values.take(np.argsort(owners, kind="stable"))
    return to_series(pa.ListArray.from_arrays(offsets, values.cast(kind or pa.string())), index)
