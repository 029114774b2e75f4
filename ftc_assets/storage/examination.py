"""Finds the store's files that are missing, or not as they were written."""

import filecmp
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from ftc_assets.errors import DamageError, FtcError
from ftc_assets.fetching.snapshot import Snapshot
from ftc_assets.storage import keys
from ftc_assets.storage.flaws import ALTERED, any_flaw, flaw_in_size, is_from_a_parquet_reader, plain_flaw
from ftc_assets.storage.folder import LocalFolder
from ftc_assets.storage.keys import Checksum
from ftc_assets.storage.manifest import COPIES, Manifest
from ftc_assets.storage.manifest_file import MANIFEST, SPARE_MANIFEST
from ftc_assets.storage.store import Store

Flaws = dict[str, str]
"""By key, what is wrong with the file, as the end of a sentence."""

_FILES_AT_ONCE = 4


@dataclass(frozen=True)
class Examination:
    checksums: Mapping[str, Checksum | None]
    """Of every file that the store should hold."""
    flaws: Flaws
    size: int


def examine(store: Store, kept: Iterable[str] = ()) -> Examination:
    """Read every file. `kept` are the keys of the kept files that the manifest does not name itself."""
    manifest = store.manifest()
    checksums = _expected(store, manifest, kept)
    sizes = store.folder.sizes(checksums)

    def flaw_of(key: str) -> str | None:
        if flaw := flaw_in_size(checksums[key], sizes.get(key)):
            return flaw
        store.folder.forget_copy(key)
        return any_flaw(keys.original_of(key), store.folder.local(key), checksums[key])

    largest_first = sorted(checksums, key=lambda key: -sizes.get(key, 0))
    with ThreadPoolExecutor(_FILES_AT_ONCE) as threads:
        flaws = {
            key: flaw for key, flaw in zip(largest_first, threads.map(flaw_of, largest_first), strict=True) if flaw
        }
    flaws |= _unlike_their_spares(store, checksums, flaws)
    # A run may have replaced files meanwhile.
    replaced = manifest.needed_keys() - store.manifest().needed_keys()
    flaws = {key: flaw for key, flaw in sorted(flaws.items()) if keys.original_of(key) not in replaced}
    return Examination(checksums, _manifest_flaws(store, manifest) | flaws, sum(sizes.values()))


def glance(store: Store, manifest: Manifest, kept: Iterable[str] = ()) -> Flaws:
    """The files in use that are missing or of the wrong size. It fetches none from S3 but decisions."""
    in_use = {key for dataset in manifest.datasets.values() for key in dataset.in_use}
    checksums = _checksums(manifest, {*in_use, *kept, *_decisions(store)})
    sizes = store.folder.sizes(checksums)
    flaws = {key: flaw_in_size(checksum, sizes.get(key)) for key, checksum in checksums.items()}
    for key in (key for key, checksum in checksums.items() if not (checksum or flaws[key])):
        if keys.is_decision(key):
            flaws[key] = any_flaw(key, store.folder.local(key), None)
        elif isinstance(store.folder, LocalFolder):
            flaws[key] = plain_flaw(key, store.folder.local(key))
    return {key: flaw for key, flaw in sorted(flaws.items()) if flaw}


def damage_behind(error: Exception, store: Store) -> DamageError | None:
    """The damaged file that may have caused a reader's error. On S3 only sizes are looked at, to save time."""
    is_explained = isinstance(error, FtcError) and not is_from_a_parquet_reader(error)
    if is_explained or isinstance(error, DamageError | MemoryError) or getattr(error, "errno", None):
        return None
    with suppress(FtcError, OSError):
        flaws = examine(store).flaws if isinstance(store.folder, LocalFolder) else glance(store, store.manifest())
        return next((store.damage(key, flaws[key]) for key in flaws if not key.startswith(keys.SPARES)), None)
    return None


def copies_in(manifest: Manifest) -> dict[str, str]:
    """By the key of each copy under a fixed name, the key of its original."""
    return {copy: key for dataset in manifest.datasets.values() for copy, key in dataset.state.get(COPIES, {}).items()}


def _expected(store: Store, manifest: Manifest, kept: Iterable[str]) -> dict[str, Checksum | None]:
    decisions, needed = _decisions(store), manifest.needed_keys()
    stored = (key for key in store.folder.keys("kept") if keys.checksum_in(key))
    checksums = _checksums(manifest, {*needed, *kept, *stored, *decisions})
    spared = {*filter(keys.promises_spare, needed), *(decisions if manifest.revision else ())}
    spared |= needed & set(map(keys.original_of, store.folder.keys(f"{keys.SPARES}/datasets")))
    checksums |= {keys.spare_of(key): checksums[key] for key in spared}
    return checksums | {copy: keys.checksum_in(key) for copy, key in copies_in(manifest).items()}


def _checksums(manifest: Manifest, wanted: set[str]) -> dict[str, Checksum | None]:
    snapshots = (snapshot for dataset in manifest.datasets.values() for snapshot in dataset.state.get("snapshots", []))
    files = (file for snapshot in snapshots for file in Snapshot.model_validate(snapshot).files)
    recorded = {file.key: Checksum(file.sha256, file.size) for file in files}
    return {key: recorded.get(key) or keys.checksum_in(key) for key in wanted}


def _decisions(store: Store) -> set[str]:
    found = [*store.folder.keys("decisions"), *map(keys.original_of, store.folder.keys(f"{keys.SPARES}/decisions"))]
    return set(filter(keys.is_decision, found))


def _unlike_their_spares(store: Store, checksums: Mapping[str, Checksum | None], flaws: Flaws) -> Flaws:
    """The files that differ from their spares, among those that have no checksum and read well enough."""
    sound, local = {key for key, checksum in checksums.items() if not checksum} - flaws.keys(), store.folder.local
    pairs = [(key, spare) for key in sound if (spare := keys.spare_of(key)) in sound]
    return {key: ALTERED for key, spare in pairs if not filecmp.cmp(local(key), local(spare), shallow=False)}


def _manifest_flaws(store: Store, manifest: Manifest) -> Flaws:
    spare = store.manifest_file.read_spare()
    if spare is None:
        return {SPARE_MANIFEST: "is missing or damaged"} if manifest.revision else {}
    is_older = spare.id == manifest.id and spare.revision > store.manifest().revision
    return {MANIFEST: "is an older one than its spare"} if is_older else {}
