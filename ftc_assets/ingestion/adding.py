"""Which of the files that a user brings a source can read."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ftc_assets.errors import UnreadableFileError
from ftc_assets.ingestion.parts import is_recognised, sort_into_parts
from ftc_assets.ingestion.source import Source
from ftc_assets.ingestion.update import format_faults, parsed
from ftc_assets.reading.files import InputFile
from ftc_assets.settings import Settings


def refusals(source: Source, paths: Sequence[Path], settings: Settings) -> dict[Path, str]:
    """For each file that no part of the source reads, a sentence that says why."""
    faults = {path: _fault(source, InputFile.at(path), settings) for path in paths}
    return {path: fault for path, fault in faults.items() if fault}


def _fault(source: Source, file: InputFile, settings: Settings) -> str | None:
    """A file that nothing identifies may be the main one under another name, so it is tried as that."""
    try:
        if is_recognised(source.parts, file):
            return None
        files, _ = sort_into_parts(source.parts, [(file, None)])
        with TemporaryDirectory() as scratch, parsed(source, files, settings, Path(scratch)) as load:
            return next((f"{fault}." for fault in format_faults(source, load)), None)
    except UnreadableFileError as error:
        return str(error)
