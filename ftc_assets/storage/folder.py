"""The few file operations that the store needs, and how a local disk provides them."""

import os
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from filelock import FileLock


class Folder(Protocol):
    """Files by key. A key is a relative path with forward slashes."""

    workspace: Path
    """A local folder for this store's scratch files, logs and run history."""

    def read(self, key: str) -> bytes | None:
        """The content now, or None if there is no such file."""

    def swap(self, key: str, change: Callable[[bytes | None], bytes]) -> None:
        """Replace the content with `change(content)`, losing no other writer's change. It may be called again."""

    def put(self, file: Path, key: str) -> None:
        """Move in a file from the workspace that will never change. It appears whole, or not at all."""

    def local(self, key: str) -> Path:
        """A local path from which a file that was `put` can be read."""

    def keys(self, prefix: str) -> list[str]:
        """The keys at any depth in this folder, sorted."""

    def sizes(self, keys: Collection[str]) -> dict[str, int]:
        """The size of each of these files that exists."""

    def delete(self, keys: Iterable[str]) -> None: ...

    def forget_copy(self, key: str) -> None:
        """Make `local` fetch the file again, if what it gives is only a copy."""


class LocalFolder:
    def __init__(self, root: Path) -> None:
        self.root = self.workspace = root.expanduser().absolute()

    def read(self, key: str) -> bytes | None:
        try:
            return self.local(key).read_bytes()
        except FileNotFoundError:
            return None

    def swap(self, key: str, change: Callable[[bytes | None], bytes]) -> None:
        # The operating system frees the lock if its holder is killed.
        with FileLock(self.local(f"{key}.lock")):
            following = self.local(f"{key}.next")
            following.write_bytes(change(self.read(key)))
            self.put(following, key)

    def put(self, file: Path, key: str) -> None:
        target = self.local(key)
        target.parent.mkdir(parents=True, exist_ok=True)
        with file.open("rb+") as written:
            os.fsync(written.fileno())
        file.replace(target)
        _sync_folder(target.parent)

    def local(self, key: str) -> Path:
        return self.root / key

    def keys(self, prefix: str) -> list[str]:
        found = (Path(folder, name) for folder, _, names in os.walk(self.local(prefix)) for name in names)
        return sorted(path.relative_to(self.root).as_posix() for path in found)

    def delete(self, keys: Iterable[str]) -> None:
        for key in keys:
            self.local(key).unlink(missing_ok=True)

    def sizes(self, keys: Collection[str]) -> dict[str, int]:
        sizes = {}
        for key in keys:
            with suppress(FileNotFoundError):
                sizes[key] = self.local(key).stat().st_size
        return sizes

    def forget_copy(self, key: str) -> None:
        pass


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
