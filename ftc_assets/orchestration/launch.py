"""Runs part of the asset graph, for `ftc run`. Dagster is imported only if there is something to do."""

import gc
from collections.abc import Sequence

from ftc_assets.orchestration.history import last_shown
from ftc_assets.orchestration.selection import Agenda, assets_for, forget_lapsed_roles
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store

_OBJECTS_BETWEEN_COLLECTIONS = 2000


def materialize(settings: Settings, sources: Sequence[str], options: Options, only: bool) -> list[str]:
    """Materialise the sources and, unless `only`, what depends on them. Returns what went wrong.

    After a KeyboardInterrupt, steps may still be running in other threads, so the caller should end the process.
    """
    store = Store.open(settings)
    forget_lapsed_roles(store)
    manifest, shown = store.manifest(), last_shown(store)
    agenda = Agenda(assets_for(sources, only, manifest, settings, options), manifest, settings, options)
    to_servers = not only and settings.has_servers
    if not (shown is None or to_servers or any(agenda.outstanding(shown))):
        store.sweep()
        return []
    from ftc_assets.orchestration.local_run import run_here

    _end_start_up()
    return run_here(agenda, store, to_servers)


def _end_start_up() -> None:
    """The garbage collector can pass over what was imported. It must run often again, as steps' garbage is large."""
    if not gc.get_freeze_count():
        gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
