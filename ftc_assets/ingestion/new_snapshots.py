"""Records a source's next snapshot, and tells whether one still awaits its load. This imports no parser."""

import re
import shutil
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from ftc_assets import clock
from ftc_assets.errors import UnreadableFileError
from ftc_assets.fetching.snapshot import Origin, Snapshot, SnapshotFile
from ftc_assets.ingestion.stored_snapshots import snapshots_in
from ftc_assets.reading.files import InputFile
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Dataset, Failure, Manifest
from ftc_assets.storage.store import Store, sha256_of


def can_add_unread(paths: Sequence[Path], patterns: Collection[str], manifest: Manifest) -> bool:
    """Whether the files have the publisher's own names and are no broken zips, and no dates need setting right."""
    try:
        return all(
            any(re.search(pattern, path.name, re.I) for pattern in patterns) and InputFile.at(path).unpacked()
            for path in paths
        ) and not any(clock.is_ahead(dataset.published_at) for dataset in manifest.datasets.values())
    except UnreadableFileError:
        return False


def add_copies(store: Store, source: str, parts: Mapping[Path, str | None]) -> None:
    """Make the files the source's newest snapshot, with any that await a run. Each may come with its part's name."""
    store.prepare()
    added_at = clock.now()
    files = [keep_copy(store, source, path, added_at).model_copy(update={"part": part}) for path, part in parts.items()]

    def extend(previous: Dataset) -> Draft:
        snapshots, manifest = snapshots_in(previous), store.manifest()
        waiting = snapshots.pop().files if snapshots and awaits_run(source, snapshots[-1], manifest) else []
        newest = new_snapshot([*waiting, *files], "added", source, manifest)
        return draft_of("added by hand", [*snapshots, newest], source)

    store.update(f"{source}/download", extend)


def keep_copy(store: Store, source: str, path: Path, at: datetime) -> SnapshotFile:
    """Copy a user's file into the store for good."""
    with store.scratch() as scratch:
        copy = Path(shutil.copyfile(path, scratch / path.name))
        sha256, size = sha256_of(copy), copy.stat().st_size
        return SnapshotFile(name=path.name, key=store.keep(source, copy), sha256=sha256, size=size, fetched_at=at)


def awaits_run(source: str, snapshot: Snapshot, manifest: Manifest) -> bool:
    load, refusal = manifest.dataset(f"{source}/parsed").load, refusal_of(source, manifest)
    loaded = load is not None and load.fetched_at >= snapshot.taken_at
    refused = refusal is not None and refusal.at >= snapshot.taken_at and not clock.is_ahead(refusal.at)
    return snapshot.origin == "added" and not (loaded or refused or was_rolled_back(source, snapshot, manifest))


def was_rolled_back(source: str, snapshot: Snapshot, manifest: Manifest) -> bool:
    if not (loaded := manifest.dataset(f"{source}/parsed")).state.get("rolled_back"):
        return False
    from ftc_assets.ingestion.load_state import LoadState

    return LoadState.of(loaded).undid(snapshot.confirmed_at)


def refusal_of(source: str, manifest: Manifest) -> Failure | None:
    """The last load's failure, if its files were to blame."""
    failure = manifest.failures.get(f"{source}/parsed")
    return failure if failure and not failure.passing else None


def new_snapshot(files: list[SnapshotFile], origin: Origin, source: str, manifest: Manifest) -> Snapshot:
    # History needs each snapshot to be later than the last, even if the clock has been put back.
    earlier = [snapshot.confirmed_at for snapshot in snapshots_in(manifest.dataset(f"{source}/download"))]
    earlier += [load.fetched_at] if (load := manifest.dataset(f"{source}/parsed").load) else []
    at = max([clock.now(), *(moment + timedelta(microseconds=1) for moment in earlier)])
    return Snapshot(files=files, origin=origin, taken_at=at, confirmed_at=at)


def draft_of(summary: str, snapshots: list[Snapshot], added_for: str | None = None) -> Draft:
    return Draft(
        summary,
        files={file.key: file.key for snapshot in snapshots for file in snapshot.files},
        state={"snapshots": [snapshot.model_dump(mode="json") for snapshot in snapshots]},
        added_for=added_for,
        readers_linger=False,
    )
