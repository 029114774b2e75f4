"""Writes a name index from a stream of records, holding only a batch or a shard of it in memory."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ftc_assets.errors import FtcError
from ftc_assets.matching.matcher import index
from ftc_assets.matching.matcher.keys import ROW_BITS, Hashes, Positions, name_keys, whole_keys
from ftc_assets.matching.matcher.names import normalise
from ftc_assets.schema.table import BOOLEAN, DATE, TEXT, TEXTS, Column, Table

RECORD = Table(
    "indexed_record",
    "What the matcher is told of each register record",
    (
        Column("id", TEXT, "The record's id"),
        Column("name", TEXT, "Its name"),
        Column("alternate_names", TEXTS, "Its former and working names"),
        Column("alternate_until", pa.list_(DATE), "The day on which each of those was given up, where known"),
        Column("body_id", TEXT, "The preferred id of the body that it describes; null for its own"),
        Column("body_name", TEXT, "That body's name; null for its own"),
        Column("postcode", TEXT, "Its postcode"),
        Column("active", BOOLEAN, "Whether the body is open, if known"),
        Column("secondary", BOOLEAN, "It lists a body that is registered elsewhere, so it yields to a namesake"),
        Column("public", BOOLEAN, "A statutory body or a university, which goes before its charity or company"),
        Column("site", BOOLEAN, "A place or a cost centre that another body runs"),
        Column("formed", DATE, "A day before which it cannot have been paid"),
        Column("closed", DATE, "When the body closed"),
        Column("types", TEXTS, "The kinds of body that it is, leading kind first"),
    ),
)

_BATCH_ROWS = 50_000
_MOST_NAMES = (1 << int(ROW_BITS)) - 1
"""The last row stays empty, so that its posting marks the end of a key's."""
_ALIGNMENT = 8
_SHARDS = 32
_SHARD_STARTS = np.arange(1, _SHARDS, dtype=np.uint64) * np.uint64(2**64 // _SHARDS)


def build_index(records: Iterable[pa.Table | pa.RecordBatch], path: Path, base: Path | None = None) -> int:
    """Writes the index of batches with the columns of `RECORD`, and returns the number of names.

    Given a base, it extends that index, and each record replaces any of the base's with the same id.
    """
    with ExitStack() as stack:
        target = stack.enter_context(path.open("wb"))

        def spool() -> IO[bytes]:
            return stack.enter_context(TemporaryFile(dir=path.parent))

        writer = _Writer(target, spool, index.NameIndex(base) if base else None)
        for batch in _in_batches(records):
            writer.add(batch)
        return writer.finish()


def write_sections(
    target: IO[bytes], sections: Iterable[Iterable[NDArray[Any]]], names: int, type_sets: list[str]
) -> None:
    """What follows the entries: each of `SECTIONS`, given in parts, and the summary."""
    summary: dict[str, object] = {"format": index.FORMAT, "names": names, "type_sets": type_sets}
    for (section, kind), parts in zip(index.SECTIONS.items(), sections, strict=True):
        target.write(bytes(-target.tell() % _ALIGNMENT))
        place = summary[section] = {"offset": target.tell(), "count": 0}
        for values in parts:
            target.write(values.astype(kind, copy=False).data)
            place["count"] += len(values)
    target.write(f"\n{json.dumps(summary)}".encode())


def _read_back(spools: Iterable[IO[bytes]], kind: type) -> Iterator[NDArray[Any]]:
    for spool in spools:
        with spool:
            spool.seek(0)
            content = spool.read()
        yield np.frombuffer(content, kind)


def _in_batches(records: Iterable[pa.Table | pa.RecordBatch]) -> Iterator[pa.Table]:
    for part in records:
        table = RECORD.conform(pa.table(part))
        for start in range(0, len(table), _BATCH_ROWS):
            yield table.slice(start, _BATCH_ROWS).combine_chunks()


class _Writer:
    def __init__(self, target: IO[bytes], spool: Callable[[], IO[bytes]], base: index.NameIndex | None) -> None:
        self._target = target
        self._base = base
        self._offsets, self._sizes, self._types, self._replaced = spool(), spool(), spool(), spool()
        self._shards = [spool() for _ in range(_SHARDS)]
        offsets = base.own.offsets if base else np.zeros(1, np.int64)
        self._rows, self._first_byte = len(offsets) - 1, offsets[-1]
        self._is_replaced = np.zeros(self._rows, bool)
        self._type_sets = {types: code for code, types in enumerate(base.own.type_sets if base else ())}
        self._offsets.write(offsets.data)
        if base:
            self._sizes.write(base.own.sizes.data)
            self._types.write(base.own.types.data)

    def add(self, records: pa.Table) -> None:
        others = records["alternate_names"].chunk(0)
        owners = np.concatenate([np.arange(len(records)), pc.list_parent_indices(others).to_numpy()])
        spellings = pc.fill_null(pa.concat_arrays([records["name"].chunk(0), pc.list_flatten(others)]), "")
        is_alternate = np.arange(len(owners)) >= len(records)
        renamed = _plain(_renamings(records, owners[len(records) :]))
        # Searches break ties by row, so the order of two entries must not depend on where a batch begins.
        names = pa.table([owners, is_alternate, spellings, renamed], ["owner", "is_alternate", "spelling", "renamed"])
        names = names.sort_by([(column, "ascending") for column in names.column_names])
        owners, spellings = names["owner"].to_numpy(), names["spelling"]
        if self._rows + len(owners) > _MOST_NAMES:
            raise FtcError(f"The name index holds at most {_MOST_NAMES:,} names.")
        # Keeping a tuple for each name would set off the garbage collector again and again.
        normalised = list(chain.from_iterable(map(normalise, spellings.to_pylist())))
        texts, forms = normalised[::2], normalised[1::2]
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
        fields = {name: values.take(owners) for name, values in of_record.items()} | {
            "text": pa.array(texts, TEXT),
            "form": pa.array(forms, TEXT),
            "spelling": _plain(spellings),
            "is_alternate": pc.if_else(names["is_alternate"], "1", ""),
            "renamed": names["renamed"],
        }
        self._write_entries(fields, types.take(owners))
        self._write_keys(texts, fields["record_id"].to_pylist(), fields["postcode"].to_pylist())
        if self._base:
            self._is_replaced[[row for row, _ in self._base.with_ids(of_record["record_id"].to_pylist())]] = True
        self._rows += len(owners)

    def finish(self) -> int:
        if self._base and self._is_replaced.any():
            for postings in np.array_split(self._base.own.postings, _SHARDS):
                self._replaced.write(postings[self._is_replaced[index.rows_of(postings)]].data)
        names = self._rows - int(self._is_replaced.sum())
        sections = (
            _read_back([self._offsets], np.int64),
            _read_back([self._sizes], np.uint8),
            _read_back([self._types], np.uint32),
            map(_sorted_set, _read_back(self._shards, np.uint64)),
            _read_back([self._replaced], np.uint64),
        )
        write_sections(self._target, sections, names, list(self._type_sets))
        return names

    def _write_entries(self, fields: dict[str, pa.Array], types: pa.ChunkedArray) -> None:
        columns = [pa.chunked_array(fields[name]).combine_chunks() for name in index.STORED_FIELDS]
        lines = pc.binary_join_element_wise(*columns, index.FIELD_SEPARATOR)
        ends = np.cumsum(pc.binary_length(lines).to_numpy(), dtype=np.int64)
        self._offsets.write((ends + self._first_byte + self._target.tell()).data)
        self._target.write(lines.buffers()[2][: ends[-1]])
        self._sizes.write(pc.count_substring(fields["text"], " ").to_numpy().astype(np.uint8).data)
        encoded = pc.dictionary_encode(types.combine_chunks())
        codes = [self._type_sets.setdefault(types, len(self._type_sets)) for types in encoded.dictionary.to_pylist()]
        self._types.write(np.array(codes, np.uint32)[encoded.indices.to_numpy()].data)

    def _write_keys(self, texts: list[str], ids: list[str], postcodes: list[str]) -> None:
        keys, owners = name_keys(texts)
        placed = np.flatnonzero(np.array(postcodes, object) != "")
        labels = [*map(index.id_label, ids), *(index.postcode_label(postcodes[row]) for row in placed.tolist())]
        rows = np.concatenate([owners, np.arange(len(ids)), placed]) + self._rows
        postings: Hashes = np.sort(np.concatenate([keys, whole_keys(labels)]) | rows.astype(np.uint64))
        for shard, part in zip(self._shards, np.split(postings, postings.searchsorted(_SHARD_STARTS)), strict=True):
            shard.write(part.data)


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


def _sorted_set(values: Hashes) -> Hashes:
    values = np.sort(values)
    distinct: Hashes = values[np.diff(values, prepend=~values[:1]) != 0]
    return distinct


def _plain(values: pa.Array) -> pa.Array:
    """Text without nulls, nor the character that separates stored fields."""
    return pc.replace_substring(pc.fill_null(values.cast(TEXT), ""), index.FIELD_SEPARATOR, " ")
