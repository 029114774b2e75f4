"""The store. Files are written first and named in the manifest last, so a reader sees all of a change or none."""

import filecmp
import shutil
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from datetime import timedelta
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from ftc_assets import clock
from ftc_assets.errors import SEE_DOCTOR, DamageError, StoreError
from ftc_assets.schema.table import Table
from ftc_assets.settings import Settings
from ftc_assets.storage import keys
from ftc_assets.storage.draft import Draft, Patched, Piece
from ftc_assets.storage.flaws import MISSING, plain_flaw
from ftc_assets.storage.folder import Folder, LocalFolder
from ftc_assets.storage.keys import sha256_of as sha256_of
from ftc_assets.storage.manifest import (
    FORMAT_VERSION,
    Dataset,
    Failure,
    Manifest,
    Patch,
    TableFile,
    is_irreplaceable,
    remembers,
)
from ftc_assets.storage.manifest_file import ManifestFile
from ftc_assets.storage.scratch import clear_abandoned, scratch_folder
from ftc_assets.storage.upgrades import UPGRADES

LOADS_KEPT_FOR_ROLLBACK = 3
_VERSIONS_KEPT_FOR_READERS = 2
_LONGEST_STEP = timedelta(days=2)
_LARGEST_SPARED_TABLE = 16_000_000
"""In bytes, for the current rows of a table that keeps its past. A larger one is rebuilt from the load before it."""


class SupersededError(StoreError):
    """Another run published the dataset first."""


