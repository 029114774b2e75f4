"""A Dagster run in this process."""

from collections.abc import Iterator

import dagster as dg
from dagster._core.definitions.job_base import InMemoryJob
from dagster._core.execution.api import execute_run
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

from ftc_assets import clock
from ftc_assets.orchestration import graph
from ftc_assets.orchestration.contents import DATA_VERSION_TAG
from ftc_assets.orchestration.history import note_shown
from ftc_assets.orchestration.instance import history_errors_explained, location_name, open_instance
from ftc_assets.orchestration.lineage import PARENTS
from ftc_assets.orchestration.options import PARTITION_TAG, as_config
from ftc_assets.orchestration.runs import FROM_THE_COMMAND, RUN_TAGS, key_of
from ftc_assets.orchestration.selection import Agenda
from ftc_assets.orchestration.server_assets import server_keys
from ftc_assets.orchestration.upkeep import sign_of_life, tidy
from ftc_assets.pipeline.step import Options
from ftc_assets.storage.store import Store


def run_here(agenda: Agenda, store: Store, to_servers: bool) -> list[str]:
    """Materialise the assets that have work. Returns what went wrong."""
    with history_errors_explained(store), open_instance(store) as instance:
        tidy(instance, store)
        names = list(agenda.outstanding(_shown_today(instance)))
        copies = server_keys(agenda.settings) if to_servers else []
        errors = _execute(instance, store, agenda, names, copies) if names or copies else []
        shown = _shown_today(instance)
    note_shown(store, shown)
    return errors


def _shown_today(instance: dg.DagsterInstance) -> dict[str, str]:
    """The data version of each asset whose last run built today's partition."""
    shown, today = {}, clock.now().date().isoformat()
    for entry in (record.asset_entry for record in instance.get_asset_records(list(map(key_of, PARENTS)))):
        event = entry.last_materialization
        built = event.asset_materialization if event and event.run_id == entry.last_run_id else None
        if built and built.partition == today:
            shown[entry.asset_key.to_user_string()] = (built.tags or {}).get(DATA_VERSION_TAG, "")
    return shown


def _execute(
    instance: dg.DagsterInstance, store: Store, agenda: Agenda, names: list[str], copies: list[dg.AssetKey]
) -> list[str]:
    definitions = graph.for_the_command(agenda.settings, names, bool(copies))
    with sign_of_life(store) as claim:
        run = _create_run(instance, definitions, {*map(key_of, names), *copies}, agenda.options, claim)
        job = InMemoryJob(definitions.resolve_job_def(run.job_name))
        # The job holds nothing but the selection, so Dagster need not narrow it again.
        result = execute_run(job, run._replace(asset_selection=None), instance)
    if result.dagster_run.status == dg.DagsterRunStatus.CANCELED:
        raise KeyboardInterrupt
    return [agenda.settings.redact(error) for error in dict.fromkeys(_errors(result))]


def _create_run(
    instance: dg.DagsterInstance,
    definitions: dg.Definitions,
    keys: set[dg.AssetKey],
    options: Options,
    claim: dict[str, str],
) -> dg.DagsterRun:
    """A new run with an origin, which no public function gives and without which the UI cannot re-execute it."""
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
