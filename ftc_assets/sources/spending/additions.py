"""Puts the files that a user brings into the store."""

from collections.abc import Sequence
from pathlib import Path

from ftc_assets import clock
from ftc_assets.errors import FtcError
from ftc_assets.ingestion.snapshots import keep_copy
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.publishers import find_publisher, known_publishers, plain
from ftc_assets.sources.spending.reader import require_within_limit
from ftc_assets.sources.spending.records import SOURCE_NAME, Additions, HeldFile
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Dataset
from ftc_assets.storage.store import Store


def add_files(settings: Settings, paths: Sequence[Path], publisher_name: str) -> str:
    """Add the files to the publisher's others, and return the publisher's id."""
    if not plain(publisher_name):
        raise FtcError("Say who published the files, with --publisher NAME.")
    for path in paths:
        require_within_limit(path.name, path.stat().st_size)
    store, now = Store.open(settings), clock.now()
    added = Additions.stored(store, store.prepare())
    known = find_publisher(known_publishers(settings), publisher_name)
    earlier = (file.publisher for file in added.files.values() if plain(file.publisher) == plain(publisher_name))
    publisher = known.id if known else next(earlier, publisher_name.strip())
    copies = [keep_copy(store, SOURCE_NAME, path, now) for path in paths]
    files = [
        HeldFile(
            publisher=publisher,
            fetched=now,
            published=now,
            **copy.model_dump(include={"name", "key", "sha256", "size"}),
        )
        for copy in copies
    ]
    with store.scratch() as scratch:

        def extended(previous: Dataset) -> Draft:
            additions = Additions.load(store, previous)
            for file in files:
                additions.files.setdefault(file.id, file)
            return Draft("added by hand", files=additions.saved_in(scratch), added_for=SOURCE_NAME)

        store.update(Additions.dataset, extended)
    return publisher
