"""Which assets `ftc run` takes. This does not import Dagster, whose record of an idle step costs more than the step."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NoReturn

from ftc_assets.catalogue import SOURCES, find_source
from ftc_assets.ingestion.status import Status
from ftc_assets.orchestration.lineage import PARENTS, STEPS, data_version, owner_of, sources_of, with_descendants
from ftc_assets.pipeline.staleness import basis_of
from ftc_assets.pipeline.step import Options, Run, Step
from ftc_assets.schema.matching import PARTY
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.listing import publisher_names
from ftc_assets.sources.spending.publishers import choose_publishers
from ftc_assets.storage.manifest import Dataset, Manifest
from ftc_assets.storage.store import Store


def check_options(options: Options, settings: Settings) -> None:
    """Refuses a mistyped option before the run starts, so that no source is blamed for it."""
    for name in options.named:
        find_source(name)
    if options.publishers:
        store = Store.open(settings)
        choose_publishers(publisher_names(settings, store, store.manifest()), options.publishers)


def forget_lapsed_roles(store: Store) -> None:
    """Empties the parties of a role that was renamed or uninstalled, as no step is left to keep them true."""
    for name, built in store.manifest().datasets.items():
        if name not in STEPS and built.files_of(PARTY):
            store.replace(name, Dataset(replaced=[sorted(built.in_use)]), built)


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
    """Those that are built from a source that has been loaded, or is about to be, less those built on request."""
    loaded = {name for name, source in SOURCES.items() if name in loading or Status.of(source, manifest).load}
    unasked = (name for name in names if not (name in STEPS and STEPS[name].on_request(manifest)))
    return [name for name in unasked if not sources_of(name) or sources_of(name) & loaded]


@dataclass
class Agenda:
    """The assets that a run is asked for, of which only some may have work."""

    names: Sequence[str]
    manifest: Manifest
    settings: Settings
    options: Options
    _rehearsed: dict[str, bool] = field(default_factory=dict)

    def outstanding(self, shown: Mapping[str, str]) -> Iterator[str]:
        """All but those that have nothing to do, and whose data version Dagster already shows as built today."""
        taken: set[str] = set()
        for name in self.names:
            if (
                self.options.fresh
                or name in self.manifest.failures
                or taken.intersection(PARENTS[name])
                or (shown.get(name) != data_version(name, self.manifest) and not self._is_never_fetched(name))
                or self._has_work(name)
            ):
                taken.add(name)
                yield name

    def _is_never_fetched(self, name: str) -> bool:
        """Whether it is a download that has stored nothing, as when all files were added, so Dagster cannot show it."""
        return name in STEPS and STEPS[name].downloads and not self.manifest.dataset(name).version

    def _has_work(self, name: str) -> bool:
        if name not in self._rehearsed:
            self._rehearsed[name] = name in STEPS and _would_work(STEPS[name], self.settings, self.options)
        return self._rehearsed[name]


class _Enquiry(Run):
    """A run that ends as soon as its step would send a request or publish. A look-up can find that nothing is due."""

    class Begun(BaseException):
        """Not an `Exception`, which a step might catch."""

    def _begin(self, *_: Any, **__: Any) -> NoReturn:
        raise self.Begun

    http = property(_begin)
    publish = _begin


class _Rehearsal(_Enquiry):
    """A run that ends as soon as its step begins any work."""

    scratch = property(_Enquiry._begin)
    connect = _Enquiry._begin


def _would_work(step: Step, settings: Settings, options: Options) -> bool:
    """Whether a step has work. If it raises, it is taken, so that the run explains and records the error."""
    trial = _Enquiry if step.always and not step.source else _Rehearsal
    with suppress(trial.Begun, Exception), trial.open(step.name, settings, options) as run:
        run.confine_to(step)
        if run.previous.version and (basis := basis_of(step, run)):
            return basis.stamp != run.previous.fingerprint
        return step.build(run) is not None
    return True
