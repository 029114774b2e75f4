"""Versions for our own code, taken from its source so that nobody has to remember to raise one."""

import hashlib
import inspect
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r"from ftc_assets\.?([\w.]*) import (\([^)]*|.*)")
_CARRIERS = ("fetching", "storage", "servers", "exports")
"""These move data about and never change it."""


def code_version(function: Callable[..., object]) -> str:
    """Changes with the function's module, with those of ours that it imports, and with the data files beside them."""
    while isinstance(function, partial):
        function = function.func
    return _version(Path(inspect.getfile(function)))


@cache
def _version(start: Path) -> str:
    modules, waiting = {start}, [start]
    while waiting:
        found = _imports(waiting.pop()) - modules
        modules |= found
        waiting += found
    data = (file for folder in {module.parent for module in modules} - {_PACKAGE} for file in _data_files(folder))
    return hashlib.sha256(b"".join(map(_digest, sorted({*modules, *data})))).hexdigest()[:24]


@cache
def _imports(module: Path) -> set[Path]:
    places = [
        _PACKAGE.joinpath(*origin.split("."), name)
        for origin, names in _IMPORT.findall(module.read_text("utf-8"))
        if not origin.startswith(_CARRIERS)
        for name in ("", "__init__", *re.findall(r"\w+", names))
    ]
    return {file for place in places if (file := place.with_suffix(".py")).is_file()} - {_PACKAGE / "__init__.py"}


@cache
def _data_files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.suffix not in (".py", ".pyc") and path.is_file()]


@cache
def _digest(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()
