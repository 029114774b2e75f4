"""Turns a batch of records into entries and postings. Batches are independent, so threads can share them."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ftc_assets.matching.matcher import index
from ftc_assets.matching.matcher.keys import Hashes, Positions, name_keys, whole_keys
from ftc_assets.matching.matcher.name_columns import normalise_all
from ftc_assets.schema.table import DATE, TEXT


class FiledBatch(NamedTuple):
    """Its entries' rows are numbered from 0."""

    text: bytes
    lengths: NDArray[np.int32]
    sizes: NDArray[np.uint8]
    types: pa.DictionaryArray
    digests: Hashes
    """Of each entry, unless they are the base's."""
    postings: Hashes
    replaced: Hashes
    """The postings that the same records have in the segments beneath."""


def file_batch(beneath: Sequence[Path], records: pa.Table) -> FiledBatch:
    fields = {name: pa.chunked_array(values).combine_chunks() for name, values in _entries(records).items()}
    lines = pc.binary_join_element_wise(*(fields[name] for name in index.STORED_FIELDS), index.FIELD_SEPARATOR)
    lengths = pc.binary_length(lines).to_numpy()
    digested, replaced = [], {}
    if beneath:
        digested = pc.binary_join_element_wise(lines, fields["types"], index.FIELD_SEPARATOR).to_pylist()
        replaced = entries_of(index.NameIndex(*beneath), set(records["id"].to_pylist()))
    filed_by = (fields[name].to_pylist() for name in ("text", "record_id", "postcode"))
    return FiledBatch(
        text=lines.buffers()[2][: lengths.sum()].to_pybytes(),
        lengths=lengths,
        sizes=pc.count_substring(fields["text"], " ").to_numpy().astype(np.uint8),
        types=pc.dictionary_encode(fields["types"]),
        digests=np.frombuffer(
            b"".join(hashlib.blake2s(s.encode(), digest_size=8).digest() for s in digested), np.uint64
        ),
        postings=_postings(np.arange(len(lines)), *filed_by),
        replaced=postings_of(replaced),
    )


def entries_of(names: index.NameIndex, ids: Collection[str]) -> dict[int, index.Entry]:
    """As `with_ids`, but letter case counts."""
    return {row: entry for row, entry in names.with_ids(list(ids)).items() if entry.record_id in ids}


def postings_of(entries: Mapping[int, index.Entry]) -> Hashes:
    """Those that stored entries have, given by row. Working them out again is quicker than finding them."""
    if not entries:
        return np.empty(0, np.uint64)
    texts, ids, postcodes = zip(*((one.text, one.record_id, one.postcode) for one in entries.values()), strict=True)
    return _postings(np.fromiter(entries, np.int64), texts, ids, postcodes)


def sorted_set(values: Hashes) -> Hashes:
    values = np.sort(values)
    distinct: Hashes = values[np.diff(values, prepend=~values[:1]) != 0]
    return distinct


def _postings(rows: Positions, texts: Sequence[str], ids: Sequence[str], postcodes: Sequence[str]) -> Hashes:
    keys, owners = name_keys(texts)
    placed = np.flatnonzero(np.array(postcodes, object) != "")
    labels = [*map(index.id_label, ids), *(index.postcode_label(postcodes[row]) for row in placed.tolist())]
    filed = rows[np.concatenate([owners, np.arange(len(ids)), placed])]
    return sorted_set(np.concatenate([keys, whole_keys(labels)]) | filed.astype(np.uint64))


def _entries(records: pa.Table) -> dict[str, pa.Array]:
    """The fields of `Entry`."""
    others = records["alternate_names"].chunk(0)
    owners = np.concatenate([np.arange(len(records)), pc.list_parent_indices(others).to_numpy()])
    spellings = pc.fill_null(pa.concat_arrays([records["name"].chunk(0), pc.list_flatten(others)]), "")
    is_alternate = np.arange(len(owners)) >= len(records)
    renamed = _plain(_renamings(records, owners[len(records) :]))
    # Searches break ties by row, so the order of two entries must not depend on where a batch begins.
    names = pa.table([owners, is_alternate, spellings, renamed], ["owner", "is_alternate", "spelling", "renamed"])
    names = names.sort_by([(column, "ascending") for column in names.column_names])
    owners, spellings = names["owner"].to_numpy(), names["spelling"]
    texts, forms = normalise_all(spellings.combine_chunks())
    postcodes = pc.replace_substring(pc.utf8_upper(_plain(records["postcode"])), " ", "")
    types = _plain(pc.binary_join(records["types"], index.TYPE_SEPARATOR))
    kinds = pc.make_struct(records["site"], records["public"])
    of_record = {
        "record_id": _plain(records["id"]),
        "body_id": _plain(pc.coalesce(records["body_id"], records["id"])),
        "body_name": _plain(pc.coalesce(records["body_name"], records["name"])),
        "postcode": postcodes,
        "state": _plain(pc.if_else(records["active"], index.OPEN, index.CLOSED)),
        "is_secondary": _plain(pc.if_else(records["secondary"], "1", "")),
        "formed": _plain(records["formed"]),
        "closed": _plain(records["closed"]),
        "standing": _plain(pc.case_when(kinds, index.SITE, index.PUBLIC)),
    }
    return {name: values.take(owners) for name, values in of_record.items()} | {
        "types": types.take(owners),
        "text": texts,
        "form": forms,
        "spelling": _plain(spellings),
        "is_alternate": pc.if_else(names["is_alternate"], "1", ""),
        "renamed": names["renamed"],
    }


def _renamings(records: pa.Table, owners: Positions) -> pa.Array:
    """For each record, the last day on which it gave up a name; then that day for each alternate name in turn."""
    lists = records["alternate_until"].chunk(0)
    dated = pc.fill_null(pc.equal(pc.list_value_length(lists), pc.list_value_length(records["alternate_names"])), False)
    dated = dated.combine_chunks()
    days = np.zeros(len(records) + len(owners), np.int32)
    given_up = days[len(records) :]
    given_up[np.asarray(dated)[owners]] = pc.fill_null(pc.list_flatten(lists.filter(dated)).cast(pa.int32()), 0)
    np.maximum.at(days, owners, given_up.copy())
    return pa.array(days, mask=days <= 0).cast(DATE)


def _plain(values: pa.Array) -> pa.Array:
    """Text without nulls, nor the character that separates stored fields."""
    return pc.replace_substring(pc.fill_null(values.cast(TEXT), ""), index.FIELD_SEPARATOR, " ")
