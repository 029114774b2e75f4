"""What a collection's step remembers between runs: JSON documents, each holding what changed since the one before."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, PrivateAttr
from pydantic_core import from_json, to_json

from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Dataset
from ftc_assets.storage.store import Store

Changes = dict[str, Any]
"""By field: its new value or, for a dictionary, the entries that changed, with None for each that went."""


class Record(BaseModel):
    """A dictionary's entries are compared whole, so put a new value in place of one rather than changing it."""

    _saved: dict[str, Any] = PrivateAttr(default_factory=dict)

    @classmethod
    def load(cls, store: Store, dataset: Dataset) -> Self:
        fields: Changes = {}
        for key in _segments(dataset):
            _apply(from_json(store.local(key).read_bytes()), fields)
        for name, value in fields.items():
            if isinstance(value, dict):
                fields[name] = {key: entry for key, entry in value.items() if entry is not None}
        record = cls.model_validate(fields)
        record._mark_saved()
        return record

    def take_changes(self) -> Changes:
        """Those made since it was loaded, or since the last call."""
        changes: Changes = {}
        for name, value in self:
            if isinstance(value, dict):
                saved = self._saved.get(name, {})
                new = {key: one for key, one in value.items() if saved.get(key) is not one and saved.get(key) != one}
                if entries := dict.fromkeys(saved.keys() - value.keys()) | new:
                    changes[name] = {key: _without_defaults(entry) for key, entry in entries.items()}
            elif value != self._saved.get(name):
                changes[name] = value
        self._mark_saved()
        return changes

    @classmethod
    def change(cls, store: Store, dataset: str, change: Callable[[Self], object], added_for: str | None = None) -> None:
        """Make a user's change to the stored record."""

        def changed(previous: Dataset) -> Draft:
            change(record := cls.load(store, previous))
            files = appended(store, previous, record.take_changes(), scratch)
            return Draft("changed by hand", files=files, added_for=added_for)

        with store.scratch() as scratch:
            store.update(dataset, changed)

    def _mark_saved(self) -> None:
        self._saved = {name: dict(value) if isinstance(value, dict) else value for name, value in self}


def appended(store: Store, dataset: Dataset, changes: Changes, scratch: Path) -> dict[str, Path | str]:
    """A draft's `files`: the dataset's record, followed by the changes.

    A segment is merged with those after it once they are half its size. So a record has few segments, and an entry is
    rewritten a few times in all.
    """
    segments = _segments(dataset)
    files: list[Path | str] = []
    if changes:
        content = to_json(changes)
        while segments and (last := store.local(segments[-1])).stat().st_size <= 2 * len(content):
            content = to_json(_apply(from_json(content), from_json(last.read_bytes())))
            segments.pop()
        (target := scratch / "record.json").write_bytes(content)
        files.append(target)
    return {_segment_name(number): file for number, file in enumerate([*segments, *files])}


def _segments(dataset: Dataset) -> list[str]:
    """Their keys, oldest first."""
    return [dataset.files[name] for name in sorted(dataset.files, key=lambda name: (len(name), name))]


def _segment_name(number: int) -> str:
    return f"record-{number}.json" if number else "record.json"


def _apply(changes: Changes, fields: Changes) -> Changes:
    for name, value in changes.items():
        if isinstance(value, dict):
            fields.setdefault(name, {}).update(value)
        else:
            fields[name] = value
    return fields


def _without_defaults(entry: object) -> object:
    return entry.model_dump(mode="json", exclude_defaults=True) if isinstance(entry, BaseModel) else entry
