"""The `options` resource: what the steps of one run share within a process."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

import dagster as dg

from ftc_assets.catalogue import SOURCES
from ftc_assets.errors import FtcError
from ftc_assets.fetching.client import Client
from ftc_assets.ingestion.status import Status
from ftc_assets.orchestration.days import Timing
from ftc_assets.orchestration.lineage import downloads_of, owner_of, sources_of
from ftc_assets.orchestration.options import SCHEMA, checked_config, from_config
from ftc_assets.orchestration.runs import op_of, ops_in
from ftc_assets.pipeline.step import Options, Run, Step
from ftc_assets.settings import Settings
from ftc_assets.storage.manifest import Failure, Manifest

_AUTOMATION_TAGS = {"dagster/schedule_name", "dagster/sensor_name"}


@dataclass(frozen=True)
class Session:
    settings: Settings
    options: Options
    timing: Timing
    ops: frozenset[str]
    """The steps that the run executes."""
    http: Client
    """One for all steps, so that a host is paced, and given up on, once."""

    @contextmanager
    def open(self, step: Step) -> Iterator[Run]:
        with Run.open(step.name, self.settings, self.options) as run:
            run.http = self.http
            yield run

    def is_recent(self, failure: Failure) -> bool:
        return failure.at >= self.options.started_at

    def has_data(self, name: str, manifest: Manifest) -> bool:
        """Whether a source that the asset is built from has been loaded. Raises if the run was wrong to expect one."""
        sources = sorted(sources_of(name))
        statuses = [Status.of(SOURCES[source], manifest) for source in sources]
        if not sources or any(status.load for status in statuses):
            return True
        for status in statuses:
            if status.failure and self.is_recent(status.failure):
                raise FtcError(status.failure.message)
        not_in_use = any(op_of(step.name) in self.ops for step in downloads_of(sources))
        others_have_data = not owner_of(name) and any(dataset.load for dataset in manifest.datasets.values())
        if not_in_use or others_have_data:
            return False
        missing = f"{sources[0]} has never" if len(sources) == 1 else "none of its sources has"
        raise FtcError(f"{name} has nothing to be built from: {missing} been loaded. Select its upstream assets too.")


@dg.resource(config_schema=SCHEMA)
def _session(context: dg.InitResourceContext) -> Iterator[Session]:
    settings, timing = Settings.load(), Timing.of(context)
    options = from_config(context.resource_config, timing.started_at)
    ops: frozenset[str] = frozenset()
    if context.instance and context.run and timing.first:
        ops = ops_in(context.instance, context.run)
        options = replace(options, named=(*options.named, *_named_by(context.instance, timing.first)))
    with closing(Client(settings, options.offline and not settings.sample)) as client:
        yield Session(settings, options, timing, ops, client)


SESSION = _session.configured(checked_config, SCHEMA, "The options of `ftc run`.")


def _named_by(instance: dg.DagsterInstance, run: dg.DagsterRun) -> set[str]:
    """The source that a person names by launching a run that fetches it and no other."""
    ops = () if _AUTOMATION_TAGS & run.tags.keys() else ops_in(instance, run)
    fetched = {step.source for step in downloads_of(SOURCES) if step.source and op_of(step.name) in ops}
    return fetched if len(fetched) == 1 else set()
