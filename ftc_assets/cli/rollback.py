"""`ftc rollback`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ftc_assets.cli.common import Sample, fail, printable, tell
from ftc_assets.cli.sources import SourceName
from ftc_assets.errors import FtcError

if TYPE_CHECKING:
    from ftc_assets.settings import Settings


def rollback(
    source_name: SourceName,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last rollback.")] = False,
    sample: Sample = False,
) -> None:
    """Undo a source's last load, history included. Links, matches and other servers follow."""
    from ftc_assets import catalogue
    from ftc_assets.ingestion.rollback import roll_back, undo_rollback
    from ftc_assets.ingestion.source import Source
    from ftc_assets.pipeline.followers import empty_followers, rebuild_from
    from ftc_assets.report.step import REPORT
    from ftc_assets.settings import Settings
    from ftc_assets.storage.store import Store

    source, settings, steps = catalogue.find_source(source_name), Settings.load(sample), (*catalogue.STEPS, REPORT)
    store = Store.open(settings)
    if not isinstance(source, Source):
        raise FtcError(f"{source.name} is not loaded whole, so it has no last load to undo.")
    print(printable((undo_rollback if undo else roll_back)(store, source)))
    if store.manifest().dataset(source.load_step).load is None:
        empty_followers(source.load_step, steps, store)
    if errors := [*rebuild_from([source.load_step], steps, settings).values(), *_update_servers(settings)]:
        fail(*errors)
    if not undo:
        tell(f"Those files will not be loaded again. `ftc rollback {source.name} --undo` brings them back.")


def _update_servers(settings: "Settings") -> list[str]:
    if settings.sample or not (settings.db_uri or settings.es_url or settings.mongo_uri):
        return []
    from ftc_assets.orchestration.launch import materialize
    from ftc_assets.pipeline.step import Options

    return materialize(settings, [], Options(offline=True), only=False)
