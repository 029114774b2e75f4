"""Reads and replaces `manifest.json`, and keeps its spare in step."""

from collections.abc import Callable
from contextlib import suppress
from typing import ClassVar
from uuid import uuid4

from pydantic import BaseModel
from pydantic_core import from_json

from ftc_assets.errors import SEE_DOCTOR, DamageError, StoreError
from ftc_assets.storage.folder import Folder
from ftc_assets.storage.keys import is_staged, spare_of
from ftc_assets.storage.manifest import FORMAT_VERSION, Manifest

MANIFEST = "manifest.json"
SPARE_MANIFEST = spare_of(MANIFEST)


class _Heading(BaseModel):
    """As much of a manifest as tells which of two is the later."""

    id: str
    revision: int


class ManifestFile:
    _last_read: ClassVar[tuple[bytes | None, Manifest | None]] = None, None
    """A run reads the file several times for each step, and mostly finds it unchanged."""

    def __init__(self, folder: Folder, url: str, sample: bool) -> None:
        self._folder, self._url, self._sample = folder, url, sample

    def read(self) -> Manifest:
        """The manifest, which is a new store's if nothing was ever written."""
        return self._copy_of(self._folder.read(MANIFEST))

    def read_spare(self) -> Manifest | None:
        """The spare, or None if it is missing or damaged."""
        with suppress(DamageError):
            return self._parse(content) if (content := self._folder.read(SPARE_MANIFEST)) else None
        return None

    def change(self, edit: Callable[[Manifest], None]) -> Manifest:
        """Edit the manifest, losing no other writer's change. `edit` may be called again."""
        edited: list[tuple[Manifest, bytes]] = []

        def changed(content: bytes | None) -> bytes:
            edit(manifest := self._copy_of(content))
            manifest.revision += 1
            edited.append((manifest, _dumped(manifest)))
            return edited[-1][1]

        self._folder.swap(MANIFEST, changed)
        self.write_spare(*edited[-1])
        return edited[-1][0]

    def write_spare(self, manifest: Manifest, dumped: bytes | None = None) -> None:
        def newer(content: bytes | None) -> bytes:
            with suppress(ValueError):
                spare = _Heading.model_validate_json(content or b"")
                if content and spare.id == manifest.id and spare.revision > manifest.revision:
                    return content
            return dumped or _dumped(manifest)

        self._folder.swap(SPARE_MANIFEST, newer)

    def restore(self, spare: Manifest) -> None:
        self._folder.swap(MANIFEST, lambda _: _dumped(spare))

    def _copy_of(self, content: bytes | None) -> Manifest:
        known, manifest = ManifestFile._last_read
        if manifest is None or content is None or content != known:
            ManifestFile._last_read = content, (manifest := self._parse(content))
        return manifest.model_copy(update={"datasets": dict(manifest.datasets), "failures": dict(manifest.failures)})

    def _parse(self, content: bytes | None) -> Manifest:
        if content is None:
            has_data = self._folder.read(SPARE_MANIFEST) or any(map(is_staged, self._folder.keys("datasets")))
            # Another run may have made the store since the manifest was looked for.
            if has_data and self._folder.read(MANIFEST) is None:
                raise DamageError(f"The store at {self._url} has data but no {MANIFEST}. {SEE_DOCTOR}")
            return Manifest(id=uuid4().hex, sample=self._sample)
        try:
            fields = from_json(content)
            if fields["format"] > FORMAT_VERSION:
                raise StoreError(
                    f"The store at {self._url} has format {fields['format']}, but this version of ftc-assets reads "
                    f"formats up to {FORMAT_VERSION}. Upgrade ftc-assets."
                )
            return Manifest.model_validate(fields)
        except (ValueError, KeyError, TypeError) as error:
            raise DamageError(f"{self._url}/{MANIFEST} is damaged, or is another program's. {SEE_DOCTOR}") from error


def _dumped(manifest: Manifest) -> bytes:
    return manifest.model_dump_json(exclude_none=True).encode()
