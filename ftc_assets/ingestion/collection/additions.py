"""Puts the files that a user brings into a collection."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ftc_assets import clock
from ftc_assets.errors import FtcError
from ftc_assets.ingestion.collection.declaration import Collection
from ftc_assets.ingestion.collection.files import HeldFile
from ftc_assets.ingestion.collection.holdings import Additions, Holdings, change_additions
from ftc_assets.ingestion.collection.parsing import reduce_files
from ftc_assets.ingestion.collection.publishers import plain
from ftc_assets.ingestion.new_snapshots import keep_copy
from ftc_assets.reading.files import InputFile
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store


def add_files(
    settings: Settings, collection: Collection, paths: Sequence[Path], publisher_name: str, is_new: bool = False
) -> list[str]:
    """Add the files to the publisher's others, bringing back any that were removed. Returns what to tell the user."""
    name = " ".join(publisher_name.split()) or collection.default_publisher
    if not plain(name):
        raise FtcError("Say who published the files, with --publisher NAME.")
    for path in paths:
        collection.require_within_limit(path.name, path.stat().st_size)
    store, now = Store.open(settings), clock.now()
    holdings = Holdings.load(collection, store, store.prepare(), collection.publishers(settings))
    known = holdings.names.find(name)
    close = [] if known or is_new else holdings.names.close_to(name)
    in_use = {file.publisher for file in holdings.files.values()}
    # A slip can split only a publisher that is in use. Among the hundreds of others, many a new name has a neighbour.
    if any(not one.is_on_request or one.id in in_use for one in close):
        question = holdings.names.did_you_mean(name)
        raise FtcError(
            f"There is no publisher called {name!r}. {question} If it is another body, add --new-publisher. "
            "Nothing was stored."
        )
    publisher = known.id if known else name
    earlier = {(f.name, f.sha256): f for f in holdings.files.values() if f.publisher == publisher and not f.url}
    with store.scratch() as scratch:
        originals = [InputFile.at(path.absolute()) for path in paths]
        storable = reduce_files(collection.reduce, originals, scratch) if collection.reduce else paths
        copies = [keep_copy(store, collection.name, path, now) for path in storable]
    files = [
        earlier.get((path.name, copy.sha256))
        or HeldFile(
            publisher=publisher,
            name=path.name,
            key=copy.key,
            sha256=copy.sha256,
            size=copy.size,
            fetched=now,
            published=now,
        )
        for path, copy in zip(paths, copies, strict=True)
    ]

    def add(additions: Additions) -> None:
        for file in files:
            additions.files.setdefault(file.id, file)
            additions.removed.pop(file.id, None)

    change_additions(collection, store, add)
    who = f"The publisher is {known.id}." if known else f"{name!r} is a new publisher."
    if name == collection.default_publisher:
        who = f"With no --publisher, the files are listed under {name!r}."
    merges = [f'If it is {one.name}, run `ftc merge {collection.name} "{name}" {one.id}`.' for one in close[:3]]
    return [who, *merges, *_remarks(collection, holdings, files)]


def _remarks(collection: Collection, before: Holdings, files: list[HeldFile]) -> Iterator[str]:
    others = {
        file.sha256: file
        for file in before.files.values()
        if file.publisher != files[0].publisher and file.id not in before.removals
    }
    for file in files:
        if file.id in before.removals:
            yield f"{file.name} had been removed, and is now back."
        if twin := others.get(file.sha256):
            yield (
                f"{file.name} has the same bytes as {twin.name} ({twin.id}), which {twin.publisher} has already, so "
                f"its {collection.record_noun}s count once. If either is under the wrong publisher, use "
                f"`ftc remove {collection.name} ID`; this one is {file.id}. If the two publishers are one, use "
                f"`ftc merge {collection.name} NAME INTO`."
            )
