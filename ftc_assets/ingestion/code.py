"""Versions for our own code, taken from its source so that nobody has to remember to raise one."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def code_version(function: Callable[..., object]) -> str:
    """Changes with any file in the function's folder, or with the readers and cleaners that all code shares."""
    while isinstance(function, partial):
        function = function.func
    return _digest(Path(inspect.getfile(function)).parent) + _digest(_PACKAGE / "reading")


@cache
def _digest(folder: Path) -> str:
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
