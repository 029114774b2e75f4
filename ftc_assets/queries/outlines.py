"""What a quick command needs to know of each source, without importing every parser to find out.

The outlines follow from the code alone, so they are kept beside its compiled form until any of its files changes.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import cast

from pydantic import BaseModel, ValidationError

from ftc_assets import catalogue
from ftc_assets.exports.files import replacing
from ftc_assets.pipeline.about import About, Cadence
from ftc_assets.storage.manifest import fingerprint
from ftc_assets.subject import Subject

_PACKAGE = Path(__file__).parent.parent
CACHE = _PACKAGE / "__pycache__" / "outlines.json"


class SourceOutline(BaseModel, frozen=True):
    name: str
    identifier: str
    cadence: Cadence
    subject: str
    """The package that declares it."""
    is_register: bool
    holdings: tuple[str, str] | None
    """For a collection, the datasets of its downloads and of its added files."""


class _Kept(BaseModel):
    code: str
    outlines: dict[str, SourceOutline]


def outlines() -> dict[str, SourceOutline]:
    """By name, in the catalogue's order."""
    if _are_imported():
        return _from_declarations()
    code = installed_code()
    with suppress(OSError, ValidationError):
        if (kept := _Kept.model_validate_json(CACHE.read_bytes())).code == code:
            return kept.outlines
    kept = _Kept(code=code, outlines=_from_declarations())
    with suppress(OSError), replacing(CACHE) as unfinished:
        unfinished.write_text(kept.model_dump_json(), "utf-8")
    return kept.outlines


def source_named(name: str) -> About:
    """As `catalogue.find_source`, but it imports only the source's own subject."""
    if _are_imported() or not (outline := outlines().get(name.lower())):
        return catalogue.find_source(name)
    declared = Subject(outline.subject).gives("steps", "SOURCES")
    return cast(About, next(source for source in declared if source.name == outline.name))


def installed_code() -> str:
    """Changes with any file of this package or of an installed subject."""
    return fingerprint(catalogue.SUBJECTS, sorted(_code_files()))


def _are_imported() -> bool:
    return "SOURCES" in vars(catalogue)


def _from_declarations() -> dict[str, SourceOutline]:
    from ftc_assets.ingestion.collection.declaration import Collection
    from ftc_assets.sources.registers.register import Register

    subjects = {
        one.name: subject.package for subject in catalogue.SUBJECTS for one in subject.gives("steps", "SOURCES")
    }
    return {
        name: SourceOutline(
            name=name,
            identifier=source.identifier,
            cadence=source.cadence,
            subject=subjects.get(name, ""),
            is_register=isinstance(source, Register),
            holdings=(source.download_step, source.additions_dataset) if isinstance(source, Collection) else None,
        )
        for name, source in catalogue.SOURCES.items()
    }


def _code_files() -> Iterator[tuple[str, int, int]]:
    """Each one's path, size and time."""
    for root in (_PACKAGE, *(subject.path("") for subject in catalogue.SUBJECTS if subject.is_installed)):
        for folder, inner, names in os.walk(root):
            inner[:] = [name for name in inner if name != "__pycache__"]
            for name in names:
                stat = os.lstat(path := f"{folder}{os.sep}{name}")
                yield path, stat.st_size, stat.st_mtime_ns
