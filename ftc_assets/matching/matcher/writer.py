"""Writes a segment of a name index from a stream of records, holding only a few batches or shards in memory."""

import json
import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ftc_assets.errors import FtcError
from ftc_assets.matching.matcher import index
from ftc_assets.matching.matcher.batches import FiledBatch, entries_of, file_batch, postings_of, sorted_set
from ftc_assets.matching.matcher.keys import ROW_BITS, Hashes
from ftc_assets.schema.name_index import INDEXED_RECORD

RECORD = INDEXED_RECORD

BATCH_ROWS = 50_000
_THREADS = min(os.cpu_count() or 1, 4)
"""More would only wait for Python's lock."""
_MOST_NAMES = (1 << int(ROW_BITS)) - 1
"""The last row stays empty, so that its posting marks the end of a key's."""
_ALIGNMENT = 8
_SHARDS, _SHARDS_AT_ONCE = 64, 8
_SHARD_STARTS = np.arange(1, _SHARDS, dtype=np.uint64) * np.uint64(2**64 // _SHARDS)


def build_index(
    records: Iterable[pa.Table | pa.RecordBatch],
    path: Path,
    base: Path | Sequence[Path] | None = None,
    withdrawn: Collection[str] = (),
) -> int:
    """Writes the index of batches with the columns of `RECORD`, and returns the number of names.

    Given segments to extend, each record replaces any of theirs with its id; the records must then be in order of id.
    Those with the `withdrawn` ids go back to what the lowest segment has, if anything.
    """
    beneath = [base] if isinstance(base, Path) else list(base or ())
    with ExitStack() as stack:
        target = stack.enter_context(path.open("wb"))
        writer = _Writer(target, lambda: stack.enter_context(TemporaryFile(dir=path.parent)), beneath)
        for batch in _filed(_in_batches(records), beneath):
            writer.add(batch)
        if withdrawn:
            writer.withdraw(set(withdrawn))
        return writer.finish()


def _in_batches(records: Iterable[pa.Table | pa.RecordBatch]) -> Iterator[pa.Table]:
    for part in records:
        table = RECORD.conform(pa.table(part))
        for start in range(0, len(table), BATCH_ROWS):
            yield table.slice(start, BATCH_ROWS).combine_chunks()


def _filed(batches: Iterable[pa.Table], beneath: Sequence[Path]) -> Iterator[FiledBatch]:
    """In order, and reading no further ahead than the threads can work."""
    begun: deque[Future[FiledBatch]] = deque()
    with ThreadPoolExecutor(_THREADS) as threads:
        for batch in batches:
            begun.append(threads.submit(file_batch, beneath, batch))
            if len(begun) > _THREADS:
                yield begun.popleft().result()
        yield from (future.result() for future in begun)


class _Writer:
    def __init__(self, target: IO[bytes], spool: Callable[[], IO[bytes]], beneath: list[Path]) -> None:
        self._target = target
        self._beneath = beneath
        self._spools = {section: spool() for section in index.SECTIONS if section != "postings"}
        self._shards = [spool() for _ in range(_SHARDS)]
        below = index.NameIndex(*beneath) if beneath else None
        self._rows, self._names = (below.rows, below.top.names) if below else (0, 0)
        self._type_sets = {types: code for code, types in enumerate(below.top.type_sets if below else ())}
        self._spool("offsets", np.zeros(1))

    def add(self, batch: FiledBatch) -> None:
        if self._rows + len(batch.sizes) > _MOST_NAMES:
            raise FtcError(f"The name index holds at most {_MOST_NAMES:,} names.")
        codes = [self._type_sets.setdefault(one, len(self._type_sets)) for one in batch.types.dictionary.to_pylist()]
        self._spool("offsets", np.cumsum(batch.lengths, dtype=np.int64) + self._target.tell())
        self._spool("sizes", batch.sizes)
        self._spool("types", np.array(codes)[batch.types.indices.to_numpy()])
        self._spool("digests", batch.digests)
        self._spool("replaced", batch.replaced)
        self._file(batch.postings + np.uint64(self._rows))
        self._target.write(batch.text)
        self._rows += len(batch.sizes)
        self._names += len(batch.sizes)

    def withdraw(self, ids: set[str]) -> None:
        now = entries_of(index.NameIndex(*self._beneath), ids)
        at_first = entries_of(index.NameIndex(self._beneath[0]), ids)
        restored = {row: entry for row, entry in at_first.items() if row not in now}
        self._spool("replaced", postings_of({row: entry for row, entry in now.items() if row not in at_first}))
        self._file(postings_of(restored))
        self._names += len(restored)

    def finish(self) -> int:
        sections: dict[str, Iterable[NDArray[Any]]] = {
            section: [_read_back(spool, index.SECTIONS[section])] for section, spool in self._spools.items()
        }
        sections["replaced"] = [replaced := sorted_set(np.concatenate([*sections["replaced"]]))]
        sections["postings"] = self._sorted_postings()
        names = self._names - int(np.count_nonzero(np.bincount(index.rows_of(replaced))))
        summary: dict[str, object] = {"format": index.FORMAT, "names": names, "type_sets": list(self._type_sets)}
        for section in index.SECTIONS:
            self._target.write(bytes(-self._target.tell() % _ALIGNMENT))
            place = summary[section] = {"offset": self._target.tell(), "count": 0}
            for values in sections[section]:
                self._target.write(values.data)
                place["count"] += len(values)
        self._target.write(f"\n{json.dumps(summary)}".encode())
        return names

    def _spool(self, section: str, values: NDArray[Any]) -> None:
        self._spools[section].write(values.astype(index.SECTIONS[section], copy=False).data)

    def _file(self, postings: Hashes) -> None:
        for shard, part in zip(self._shards, np.split(postings, postings.searchsorted(_SHARD_STARTS)), strict=True):
            shard.write(part.data)

    def _sorted_postings(self) -> Iterator[Hashes]:
        with ThreadPoolExecutor(_SHARDS_AT_ONCE) as threads:
            for start in range(0, _SHARDS, _SHARDS_AT_ONCE):
                shards = self._shards[start : start + _SHARDS_AT_ONCE]
                yield from threads.map(lambda shard: np.sort(_read_back(shard, np.uint64)), shards)


def _read_back(spool: IO[bytes], kind: type) -> NDArray[Any]:
    with spool:
        spool.seek(0)
        return np.frombuffer(spool.read(), kind)