class Store:
    def __init__(self, folder: Folder, url: str, sample: bool) -> None:
        self.folder = folder
        self.url = url
        self.sample = sample
        self.manifest_file = ManifestFile(folder, url, sample)

    @classmethod
    def open(cls, settings: Settings) -> "Store":
        """The store at FTC_HOME. Nothing is created until something is written."""
        url = settings.store_url
        if url.startswith("s3://"):
            from ftc_assets.storage.s3 import S3Folder

            return cls(S3Folder(url, settings), url, settings.sample)
        if "://" in url:
            raise StoreError(f"FTC_HOME must be a folder or an s3:// URL, not {settings.redact(url)}.")
        return cls(LocalFolder(Path(url)), url, settings.sample)

    def manifest(self) -> Manifest:
        return self.manifest_file.read()

    def prepare(self) -> Manifest:
        """Make the store ready for writing, and return what it holds."""
        manifest = self.manifest()
        if manifest.sample != self.sample:
            holds = "the sample" if manifest.sample else "real data"
            raise StoreError(f"The store at {self.url} holds {holds}, and sample and real data never mix.")
        if manifest.revision and manifest.format == FORMAT_VERSION:
            return manifest
        for older in range(manifest.format, FORMAT_VERSION):
            UPGRADES[older](self, manifest)
        return self.manifest_file.change(lambda current: setattr(current, "format", FORMAT_VERSION))

    def scratch(self) -> AbstractContextManager[Path]:
        return scratch_folder(self.folder.workspace / "scratch")

    def local(self, key: str) -> Path:
        """A path from which to read the file, unless it is plainly damaged."""
        flaw = plain_flaw(key, file := self.folder.local(key))
        if flaw and flaw != MISSING:
            self.folder.forget_copy(key)
            flaw = plain_flaw(key, self.folder.local(key))
        if flaw:
            raise self.damage(key, flaw)
        return file

    def damage(self, key: str, flaw: str) -> DamageError:
        return DamageError(f"The store is damaged: {self.url}/{key} {flaw}. {SEE_DOCTOR}")

    def read(self, table: Table, files: Iterable[TableFile], columns: list[str] | None = None) -> pa.Table:
        if table.patched_by:
            raise ValueError(f"{table.name} may have patches, so it must be read through a connection")
        pieces = [pq.read_table(self.local(file.key), columns=columns, schema=table.arrow) for file in files]
        return pa.concat_tables(pieces) if pieces else table.arrow.empty_table().select(columns or table.names)

    def stage(self, dataset: str, file: Path, sha256: str | None = None, spared: bool = False) -> str:
        """Move a scratch file into the store. It is deleted in time unless a published dataset names its key."""
        key = keys.staged_key(dataset, file, sha256 or sha256_of(file), spared)
        if spared:
            self.make_spare(file, key)
        self.folder.put(file, key)
        return key

    def keep(self, source: str, file: Path) -> str:
        """Move a scratch file into the store for good. The same content always gets the same key."""
        key = keys.kept_key(source, file)
        self.folder.put(file, key)
        return key

    def copy_in(self, file: Path, key: str) -> None:
        with self.scratch() as scratch:
            self.folder.put(Path(shutil.copyfile(file, scratch / "copy")), key)

    def make_spare(self, file: Path, key: str) -> None:
        self.copy_in(file, keys.spare_of(key))

    def publish(self, name: str, draft: Draft, based_on: Dataset) -> Dataset:
        """Replace the dataset, unless another run has replaced `based_on` meanwhile."""
        staged: list[str] = []

        def stage(file: Path, table: Table | None) -> str:
            staged.append(self.stage(name, file, spared=_deserves_spare(draft, table, file)))
            return staged[-1]

        try:
            dataset = self._write(draft, based_on, stage)
        except BaseException:
            self._delete(staged)
            raise
        try:
            return self.replace(name, dataset, based_on)
        except SupersededError:
            self._delete(staged)
            raise

    def replace(self, name: str, content: Dataset, based_on: Dataset, mending: bool = False) -> Dataset:
        """Publish a dataset whose files are in the store already. Unless `mending`, its step's failure is over."""
        dataset = content.model_copy(update={"version": uuid4().hex})

        def swap(manifest: Manifest) -> None:
            if manifest.dataset(name).version not in (based_on.version, dataset.version):
                raise SupersededError(f"Another run has just published {name}.")
            manifest.datasets[name] = dataset
            if not mending:
                manifest.failures.pop(name, None)

        self._delete(based_on.needed - self.manifest_file.change(swap).needed_keys())
        return dataset

    def update(self, name: str, build: Callable[[Dataset], Draft]) -> Dataset:
        """Publish a cheap change to a dataset, building it again if another run gets there first."""
        while True:
            previous = self.prepare().dataset(name)
            try:
                return self.publish(name, build(previous), previous)
            except SupersededError:
                continue

    def set_failure(self, step: str, failure: Failure | None) -> None:
        def record(manifest: Manifest) -> None:
            manifest.failures.pop(step, None)
            if failure:
                manifest.failures[step] = failure

        self.manifest_file.change(record)

    def sweep(self) -> None:
        """Delete what killed runs left behind."""
        clear_abandoned(self.folder.workspace / "scratch")
        needed = self.prepare().needed_keys()
        stored = (key for folder in keys.STAGED_FOLDERS for key in self.folder.keys(folder))
        unused = {key: keys.staged_at(key) for key in stored if keys.original_of(key) not in needed}
        self.folder.delete(key for key, at in unused.items() if at and abs(clock.now() - at) > _LONGEST_STEP)

    def _delete(self, unused: Iterable[str]) -> None:
        """Deletes staged files and their spares, which a key of format 1 does not mention. Kept files always stay."""
        for key in filter(keys.is_staged, unused):
            may_have_spare = keys.promises_spare(key) or not keys.checksum_in(key)
            self.folder.delete([key, keys.spare_of(key)] if may_have_spare else [key])

    def _write(self, draft: Draft, previous: Dataset, stage: Callable[[Path, Table | None], str]) -> Dataset:
        with self.scratch() as scratch:
            tables = {
                table.name: [self._table_file(table, piece, previous, scratch, stage) for piece in pieces]
                for table, pieces in draft.tables.items()
            }
        earlier = [*previous.earlier, previous.alone] if draft.new_load else previous.earlier
        dataset = Dataset(
            published_at=clock.now(),
            fingerprint=draft.fingerprint,
            basis=draft.basis,
            tables=tables,
            files={name: stage(file, None) if isinstance(file, Path) else file for name, file in draft.files.items()},
            state=dict(draft.state),
            load=draft.load,
            added_for=draft.added_for,
            earlier=earlier[-LOADS_KEPT_FOR_ROLLBACK:],
            undone=[] if draft.new_load else previous.undone,
        )
        dropped = sorted(previous.in_use - dataset.in_use)
        replaced = [*previous.replaced, dropped] if dropped and draft.readers_linger else previous.replaced
        return dataset.model_copy(update={"replaced": replaced[-_VERSIONS_KEPT_FOR_READERS:]})

    def _table_file(
        self, table: Table, piece: Piece, previous: Dataset, scratch: Path, stage: Callable[[Path, Table], str]
    ) -> TableFile:
        """A file that came out the same as before keeps its key, so nothing that depends on it is rebuilt."""
        if isinstance(piece, TableFile):
            return piece
        if isinstance(piece, Patched):
            patch = Patch(rows=pq.read_metadata(piece.patch).num_rows, key=stage(piece.patch, table))
            return piece.file.model_copy(update={"rows": piece.rows, "patch": patch})
        file = piece if isinstance(piece, Path) else write_parquet(table, piece, scratch)
        rows = pq.read_metadata(file).num_rows
        for stored in previous.files_of(table):
            with suppress(DamageError, FileNotFoundError):
                if (stored.patch or stored.rows == rows) and filecmp.cmp(file, self.local(stored.key), shallow=False):
                    return stored.model_copy(update={"rows": rows, "patch": None})
        return TableFile(rows=rows, key=stage(file, table))


def _deserves_spare(draft: Draft, table: Table | None, file: Path) -> bool:
    if table and is_irreplaceable(table.name):
        return True
    if table and draft.load:
        return remembers(table) and file.stat().st_size <= _LARGEST_SPARED_TABLE
    return not (draft.fingerprint or (table and table.bulk))


def parquet_writer(table: Table, file: Path) -> pq.ParquetWriter:
    """A Bloom filter on the key lets a look-up read one row group, though the rows are in no order.

    Dictionaries are kept small, so that one for a column of distinct values is soon given up.
    """
    filters = {name: {"ndv": table.group_rows, "fpp": 0.001} for name in table.key[:1]}
    return pq.ParquetWriter(file, table.arrow, dictionary_pagesize_limit=2**16, bloom_filter_options=filters)


def write_parquet(table: Table, rows: pa.Table, folder: Path) -> Path:
    with parquet_writer(table, file := folder / f"{table.name}.parquet") as writer:
        writer.write_table(table.conform(rows), table.group_rows)
    return file
