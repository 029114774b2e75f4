"""Which of the files that a user brings a source can read."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from ftc_assets.errors import FtcError, UnreadableFileError
from ftc_assets.ingestion.parts import is_recognised, sort_into_parts
from ftc_assets.ingestion.snapshots import add_files
from ftc_assets.ingestion.source import Reduce, Source
from ftc_assets.ingestion.update import format_faults, parsed
from ftc_assets.reading.files import InputFile
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store


def refusals(source: Source, paths: Sequence[Path], settings: Settings) -> dict[Path, str]:
    """For each file that no part of the source reads, a sentence that says why."""
    faults = {path: _fault(source, InputFile.at(path), settings) for path in paths}
    return {path: fault for path, fault in faults.items() if fault}


def add_reduced(source: Source, reduce: Reduce, paths: Sequence[Path], settings: Settings) -> None:
    """Add what may be stored of each file, under the file's own name."""
    store = Store.open(settings)
    salt = store.prepare().id
    with store.scratch() as scratch:
        targets = [Path(mkdtemp(dir=scratch), path.name) for path in paths]
        for path, target in zip(paths, targets, strict=True):
            try:
                reduce(InputFile.at(path), target, settings, salt)
            except UnreadableFileError as error:
                raise FtcError(f"{source.name}: {error} Nothing was stored.") from error
        add_files(store, source, targets)


def _fault(source: Source, file: InputFile, settings: Settings) -> str | None:
    """Why no part reads the file. One that nothing identifies is tried as the main file under another name."""
    try:
        if is_recognised(source.parts, file):
            return None
        files, _ = sort_into_parts(source.parts, [(file, None)])
        with TemporaryDirectory() as scratch, parsed(source, files, settings, Path(scratch)) as load:
            return next((f"{fault}." for fault in format_faults(source, load)), None)
    except UnreadableFileError as error:
        return str(error)
