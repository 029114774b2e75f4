"""Which stored files a load is built from: the newest snapshot's, and for a part that it lacks, the last good ones."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import groupby

from pydantic import BaseModel

from ftc_assets.errors import UnreadableFileError
from ftc_assets.fetching.snapshot import Snapshot, SnapshotFile
from ftc_assets.ingestion.parts import sort_into_parts
from ftc_assets.ingestion.source import Source
from ftc_assets.reading.files import InputFile
from ftc_assets.storage.store import Store

Content = dict[str, list[tuple[str, str | None]]]
"""For each part, the SHA-256 of each of its files, and its member if that is a zip."""


class Chosen(BaseModel, frozen=True):
    file: SnapshotFile
    name: str
    member: str | None = None


class Selection(BaseModel, frozen=True):
    parts: dict[str, list[Chosen]] = {}
    unused: list[str] = []

    @property
    def files(self) -> list[SnapshotFile]:
        return list({chosen.file.key: chosen.file for part in self.parts.values() for chosen in part}.values())

    @property
    def content(self) -> Content:
        return {name: [(chosen.file.sha256, chosen.member) for chosen in part] for name, part in self.parts.items()}

    @property
    def members(self) -> int:
        return sum(map(len, self.parts.values()))

    def among(self, keys: Collection[str]) -> "Selection":
        """Without the parts that have a file that is not one of these, as when it was lost."""
        whole = {name: part for name, part in self.parts.items() if all(chosen.file.key in keys for chosen in part)}
        return Selection(parts=whole, unused=self.unused)

    def is_among(self, keys: Collection[str]) -> bool:
        return self.among(keys) == self

    def inputs(self, store: Store) -> dict[str, list[InputFile]]:
        return {name: list(self.inputs_of(name, store)) for name in self.parts}

    def inputs_of(self, part: str, store: Store) -> Iterator[InputFile]:
        return (InputFile(store.local(c.file.key), c.name, c.member, c.file.name) for c in self.parts.get(part, []))


def select(source: Source, snapshot: Snapshot, store: Store, last_good: Selection) -> Selection:
    return layers(source, snapshot, store, last_good)[-1]


def layers(source: Source, snapshot: Snapshot, store: Store, last_good: Selection) -> list[Selection]:
    """The files as they stood after each `ftc add` since the last run. A later one's parts replace an earlier one's."""
    by_command = groupby(snapshot.files, lambda file: file.fetched_at if snapshot.origin == "added" else None)
    *earlier, newest = [list(files) for _, files in by_command] or [[]]
    found = [last_good]
    for files in earlier:
        with suppress(UnreadableFileError):
            found.append(_overlay(source, files, store, found[-1]))
    return [*found[1:], _overlay(source, newest, store, found[-1])]


def _overlay(source: Source, files: list[SnapshotFile], store: Store, below: Selection) -> Selection:
    stored = {(store.local(file.key), file.name): file for file in files}
    found, strays = sort_into_parts(
        source.parts, [(InputFile(path, name), file.part) for (path, name), file in stored.items()]
    )
    chosen = {
        part: [Chosen(file=stored[m.path, m.outer_name], name=m.name, member=m.member) for m in members]
        for part, members in found.items()
    }
    for name in (part.name for part in source.parts if part.accumulates and part.name in chosen):
        pieces = [*below.parts.get(name, []), *chosen[name]]
        chosen[name] = list({(one.file.url or one.file.sha256, one.member): one for one in pieces}.values())
    rivals = {part.name for part in source.parts if part.replaces and part.replaces in chosen}
    rivals |= {part.replaces for part in source.parts if part.name in chosen}
    carried = {part: files for part, files in below.parts.items() if part not in rivals}
    return Selection(parts={**carried, **chosen}, unused=[stray.name for stray in strays])
