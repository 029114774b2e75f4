"""Writes a name index from a stream of records, in memory that does not grow with the register."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.errors import FtcError
from ftc_assets.matching import index
from ftc_assets.matching.keys import ROW_BITS, Hashes, name_keys, whole_keys
from ftc_assets.matching.names import normalise
from ftc_assets.schema.table import BOOLEAN, DATE, TEXT, TEXTS, Column, Table

RECORD = Table(
    "indexed_record",
    "What the matcher is told of each register record",
    (
        Column("id", TEXT, "The record's id"),
        Column("name", TEXT, "Its name"),
        Column("alternate_names", TEXTS, "Its former and working names"),
        Column("body_id", TEXT, "The preferred id of the body that it describes; null for its own"),
        Column("body_name", TEXT, "That body's name; null for its own"),
        Column("postcode", TEXT, "Its postcode"),
        Column("active", BOOLEAN, "Whether the body is open, if known"),
        Column("formed", DATE, "A day before which it cannot have been paid"),
        Column("closed", DATE, "When the body closed"),
        Column("types", TEXTS, "The kinds of body that it is, leading kind first"),
    ),
)

_BATCH_ROWS = 50_000
_SHARDS = 32
_SHARD_STARTS = np.arange(1, _SHARDS, dtype=np.uint64) * np.uint64(2**64 // _SHARDS)


def build_index(records: Iterable[pa.Table | pa.RecordBatch], folder: Path) -> int:
    """Fills `folder` from batches with the columns of `RECORD`, and returns the number of names."""
    folder.mkdir(parents=True, exist_ok=True)
    shard_paths = [folder / f"shard-{number}" for number in range(_SHARDS)]
    with ExitStack() as stack:
        files = {name: stack.enter_context((folder / name).open("wb")) for name in index.ENTRY_FILES}
        writer = _Writer(files, [stack.enter_context(path.open("wb")) for path in shard_paths])
        for batch in _in_batches(records):
            writer.add(batch)
    with (folder / index.POSTINGS).open("wb") as postings:
        for path in shard_paths:
            shard = np.sort(np.fromfile(path, np.uint64))
            shard[np.diff(shard, prepend=~shard[:1]) != 0].tofile(postings)
            path.unlink()
    summary = {"names": writer.rows, "type_sets": list(writer.type_sets)}
    (folder / index.SUMMARY).write_text(json.dumps(summary), encoding="utf-8")
    return writer.rows


def _in_batches(records: Iterable[pa.Table | pa.RecordBatch]) -> Iterator[pa.Table]:
    for part in records:
        table = RECORD.conform(pa.table(part))
        for start in range(0, len(table), _BATCH_ROWS):
            yield table.slice(start, _BATCH_ROWS).combine_chunks()


class _Writer:
    def __init__(self, files: Mapping[str, BinaryIO], shards: list[BinaryIO]) -> None:
        self.rows = 0
        self.type_sets: dict[str, int] = {}
        self._files = files
        self._shards = shards
        np.zeros(1, np.int64).tofile(files[index.OFFSETS])

    def add(self, records: pa.Table) -> None:
        others = records["alternate_names"].chunk(0)
        owners = np.concatenate([np.arange(len(records)), pc.list_parent_indices(others).to_numpy()])
        spellings = pc.fill_null(pa.concat_arrays([records["name"].chunk(0), pc.list_flatten(others)]), "")
        if self.rows + len(owners) > 1 << int(ROW_BITS):
            raise FtcError(f"The name index holds at most {1 << int(ROW_BITS):,} names.")
        texts, forms = zip(*map(normalise, spellings.to_pylist()), strict=True)
        postcodes = pc.replace_substring(pc.utf8_upper(_plain(records["postcode"])), " ", "")
        types = _plain(pc.binary_join(records["types"], index.TYPE_SEPARATOR))
        of_record = {
            "record_id": _plain(records["id"]),
            "body_id": _plain(pc.coalesce(records["body_id"], records["id"])),
            "body_name": _plain(pc.coalesce(records["body_name"], records["name"])),
            "postcode": postcodes,
            "state": _plain(pc.if_else(records["active"], index.OPEN, index.CLOSED)),
            "formed": _plain(records["formed"]),
            "closed": _plain(records["closed"]),
        }
        fields = {name: values.take(owners) for name, values in of_record.items()} | {
            "text": pa.array(texts),
            "form": pa.array(forms),
            "spelling": _plain(spellings),
            "is_alternate": pc.if_else(np.arange(len(owners)) >= len(records), "1", ""),
        }
        self._write_entries(fields, types.take(owners))
        self._write_keys(texts, of_record["record_id"].to_pylist(), fields["postcode"].to_pylist())
        self.rows += len(owners)

    def _write_entries(self, fields: dict[str, pa.Array], types: pa.ChunkedArray) -> None:
        columns = [pa.chunked_array(fields[name]).combine_chunks() for name in index.STORED_FIELDS]
        lines = pc.binary_join_element_wise(*columns, index.FIELD_SEPARATOR)
        ends = np.cumsum(pc.binary_length(lines).to_numpy(), dtype=np.int64)
        (ends + self._files[index.ENTRIES].tell()).tofile(self._files[index.OFFSETS])
        self._files[index.ENTRIES].write(lines.buffers()[2][: ends[-1]])
        pc.count_substring(fields["text"], " ").to_numpy().astype(np.uint8).tofile(self._files[index.SIZES])
        encoded = pc.dictionary_encode(types.combine_chunks())
        codes = [self.type_sets.setdefault(types, len(self.type_sets)) for types in encoded.dictionary.to_pylist()]
        np.array(codes, np.uint32)[encoded.indices.to_numpy()].tofile(self._files[index.TYPES])

    def _write_keys(self, texts: tuple[str, ...], ids: list[str], postcodes: list[str]) -> None:
        keys, owners = name_keys(texts)
        placed = np.flatnonzero(np.array(postcodes, object) != "")
        labels = [*map(index.id_label, ids), *(index.postcode_label(postcodes[row]) for row in placed.tolist())]
        rows = np.concatenate([owners, np.arange(len(ids)), placed]) + self.rows
        postings: Hashes = np.sort(np.concatenate([keys, whole_keys(labels)]) | rows.astype(np.uint64))
        for shard, part in zip(self._shards, np.split(postings, postings.searchsorted(_SHARD_STARTS)), strict=True):
            part.tofile(shard)


def _plain(values: pa.Array) -> pa.Array:
    """Text without nulls, nor the control characters that separate stored fields."""
    return pc.replace_substring_regex(pc.fill_null(values.cast(TEXT), ""), r"[\x00-\x1f]", " ")
