"""Temporary folders that clear themselves away, even after their process was killed."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

_SECONDS_TO_MAKE_A_FOLDER = 600
_PREFIX = "ftc-assets-"
_OURS = _PREFIX + "[0-9a-f]" * 32
"""The parent may hold a user's own folders too."""


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    folder = parent / f"{_PREFIX}{uuid4().hex}"
    with _claim(folder):
        folder.mkdir()
        yield folder


def clear_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_OURS}/"):
        clear_if_abandoned(folder)
    # A lock comes just before its folder, and goes just after.
    for lock in parent.glob(f"{_OURS}.lock"):
        with suppress(FileNotFoundError):
            if time.time() - lock.stat().st_mtime > _SECONDS_TO_MAKE_A_FOLDER:
                clear_if_abandoned(lock.with_suffix(""))


def clear_if_abandoned(folder: Path) -> bool:
    """Whether it is gone. It is not, while the process that made it is using it."""
    with suppress(Timeout), _claim(folder):
        return True
    return False


@contextmanager
def _claim(folder: Path) -> Iterator[None]:
    lock = folder.with_suffix(".lock")
    with FileLock(lock, timeout=0, thread_local=False):
        try:
            yield
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    lock.unlink(missing_ok=True)
