"""A version of all the code that is installed."""

import os
from collections.abc import Iterator
from pathlib import Path

from ftc_assets import catalogue
from ftc_assets.storage.manifest import fingerprint

_PACKAGE = Path(__file__).parent.parent


def installed_code() -> str:
    """Changes with any file of this package or of an installed subject."""
    return fingerprint(catalogue.SUBJECTS, sorted(_code_files()))


def _code_files() -> Iterator[tuple[str, int, int]]:
    """Each one's path, size and time."""
    for root in (_PACKAGE, *(subject.path("") for subject in catalogue.SUBJECTS if subject.is_installed)):
        for folder, inner, names in os.walk(root):
            inner[:] = [name for name in inner if name != "__pycache__"]
            for name in names:
                stat = os.lstat(path := f"{folder}{os.sep}{name}")
                yield path, stat.st_size, stat.st_mtime_ns
