"""`ftc remove` and `ftc merge`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from ftc_assets.cli.common import Sample, printable
from ftc_assets.cli.rollback import follow_up
from ftc_assets.cli.sources import SourceName
from ftc_assets.errors import FtcError

if TYPE_CHECKING:
    from ftc_assets.ingestion.collection.corrections import Corrections


def remove(
    source_name: SourceName,
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Each file's id or name.")],
    publisher: Annotated[str, typer.Option(help="Whose file, where several have one of that name.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Bring removed files back.")] = False,
    sample: Sample = False,
) -> None:
    """Withdraw files from a collection such as spending, whether added or fetched. They stay out until --undo."""
    _correct(source_name, sample, lambda own: (own.bring_back if undo else own.remove)(files, publisher))


def merge(
    source_name: SourceName,
    name: Annotated[str, typer.Argument(help="The publisher that should not exist, such as a misspelt one.")],
    into: Annotated[str, typer.Argument(help="The publisher that it really is.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Make NAME a publisher of its own again.")] = False,
    sample: Sample = False,
) -> None:
    """Make two publishers of a collection such as spending one, with all their files."""
    if not into and not undo:
        raise FtcError(f"Say which publisher {name!r} really is: ftc merge {source_name} NAME INTO")
    _correct(source_name, sample, lambda own: own.unmerge(name) if undo else own.merge(name, into))


def _correct(source_name: str, sample: bool, correct: Callable[["Corrections"], str]) -> None:
    from ftc_assets import catalogue
    from ftc_assets.ingestion.collection.corrections import Corrections
    from ftc_assets.ingestion.collection.declaration import Collection
    from ftc_assets.settings import Settings

    source, settings = catalogue.find_source(source_name), Settings.load(sample)
    if not isinstance(source, Collection):
        raise FtcError(f"{source.name} is loaded whole, not file by file. `ftc rollback {source.name}` undoes a load.")
    print(printable(correct(Corrections(settings, source))))
    follow_up(source, settings)
