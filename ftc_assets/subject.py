"""A subject: one folder that gives sources, tables, steps, a sample, and what people see of them."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ftc_assets.errors import FtcError

ENTRY_POINT_GROUP = "ftc_assets.subjects"


@dataclass(frozen=True)
class Subject:
    """A package with any of these parts. Each is imported only when it is needed, so that commands start quickly.

    - `tables.py`: `TABLES`, and `SECTIONS` of a body's page
    - `steps.py`: `SOURCES`, `STEPS`, and `steps_for(sources, tables)` for steps that follow from every subject's
    - `commands.py`: `COMMANDS`, each a function for Typer
    - `routes.py`: a FastAPI `router`, and `MENU`, each entry a path and a label
    - `templates/`, and `sample/` with a `SOURCE.toml` of replies for each source
    """

    package: str

    def gives(self, module: str, name: str, default: Any = ()) -> Any:
        """What one of its modules declares under that name."""
        if not self.path(f"{module}.py").is_file():
            return default
        try:
            given = getattr(import_module(f"{self.package}.{module}"), name, default)
            return tuple(given) if default == () else given
        except Exception as error:
            if not self.is_installed:
                raise
            raise self._unusable(f"{module}.py raises {type(error).__name__}: {str(error).rstrip('.')}") from error

    @property
    def is_installed(self) -> bool:
        """Whether it comes from another package than ours."""
        return not self.package.startswith(f"{__package__}.")

    def path(self, name: str) -> Path:
        if not self.is_installed:
            return Path(__file__).parent.joinpath(*self.package.split(".")[1:], name)
        try:
            spec = find_spec(self.package)
        except ImportError:
            spec = None
        if not (spec and spec.submodule_search_locations):
            raise self._unusable("there is no package of that name")
        return Path(next(iter(spec.submodule_search_locations)), name)

    def _unusable(self, cause: str) -> FtcError:
        return FtcError(f"The installed subject {self.package} cannot be used: {cause}. Mend it, or uninstall it.")


@cache
def installed_subjects() -> tuple[Subject, ...]:
    from importlib.metadata import entry_points

    return tuple(map(Subject, sorted({point.value for point in entry_points(group=ENTRY_POINT_GROUP)})))
