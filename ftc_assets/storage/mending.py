"""Puts back damaged files from others that hold the same bytes, and takes those that are lost out of the manifest."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from ftc_assets import clock
from ftc_assets.errors import DamageError, StoreError
from ftc_assets.storage import keys
from ftc_assets.storage.examination import Examination, copies_in
from ftc_assets.storage.flaws import any_flaw
from ftc_assets.storage.keys import sha256_of
from ftc_assets.storage.manifest import Dataset, TableFile
from ftc_assets.storage.manifest_file import MANIFEST
from ftc_assets.storage.store import Store


def mend_manifest(store: Store) -> str | None:
    """Make the manifest and its spare agree. Returns what was done."""
    spare = store.manifest_file.read_spare()
    try:
        manifest = store.manifest()
    except DamageError:
        manifest = None
    if manifest and spare is None and manifest.revision:
        store.manifest_file.write_spare(manifest)
        return f"Made a new spare of {MANIFEST}."
    if manifest and not (spare and spare.id == manifest.id and spare.revision > manifest.revision):
        return None
    if spare is None:
        raise StoreError(
            f"Could not restore {store.url}/{MANIFEST}, as it has no sound spare. Put it back from a backup. "
            "Failing that, move it and the folders datasets and spares elsewhere, then fetch and add the data again: "
            "decisions stay, and the files that you added are in the folder kept. "
            "If the file is another program's, choose another FTC_HOME."
        )
    set_aside(store, MANIFEST)
    store.manifest_file.restore(spare)
    return f"Restored {MANIFEST} from its spare."


def put_back(store: Store, found: Examination, offered: Iterable[Path] = ()) -> Iterator[tuple[str, Path]]:
    """Restore each damaged file of which the store or `offered` has a sound copy. Yields its key, and that copy."""
    originals, offered = copies_in(store.manifest()), list(offered)
    digests = {sha256_of(file): file for file in offered}
    for key in found.flaws.keys() & found.checksums.keys():
        checksum, original = found.checksums[key], keys.original_of(key)
        twins = [key, original, keys.spare_of(key), originals.get(key, key)]
        candidates = [store.folder.local(twin) for twin in dict.fromkeys(twins) if checksum or twin != key]
        if checksum:
            candidates += [file for digest, file in digests.items() if digest.startswith(checksum.digest)]
        else:
            candidates += [file for file in offered if file.as_posix().endswith(f"/{original}")]
        if sound := next((file for file in candidates if not any_flaw(original, file, checksum)), None):
            if not checksum:
                set_aside(store, key)
            store.copy_in(sound, key)
            yield key, sound


def set_aside(store: Store, key: str) -> str | None:
    """Copy what is left of a file, in case a person can make more of it. Returns the copy's key, if there is one."""
    store.folder.forget_copy(key)
    if not (file := store.folder.local(key)).exists():
        return None
    store.copy_in(file, aside := f"damaged/{clock.now():%Y%m%dT%H%M%S.%f}/{key}.damaged")
    return aside


def without(dataset: Dataset, lost: Collection[str]) -> Dataset:
    """The dataset, naming none of these files. A version that lacks a table's file cannot be gone back to."""

    def reachable(versions: list[Dataset]) -> list[Dataset]:
        spoilt = [at for at, version in enumerate(versions) if not version.table_keys.isdisjoint(lost)]
        return [without(version, lost) for version in versions[max(spoilt, default=-1) + 1 :]]

    def is_sound(file: TableFile) -> bool:
        return not any(key in lost for key in file.keys)

    state = dict(dataset.state)
    if "snapshots" in state:
        state["snapshots"] = [s for s in state["snapshots"] if not any(file["key"] in lost for file in s["files"])]
    return dataset.model_copy(
        update={
            "tables": {name: list(filter(is_sound, files)) for name, files in dataset.tables.items()},
            "basis": dataset.basis if dataset.basis and dataset.basis.keys.isdisjoint(lost) else None,
            "files": {name: key for name, key in dataset.files.items() if key not in lost},
            "state": state,
            "replaced": [[key for key in dropped if key not in lost] for dropped in dataset.replaced],
            "earlier": reachable(dataset.earlier),
            "undone": reachable(dataset.undone),
        }
    )
