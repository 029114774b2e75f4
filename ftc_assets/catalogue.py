"""Every subject, and all that they declare. Each of the constants is worked out when it is first imported."""

import sys
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from ftc_assets.errors import FtcError
from ftc_assets.subject import Subject, installed_subjects

if TYPE_CHECKING:
    from ftc_assets.pipeline.about import About
    from ftc_assets.pipeline.step import Step
    from ftc_assets.schema.section import PageSection
    from ftc_assets.schema.table import Table

OWN_SUBJECTS = (
    Subject("ftc_assets.sources.registers"),
    Subject("ftc_assets.linkage"),
    Subject("ftc_assets.sources.postcodes"),
    Subject("ftc_assets.sources.spending"),
    Subject("ftc_assets.sources.foerderdatenbank"),
    Subject("ftc_assets.sources.warnings"),
    Subject("ftc_assets.sources.finances"),
    Subject("ftc_assets.sources.classifications"),
    Subject("ftc_assets.sources.pay_gap"),
    Subject("ftc_assets.sources.contracts"),
    Subject("ftc_assets.sources.ownership"),
    Subject("ftc_assets.sources.grants"),
    Subject("ftc_assets.matching.aliases"),
    Subject("ftc_assets.matching.parties"),
)

SUBJECTS: tuple[Subject, ...]
"""Ours, then those of installed packages."""
TABLES: dict[str, "Table"]
PUBLIC_TABLES: dict[str, "Table"]
INSTALLED_TABLES: set[str]
"""The names of those that installed packages declare."""
SECTIONS: tuple["PageSection", ...]
SOURCES: dict[str, "About"]
GROUPS: tuple[str, ...]
STEPS: tuple["Step", ...]
"""Each after the steps that it waits for."""

_catalogue = sys.modules[__name__]


def find_source(name: str) -> "About":
    sources: dict[str, About] = _catalogue.SOURCES
    if name.lower() not in sources:
        if name.lower() in _groups():
            raise FtcError(f"{name} is a group of sources. Give one of them: {', '.join(expand([name]))}.")
        close = get_close_matches(name.lower(), [*sources, *_groups()], n=1)
        hint = f"Did you mean {close[0]}?" if close else f"The sources are: {', '.join(sources)}."
        raise FtcError(f"There is no source called '{name}'. {hint}")
    return sources[name.lower()]


def expand(names: Iterable[str]) -> list[str]:
    """The sources that these source and group names stand for."""
    wanted = {name.lower() if name.lower() in _groups() else find_source(name).name for name in names}
    return [one.name for one in _catalogue.SOURCES.values() if wanted & {one.name, one.group, *one.other_groups}]


def declared(module: str, name: str) -> list[Any]:
    """All that the subjects list under that name in that module of theirs."""
    return [each for subject in _catalogue.SUBJECTS for each in subject.gives(module, name)]


def _groups() -> set[str]:
    return {group for source in _catalogue.SOURCES.values() for group in (source.group, *source.other_groups)}


def _by_name(kind: str, declarations: Iterable[Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for each in declarations:
        if named.setdefault(each.name, each) is not each:
            raise FtcError(f"Two {kind}s are called {each.name}. If an installed subject declares one, rename that.")
    return named


def _tables() -> dict[str, "Table"]:
    from ftc_assets.schema import SHARED_TABLES

    return _by_name("table", [*SHARED_TABLES, *declared("tables", "TABLES")])


def _steps() -> tuple["Step", ...]:
    from ftc_assets.ingestion.collection.declaration import Collection
    from ftc_assets.ingestion.collection.steps import collection_steps
    from ftc_assets.ingestion.source import Source
    from ftc_assets.ingestion.source_steps import source_steps
    from ftc_assets.pipeline.order import in_order

    sources, tables = tuple(_catalogue.SOURCES.values()), tuple(_catalogue.TABLES.values())
    makers = [subject.gives("steps", "steps_for", None) for subject in _catalogue.SUBJECTS]
    made = [step for make in filter(None, makers) for step in make(sources, tables)]
    usual = {step.name: step for source in sources if isinstance(source, Source) for step in source_steps(source)}
    usual |= {step.name: step for one in sources if isinstance(one, Collection) for step in collection_steps(one)}
    steps = in_order((usual | _by_name("step", [*declared("steps", "STEPS"), *made])).values())
    for step in steps:
        if step.name in _catalogue.TABLES:
            raise FtcError(f"A step and a table are both called {step.name}. Rename the step, as in {step.name}/built.")
        if unlisted := [table.name for table in step.writes if not table.internal and table not in tables]:
            raise FtcError(f"{step.name} writes {unlisted[0]}, which is not in the TABLES of any subject's tables.py.")
    return steps


_RECIPES: dict[str, Callable[[], object]] = {
    "SUBJECTS": lambda: (*OWN_SUBJECTS, *installed_subjects()),
    "TABLES": _tables,
    "PUBLIC_TABLES": lambda: {name: table for name, table in _catalogue.TABLES.items() if not table.internal},
    "INSTALLED_TABLES": lambda: {t.name for one in installed_subjects() for t in one.gives("tables", "TABLES")},
    "SECTIONS": lambda: tuple(_by_name("section", declared("tables", "SECTIONS")).values()),
    "SOURCES": lambda: _by_name("source", declared("steps", "SOURCES")),
    "GROUPS": lambda: tuple(dict.fromkeys(source.group for source in _catalogue.SOURCES.values())),
    "STEPS": _steps,
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _RECIPES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, _RECIPES[name]())
