"""Runs part of the asset graph in this process, for `ftc run`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

import dagster as dg
from sqlalchemy.exc import DBAPIError

from ftc_assets import clock
from ftc_assets.errors import FtcError
from ftc_assets.orchestration import graph
from ftc_assets.orchestration.assets import HEALTH, errors_in
from ftc_assets.orchestration.automation import own_assets
from ftc_assets.orchestration.instance import open_instance
from ftc_assets.orchestration.server_assets import ON_SERVERS
from ftc_assets.orchestration.upkeep import sign_of_life, tidy
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store


def materialize(settings: Settings, sources: Sequence[str], options: Options, only: bool) -> list[str]:
    """Materialise the sources and, unless `only`, what depends on them. Returns what went wrong."""
    store = Store.open(settings)
    config = {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(options).items()}
    del config["started_at"]
    if options.offline and not settings.sample:
        sources = _worth_running(store, sources, options.named)
    with _history_errors_explained(), open_instance(store) as instance, sign_of_life(store) as tags:
        tidy(instance, store)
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
            tags=tags,
            raise_on_error=False,
        )
        errors = [*errors_in(instance, result.run_id), *_crashes(result)]
    if not errors and not result.success:
        errors = ["The run was interrupted, or could not record its progress. Is the disk full?"]
    return [settings.redact(error) for error in dict.fromkeys(errors)]


def _worth_running(store: Store, sources: Sequence[str], named: Sequence[str]) -> list[str]:
    """Offline, a source of which nothing is stored has nothing to do, and even an idle step takes time."""
    stored = {dataset.partition("/")[0] for dataset in store.manifest().datasets}
    return [source for source in sources if source in stored or source in named]


@contextmanager
def _history_errors_explained() -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        raise FtcError(
            f"Dagster could not record the run ({error.orig}). Is the disk full? No data is lost."
        ) from error


def _crashes(result: dg.ExecuteInProcessResult) -> Iterator[str]:
    for event in result.get_step_failure_events():
        failure = event.step_failure_data
        if event.step_key == HEALTH.to_python_identifier():
            continue
        if failure.user_failure_data and failure.user_failure_data.description:
            yield failure.user_failure_data.description
        elif error := failure.error:
            yield f"{event.step_key} failed: {(error.cause or error).message.strip()}"
