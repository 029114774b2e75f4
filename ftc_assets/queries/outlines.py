"""What a quick command needs to know of each source, without importing every parser to find out.

`docs/generate.py` writes the outlines of our own subjects to `outlines.json`. Any other subject is imported.
"""

from functools import cache
from pathlib import Path
from typing import cast

from pydantic import BaseModel, TypeAdapter

from ftc_assets import catalogue
from ftc_assets.pipeline.about import About, Cadence
from ftc_assets.subject import Subject

FILE = Path(__file__).with_suffix(".json")


class SourceOutline(BaseModel, frozen=True):
    name: str
    identifier: str
    cadence: Cadence
    is_register: bool = False
    holdings: tuple[str, str] | None = None
    """For a collection, the datasets of its downloads and of its added files."""
    file_names: tuple[str, ...] = ()
    """Patterns for the names of files that can be added without being read."""


_BY_SUBJECT = TypeAdapter(dict[str, list[SourceOutline]])


def outlines() -> dict[str, SourceOutline]:
    """By name, in the catalogue's order."""
    if _are_imported():
        return {name: _outline(source) for name, source in catalogue.SOURCES.items()}
    return {outline.name: outline for subject in catalogue.SUBJECTS for outline in _outlines_in(subject)}


def source_named(name: str) -> About:
    """As `catalogue.find_source`, but it imports only the source's own subject."""
    for subject in () if _are_imported() else catalogue.SUBJECTS:
        if any(outline.name == name for outline in _outlines_in(subject)):
            return cast(About, next(source for source in subject.gives("steps", "SOURCES") if source.name == name))
    return catalogue.find_source(name)


def generated() -> str:
    """What `FILE` should hold."""
    declared = {subject.package: _declared_in(subject) for subject in catalogue.OWN_SUBJECTS}
    return f"{_BY_SUBJECT.dump_json(declared, indent=1, exclude_defaults=True).decode()}\n"


def _are_imported() -> bool:
    return "SOURCES" in vars(catalogue)


def _outlines_in(subject: Subject) -> list[SourceOutline]:
    return _written()[subject.package] if subject.package in _written() else _declared_in(subject)


@cache
def _written() -> dict[str, list[SourceOutline]]:
    return _BY_SUBJECT.validate_json(FILE.read_bytes())


def _declared_in(subject: Subject) -> list[SourceOutline]:
    return list(map(_outline, subject.gives("steps", "SOURCES")))


def _outline(source: About) -> SourceOutline:
    from ftc_assets.ingestion.collection.declaration import Collection
    from ftc_assets.ingestion.source import Source
    from ftc_assets.sources.registers.register import Register

    parts = source.parts if isinstance(source, Source) and not (source.reduce or source.dependent_parts) else ()
    return SourceOutline(
        name=source.name,
        identifier=source.identifier,
        cadence=source.cadence,
        is_register=isinstance(source, Register),
        holdings=(source.download_step, source.additions_dataset) if isinstance(source, Collection) else None,
        file_names=tuple(part.file_name for part in parts if part.file_name),
    )
