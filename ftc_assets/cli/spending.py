"""Parses spending files for `ftc parse`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import typer

from ftc_assets.cli.common import tell
from ftc_assets.errors import UnreadableFileError
from ftc_assets.reading.files import InputFile
from ftc_assets.spending.reader import read_return
from ftc_assets.storage.exports import to_json


def print_payments(paths: Sequence[Path]) -> None:
    """A file that cannot be read does not stop the others."""
    printed = [_print_file(path) for path in paths]
    if not all(printed):
        raise typer.Exit(1)


def _print_file(path: Path) -> bool:
    try:
        found = read_return(InputFile.at(path))
    except UnreadableFileError as error:
        tell(f"spending: {path} {error.cause}.")
        return False
    for note in found.notes if len(found.payments) else ["It is a nil return."]:
        tell(f"spending: {path}: {note}")
    if found.unread_columns:
        tell(f"spending: {path}: These columns were not read: {', '.join(found.unread_columns)}.")
    for batch in found.payments.to_batches(10_000):
        sys.stdout.writelines(f"{to_json({'file': str(path), **payment})}\n" for payment in batch.to_pylist())
    return True
