"""Runs part of the asset graph in this process, for `ftc run`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import dagster as dg

from ftc_assets import clock
from ftc_assets.ingestion.step import Options
from ftc_assets.orchestration import graph
from ftc_assets.orchestration.assets import HEALTH, errors_in
from ftc_assets.orchestration.automation import own_assets
from ftc_assets.orchestration.instance import dagster_home, forget_old_runs
from ftc_assets.orchestration.server_assets import ON_SERVERS
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store


def materialize(settings: Settings, sources: Sequence[str], options: Options, only: bool) -> list[str]:
    """Materialise the sources and, unless `only`, what depends on them. Returns what went wrong."""
    store = Store.open(settings)
    store.sweep()
    config = {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(options).items()}
    del config["started_at"]
    with dg.DagsterInstance.from_config(str(dagster_home(store))) as instance:
        result = dg.materialize(
            graph.assets(settings),
            selection=own_assets(sources) if only else own_assets(sources).downstream() | ON_SERVERS,
            resources=graph.resources(settings),
            partition_key=clock.now().date().isoformat(),
            run_config={
                "resources": {"options": {"config": config}},
                "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
            },
            instance=instance,
            raise_on_error=False,
        )
        errors = [*errors_in(instance, result.run_id), *_crashes(result)]
        if not os.environ.get("DAGSTER_HOME"):
            forget_old_runs(instance)
    if not errors and not result.success:
        errors = ["The run was interrupted, or could not record its progress. Is the disk full?"]
    return [settings.redact(error) for error in dict.fromkeys(errors)]


def _crashes(result: dg.ExecuteInProcessResult) -> Iterator[str]:
    for event in result.get_step_failure_events():
        failure = event.step_failure_data
        if event.step_key == HEALTH.to_python_identifier():
            continue
        if failure.user_failure_data and failure.user_failure_data.description:
            yield failure.user_failure_data.description
        elif error := failure.error:
            yield f"{event.step_key} failed: {(error.cause or error).message.strip()}"
