"""Versions for code, taken from its source so that nobody has to remember to raise one."""

import ast
import hashlib
import inspect
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r"from ftc_assets\.?([\w.]*) import (\([^)]*|.*)")
_NEUTRAL = ("fetching", "storage", "servers", "exports", "settings", "catalogue", "subject")
"""These move data about and never change it, or list what steps declare for themselves."""
_DECLARATION = re.compile(r"\b(Table|Column|PageSection)\(|\A(TABLES|SHARED_TABLES|SECTIONS) =|\A(from|import) ")
_NOT_READ_BY_STEPS = {"sample", "templates", "__pycache__"}


def code_version(function: Callable[..., object]) -> str:
    """Changes with the function's module, with those of ours that it imports, and with the data files beside them.

    Of another package, all the modules in the function's folder count. Declarations of tables and settings do not.
    """
    while isinstance(function, partial):
        function = function.func
    return _version(Path(inspect.getfile(function)))


@cache
def _version(start: Path) -> str:
    is_outside = not start.is_relative_to(_PACKAGE) and start.with_name("__init__.py").is_file()
    waiting = list(start.parent.rglob("*.py")) if is_outside else [start]
    modules = set(waiting)
    while waiting:
        found = _imports(waiting.pop()) - modules
        modules |= found
        waiting += found
    data = (file for folder in {module.parent for module in modules} - {_PACKAGE} for file in _data_files(folder))
    return hashlib.sha256(b"".join(sorted(map(_digest, {*modules, *data})))).hexdigest()[:24]


@cache
def _imports(module: Path) -> set[Path]:
    names = {
        f"{origin}.{name}".strip(".")
        for origin, imported in _IMPORT.findall(module.read_text("utf-8"))
        if not origin.startswith(_NEUTRAL)
        for name in ("", "__init__", *re.findall(r"\w+", imported))
        if origin or name not in (*_NEUTRAL, "__init__")
    }
    ours = _modules_in(_PACKAGE)
    return {ours[name] for name in names & ours.keys()}


@cache
def _modules_in(package: Path) -> dict[str, Path]:
    """By name within the package."""
    return {".".join(file.parts[len(package.parts) :]).removesuffix(".py"): file for file in package.rglob("*.py")}


@cache
def _data_files(folder: Path) -> list[Path]:
    if not (folder / "__init__.py").is_file():
        return []
    files = (path for path in folder.rglob("*") if path.suffix != ".py" and path.is_file())
    return [file for file in files if _NOT_READ_BY_STEPS.isdisjoint(file.relative_to(folder).parts)]


@cache
def _digest(file: Path) -> bytes:
    content = file.read_bytes()
    declares_tables = file.name == "tables.py" or file.parent == _PACKAGE / "schema"
    if declares_tables and file.suffix == ".py" and file.parent != _PACKAGE / "reading":
        content = _without_declarations(content.decode()).encode()
    return hashlib.sha256(content).digest()


def _without_declarations(source: str) -> str:
    lines = source.split("\n")
    statements = {node: "\n".join(lines[node.lineno - 1 : node.end_lineno]) for node in ast.parse(source).body}
    logic = (ast.FunctionDef, ast.ClassDef)
    return "\n".join(t for node, t in statements.items() if isinstance(node, logic) or not _DECLARATION.search(t))
