"""Runs part of the asset graph in this process, for `ftc run`."""

from collections.abc import Iterator, Sequence

import dagster as dg
from dagster._core.definitions.job_base import InMemoryJob
from dagster._core.execution.api import execute_run
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

from ftc_assets import clock
from ftc_assets.fetching.client import Client
from ftc_assets.orchestration import graph
from ftc_assets.orchestration.instance import history_errors_explained, location_name, open_instance
from ftc_assets.orchestration.jobs import FROM_THE_COMMAND
from ftc_assets.orchestration.lineage import key_of
from ftc_assets.orchestration.options import PARTITION_TAG, as_config, check_options
from ftc_assets.orchestration.runs import RUN_TAGS
from ftc_assets.orchestration.selection import assets_for, with_work
from ftc_assets.orchestration.server_assets import server_keys
from ftc_assets.orchestration.session import client_for
from ftc_assets.orchestration.upkeep import sign_of_life, tidy
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store


def materialize(
    settings: Settings, sources: Sequence[str], options: Options, only: bool, http: Client | None = None
) -> list[str]:
    """Materialise the sources and, unless `only`, what depends on them. Returns what went wrong.

    After a KeyboardInterrupt, steps may still be running in other threads, so the caller should end the process.
    """
    check_options(options, settings)
    store = Store.open(settings)
    with history_errors_explained(store), open_instance(store) as instance:
        tidy(instance, store)
        manifest = store.manifest()
        names = assets_for(sources, only, manifest, settings, options)
        names = with_work(names, manifest, settings, options, instance)
        copies = [] if only else server_keys(settings)
        if not names and not copies:
            return []
        definitions = graph.for_the_command(settings, names, bool(copies), http or client_for(settings, options))
        with sign_of_life(store) as claim:
            run = _create_run(instance, definitions, {*map(key_of, names), *copies}, options, claim)
            job = InMemoryJob(definitions.resolve_job_def(run.job_name))
            # The job holds nothing but the selection, so Dagster need not narrow it again.
            result = execute_run(job, run._replace(asset_selection=None), instance)
    if result.dagster_run.status == dg.DagsterRunStatus.CANCELED:
        raise KeyboardInterrupt
    return [settings.redact(error) for error in dict.fromkeys(_errors(result))]


def _create_run(
    instance: dg.DagsterInstance,
    definitions: dg.Definitions,
    keys: set[dg.AssetKey],
    options: Options,
    claim: dict[str, str],
) -> dg.DagsterRun:
    """No public function gives a run an origin, and without one the UI cannot re-execute it."""
    repository = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(location_name(instance)), "__repository__")
    return instance.create_run_for_job(
        definitions.resolve_job_def(FROM_THE_COMMAND),
        run_config={
            "execution": {"config": {"threads": {}}},
            "resources": {"options": {"config": as_config(options)}},
            "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
        },
        tags={**RUN_TAGS, **claim, PARTITION_TAG: clock.now().date().isoformat()},
        asset_selection=keys,
        remote_job_origin=RemoteJobOrigin(repository, FROM_THE_COMMAND),
    )


def _errors(result: dg.JobExecutionResult) -> Iterator[str]:
    for event in result.all_events:
        if event.is_step_failure:
            failure = event.step_failure_data
            if failure.user_failure_data and failure.user_failure_data.description:
                yield failure.user_failure_data.description
            elif error := failure.error:
                yield f"{event.step_key} failed: {(error.cause or error).message.strip()}"
        elif event.is_run_failure and not event.job_failure_data.first_step_failure_event:
            error = event.job_failure_data.error
            cause = (error.cause or error).message.strip().partition("\n")[0] if error else event.message
            yield f"The run could not go on ({cause}). No data is lost. Is the disk full? If not, run `ftc doctor`."
