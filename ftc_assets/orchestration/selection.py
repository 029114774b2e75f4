"""Which assets `ftc run` takes. Dagster's record of an idle step costs more than finding that it is idle."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any, NoReturn

import dagster as dg

from ftc_assets import clock
from ftc_assets.catalogue import SOURCES
from ftc_assets.ingestion.status import Status
from ftc_assets.orchestration.contents import DATA_VERSION_TAG, data_version
from ftc_assets.orchestration.lineage import PARENTS, STEPS, key_of, owner_of, sources_of, with_descendants
from ftc_assets.pipeline.staleness import stamp_of
from ftc_assets.pipeline.step import Options, Run, Step
from ftc_assets.settings import Settings
from ftc_assets.storage.manifest import Manifest


def assets_for(
    sources: Sequence[str], only: bool, manifest: Manifest, settings: Settings, options: Options
) -> list[str]:
    """The sources' own assets and, unless `only`, all that follow from them, in order."""
    wanted = {name for name in sources if SOURCES[name].is_wanted(manifest, settings, options.named)}
    if offline := options.offline and not settings.sample:
        stored = {name.partition("/")[0] for name in manifest.datasets if not name.endswith("/failed")}
        wanted &= stored | set(options.named)
    own = [name for name in PARENTS if (STEPS[name].source if name in STEPS else owner_of(name)) in wanted]
    names = with_data(own if only else with_descendants(own), manifest, wanted)
    # Offline, nothing can mend a download that failed, and what is stored can still be built.
    beyond_help = {name for name in manifest.failures if offline and name in STEPS and STEPS[name].downloads}
    return [name for name in names if name not in beyond_help or (owner_of(name) or "") not in stored]


def with_data(names: Iterable[str], manifest: Manifest, loading: Collection[str] = ()) -> list[str]:
    """Those that are built from a source that has been loaded, or is about to be."""
    loaded = {name for name, source in SOURCES.items() if name in loading or Status.of(source, manifest).load}
    return [name for name in names if not sources_of(name) or sources_of(name) & loaded]


def with_work(
    names: Sequence[str], manifest: Manifest, settings: Settings, options: Options, instance: dg.DagsterInstance
) -> list[str]:
    """Less those that have nothing to do, and that Dagster already shows as built today."""
    shown = set() if options.fresh else _shown_as_built(names, manifest, instance)
    chosen: list[str] = []
    for name in names:
        settled = name in shown and name not in manifest.failures and not set(PARENTS[name]).intersection(chosen)
        if not settled or (name in STEPS and _has_work(STEPS[name], settings, options)):
            chosen.append(name)
    return chosen


def _shown_as_built(names: Sequence[str], manifest: Manifest, instance: dg.DagsterInstance) -> set[str]:
    shown, today = set(), clock.now().date().isoformat()
    for record in instance.get_asset_records([key_of(name) for name in names]):
        entry, name = record.asset_entry, record.asset_entry.asset_key.to_user_string()
        event = entry.last_materialization
        if event and event.run_id == entry.last_run_id and (built := event.asset_materialization):
            recorded = built.partition, (built.tags or {}).get(DATA_VERSION_TAG)
            if recorded == (today, data_version(name, manifest).value):
                shown.add(name)
    return shown


class _Rehearsal(Run):
    """A run that ends as soon as its step begins real work."""

    class Begun(BaseException):
        """Not an `Exception`, which a step might catch."""

    def _begin(self, *_: Any, **__: Any) -> NoReturn:
        raise self.Begun

    http = scratch = property(_begin)
    connect = publish = _begin


def _has_work(step: Step, settings: Settings, options: Options) -> bool:
    """A step that raises here raises again in the run, where it is explained and recorded."""
    with suppress(_Rehearsal.Begun, Exception), _Rehearsal.open(step.name, settings, options) as run:
        run.confine_to(step)
        stamp = stamp_of(step, run)
        if stamp and run.previous.version:
            return stamp != run.previous.fingerprint
        return step.build(run) is not None
    return True
