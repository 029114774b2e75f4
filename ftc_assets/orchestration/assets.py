"""Makes an asset of each step, and a last asset that fails the run if any of them failed."""

from collections.abc import Generator, Iterator, Sequence
from datetime import date
from typing import Any

import dagster as dg

from ftc_assets.catalogue import SOURCES
from ftc_assets.errors import FtcError
from ftc_assets.ingestion.status import Status
from ftc_assets.orchestration.metadata import ERROR, describe_outcome, describe_table
from ftc_assets.orchestration.options import DAILY, RunOptions, past_day
from ftc_assets.pipeline.attempt import Attempt, Outcome
from ftc_assets.pipeline.step import Run, Step
from ftc_assets.settings import Settings

HEALTH = dg.AssetKey("health")
PUBLISHER_TAG = "ftc/publisher"


def key_of(step_name: str) -> dg.AssetKey:
    return dg.AssetKey.from_user_string(step_name)


def step_asset(step: Step, reports_freshness: bool) -> dg.AssetsDefinition:
    key = key_of(step.name)
    checks = [dg.AssetCheckSpec("succeeded", asset=key, description="It was built, and passed its checks.")]
    if reports_freshness:
        checks.append(dg.AssetCheckSpec("fresh", asset=key, description="The last good fetch is recent enough."))

    @dg.asset(
        key=key,
        description=step.description,
        group_name=_group_of(step),
        deps=[key_of(name) for name in step.after],
        partitions_def=DAILY,
        check_specs=checks,
        io_manager_key="parquet",
        kinds={"python", "parquet"} if step.writes else {"python"},
        metadata=describe_table(step.writes[0]) if step.writes else {},
        op_tags={PUBLISHER_TAG: SOURCES[step.source].publisher} if step.source and step.downloads else {},
    )
    def asset(context: dg.AssetExecutionContext, options: RunOptions) -> Iterator[Any]:
        try:
            with Run.open(step.name, Settings.load(), options.for_run(context)) as run:
                day = past_day(context, run.options)
                outcome = yield from (_audit(step, run, day) if day else _build(step, run))
                yield dg.AssetCheckResult(check_name="succeeded", passed=not outcome.error, description=outcome.error)
                if reports_freshness and step.source:
                    yield _freshness(Status.of(SOURCES[step.source], run.manifest))
        except (FtcError, OSError) as error:
            raise dg.Failure(str(error), allow_retries=False) from None
        # Raising skips everything downstream, so leave that to `health` when it is part of the run.
        if outcome.error and not _runs_health(context):
            raise dg.Failure(outcome.error, allow_retries=False)

    return asset


def health_asset(steps: Sequence[Step]) -> dg.AssetsDefinition:
    @dg.asset(key=HEALTH, group_name="health", deps=[key_of(step.name) for step in steps], partitions_def=DAILY)
    def health(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        """Fails the run, once every other step has finished, if any of them failed or was held back."""
        if errors := errors_in(context.instance, context.run.run_id):
            raise dg.Failure("\n".join(errors), allow_retries=False)
        return dg.MaterializeResult()

    return health


def errors_in(instance: dg.DagsterInstance, run_id: str) -> list[str]:
    entries = instance.all_logs(run_id, of_type=dg.DagsterEventType.ASSET_MATERIALIZATION)
    described = [entry.asset_materialization.metadata for entry in entries if entry.asset_materialization]
    return [str(metadata[ERROR].value) for metadata in described if ERROR in metadata]


def _group_of(step: Step) -> str:
    """The UI labels an asset with the end of its key, so each register needs a box of its own."""
    return f"{step.group}/{step.source}" if step.source and step.group == "registers" else step.group


def _build(step: Step, run: Run) -> Generator[Any, None, Outcome]:
    attempt = Attempt(step, run)
    attempt.build()
    if attempt.needs_publishing:
        yield dg.Output(attempt)
    else:
        yield dg.MaterializeResult(metadata=describe_outcome(attempt))
    return attempt.outcome


def _audit(step: Step, run: Run, day: date) -> Generator[Any, None, Outcome]:
    try:
        outcome = Outcome(step.audit(run, day) if step.audit else f"{day} is past, so nothing is fetched or published")
    except FtcError as error:
        outcome = Outcome("failed", f"{step.source}'s snapshot of {day} fails its checks: {error}")
    if step.audit:
        dg.get_dagster_logger().info("%s: %s", step.name, outcome.summary)
    yield dg.MaterializeResult(
        metadata={"outcome": outcome.summary} | ({ERROR: outcome.error} if outcome.error else {})
    )
    return outcome


def _freshness(status: Status) -> dg.AssetCheckResult:
    fetched = f"Last good fetch: {status.load.fetched_at:%Y-%m-%d %H:%M} UTC." if status.load else "Never loaded."
    return dg.AssetCheckResult(
        check_name="fresh",
        passed=status.load is not None and not status.stale,
        severity=dg.AssetCheckSeverity.WARN,
        description=fetched,
    )


def _runs_health(context: dg.AssetExecutionContext) -> bool:
    steps = context.run.step_keys_to_execute
    return HEALTH in context.job_def.asset_layer.executable_asset_keys and (not steps or "health" in steps)
