"""`ftc add`, `ftc parse` and `ftc status`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ftc_assets.cli.common import Format, OutputFormat, Sample, open_store, printable, tell
from ftc_assets.errors import FtcError
from ftc_assets.wording import counted

if TYPE_CHECKING:
    from ftc_assets.pipeline.about import About
    from ftc_assets.settings import Settings

SourceName = Annotated[str, typer.Argument(metavar="SOURCE", help="The source's name, as `ftc status` lists it.")]
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="The publisher's files, zipped or not.")]


def add(
    source_name: SourceName,
    files: Files,
    publisher: Annotated[str, typer.Option(help="For spending: who published the files, by any name.")] = "",
    new_publisher: Annotated[
        bool, typer.Option("--new-publisher", help="The publisher is not the known one that has a similar name.")
    ] = False,
    sample: Sample = False,
) -> None:
    """Give a source files that you downloaded yourself. Its next run builds from them."""
    from ftc_assets.ingestion.new_snapshots import add_copies, can_add_unread
    from ftc_assets.queries.outlines import outlines, source_named
    from ftc_assets.settings import Settings
    from ftc_assets.storage.store import Store

    name = source_name.lower() if source_name.lower() in outlines() else source_named(source_name).name
    store = Store.open(settings := Settings.load(sample))
    _require_files(files)
    if not publisher and can_add_unread(files, outlines()[name].file_names, store.manifest()):
        add_copies(store, name, dict.fromkeys(files))
    else:
        files = _add_with_parser(source_named(name), files, settings, publisher, new_publisher)
    tell(f"Stored {counted(len(files), 'file')}. Build with: ftc run {name} --offline")


def _add_with_parser(
    source: "About", files: list[Path], settings: "Settings", publisher: str, new_publisher: bool
) -> list[Path]:
    """Returns the files that were stored."""
    from ftc_assets.ingestion.adding import add_reduced, refusals
    from ftc_assets.ingestion.collection import additions
    from ftc_assets.ingestion.collection.declaration import Collection
    from ftc_assets.ingestion.snapshots import add_files
    from ftc_assets.ingestion.source import Source
    from ftc_assets.storage.store import Store

    if isinstance(source, Source):
        if publisher:
            raise FtcError("--publisher is only for a source with many publishers, such as spending.")
        refused = refusals(source, files, settings)
        for fault in refused.values():
            tell(f"Not stored, as it is none of {source.name}'s files: {fault}")
        if not (files := [file for file in files if file not in refused]):
            raise typer.Exit(1)
        if source.reduce:
            add_reduced(source, source.reduce, files, settings)
        else:
            add_files(Store.open(settings), source, files)
    elif isinstance(source, Collection):
        tell("\n".join(additions.add_files(settings, source, files, publisher, new_publisher)))
    else:
        raise FtcError(f"{source.name} takes no files.")
    return files


def parse(source_name: SourceName, files: Files) -> None:
    """Print the files' records as JSON Lines, and store nothing."""
    from ftc_assets.cli.parsing import print_parsed, print_parsed_singly
    from ftc_assets.ingestion.collection.declaration import Collection
    from ftc_assets.ingestion.source import Source
    from ftc_assets.queries.outlines import source_named

    source = source_named(source_name)
    _require_files(files)
    if isinstance(source, Source):
        print_parsed(source, files)
    elif isinstance(source, Collection):
        print_parsed_singly(source, files)
    else:
        raise FtcError(f"{source.name} takes no files.")


def status(form: OutputFormat = Format.TABLE, sample: Sample = False) -> None:
    """For each source: its records, the date and origin of its data, whether it is stale, and its last error."""
    from ftc_assets.cli.output import print_records
    from ftc_assets.cli.summary import print_statuses, statuses_of
    from ftc_assets.queries.outlines import outlines
    from ftc_assets.sources.spending.coverage_summary import coverage_summary

    store = open_store(sample)
    manifest, statuses = store.manifest(), statuses_of(store, list(outlines()))
    if form is not Format.TABLE:
        return print_records([status.as_record() for status in statuses], form)
    print_statuses(statuses)
    if coverage := coverage_summary(manifest):
        print(f"\n{coverage}")
    for failure in manifest.failures.values():
        print(printable(f"\n{failure.at:%Y-%m-%d %H:%M} {failure.message}"))


def _require_files(files: list[Path]) -> None:
    if folder := next(filter(Path.is_dir, files), None):
        raise FtcError(f"{folder} is a folder. Give the files in it, as in {folder / '*'}")
    if missing := [str(file) for file in files if not file.is_file()]:
        raise FtcError(f"There is no file called {', '.join(missing)}.")
