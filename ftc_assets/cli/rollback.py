"""`ftc rollback`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ftc_assets.cli.common import Sample, fail, printable, tell
from ftc_assets.cli.sources import SourceName
from ftc_assets.errors import FtcError

if TYPE_CHECKING:
    from ftc_assets.ingestion.collection.declaration import Collection
    from ftc_assets.ingestion.source import Source
    from ftc_assets.settings import Settings


def rollback(
    source_name: SourceName,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last rollback.")] = False,
    sample: Sample = False,
) -> None:
    """Undo a source's last load, history included. Links, matches and other servers follow."""
    from ftc_assets import catalogue
    from ftc_assets.ingestion.collection.corrections import Corrections
    from ftc_assets.ingestion.collection.declaration import Collection
    from ftc_assets.ingestion.rollback import roll_back, undo_rollback
    from ftc_assets.ingestion.source import Source
    from ftc_assets.settings import Settings
    from ftc_assets.storage.store import Store

    source, settings = catalogue.find_source(source_name), Settings.load(sample)
    if isinstance(source, Source):
        print(printable((undo_rollback if undo else roll_back)(Store.open(settings), source)))
    elif isinstance(source, Collection):
        corrections = Corrections(settings, source)
        print(printable(corrections.undo_rollback() if undo else corrections.roll_back()))
    else:
        raise FtcError(f"{source.name} has no loads to undo.")
    follow_up(source, settings)
    if not undo:
        tell(f"Those files will not be loaded again. `ftc rollback {source.name} --undo` brings them back.")


def follow_up(source: "Source | Collection", settings: "Settings") -> None:
    """Bring up to date all that draws on a source which a user has just corrected."""
    from ftc_assets import catalogue
    from ftc_assets.ingestion.collection.declaration import Collection
    from ftc_assets.pipeline.followers import empty_followers, rebuild_from
    from ftc_assets.report.step import REPORT
    from ftc_assets.storage.store import Store

    store, steps = Store.open(settings), (*catalogue.STEPS, REPORT)
    if isinstance(source, Collection) and (errors := rebuild_from((), steps, settings, including=[source.load_step])):
        fail(*errors.values())
    load = store.manifest().dataset(source.load_step).load
    if load is None or not load.records:
        empty_followers(source.load_step, steps, store)
    if failures := [*rebuild_from([source.load_step], steps, settings).values(), *_update_servers(settings)]:
        fail(*failures)


def _update_servers(settings: "Settings") -> list[str]:
    if settings.sample or not settings.has_servers:
        return []
    from ftc_assets.orchestration.launch import materialize
    from ftc_assets.pipeline.step import Options

    return materialize(settings, [], Options(offline=True), only=False)
