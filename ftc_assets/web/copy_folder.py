"""Where the site's indexed copies lie, and how one is found again after a restart."""

import getpass
import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from ftc_assets.storage.keys import sha256_of
from ftc_assets.storage.scratch import clear_abandoned, scratch_folder
from ftc_assets.storage.store import Store

KEPT_FOLDER = "site-copies"
_OURS = re.compile(r"(?P<name>\w+-[0-9a-f]{24})-(?P<seal>[0-9a-f]{64}|unfinished)\.duckdb(\.wal)?")
"""A table, its version, and the file's SHA-256."""


@contextmanager
def copy_folder(store: Store, keep: bool) -> Iterator[Path]:
    """The store's own folder for copies. A temporary one serves if that cannot be written, or another server has it."""
    with ExitStack() as exits:
        folder = None
        if keep:
            with suppress(OSError):
                (kept := store.folder.workspace / KEPT_FOLDER).mkdir(mode=0o700, exist_ok=True)
                exits.enter_context(FileLock(kept / "in-use.lock", timeout=0, thread_local=False))
                folder = kept
        yield folder or exits.enter_context(scratch_folder(_temporary_parent()))


def unfinished_copy(folder: Path, name: str) -> Path:
    return folder / f"{name}-unfinished.duckdb"


def seal(folder: Path, name: str) -> Path:
    """Name a finished copy for its content."""
    file = unfinished_copy(folder, name)
    return file.replace(folder / f"{name}-{sha256_of(file)}.duckdb")


def sound_copy(folder: Path, name: str) -> Path | None:
    """The copy of this name, if it is just as it was made. Any that is damaged or unfinished is deleted."""
    for file, parts in _our_files(folder):
        if parts["name"] == name:
            if parts["seal"] == sha256_of(file):
                return file
            file.unlink()
    return None


def clear_all_but(folder: Path, names: Collection[str]) -> None:
    for file, parts in _our_files(folder):
        if parts["name"] not in names or parts["seal"] == "unfinished":
            # Windows cannot delete one that a request still has open.
            with suppress(OSError):
                file.unlink()


def _our_files(folder: Path) -> list[tuple[Path, re.Match[str]]]:
    return [(file, parts) for file in folder.iterdir() if (parts := _OURS.fullmatch(file.name))]


def _temporary_parent() -> Path:
    """Also clears away what servers that were killed left behind."""
    parent = Path(tempfile.gettempdir(), f"ftc-assets-site-{getpass.getuser()}")
    parent.mkdir(mode=0o700, exist_ok=True)
    clear_abandoned(parent)
    return parent
