"""The sensor that calls FTC_WEBHOOK_URL when something has gone wrong."""

import html
import json
from datetime import UTC, timedelta

import dagster as dg
import requests

from ftc_assets import clock
from ftc_assets.catalogue import SOURCES
from ftc_assets.ingestion.status import Status
from ftc_assets.orchestration.runs import our_runs
from ftc_assets.orchestration.upkeep import crashed
from ftc_assets.settings import Settings, revealed
from ftc_assets.storage.manifest import Manifest
from ftc_assets.storage.store import Store

_SECONDS_TO_ANSWER = 20
_RECENT = timedelta(days=1)

Problem = dict[str, str]


def alert_sensors(settings: Settings) -> list[dg.SensorDefinition]:
    sensor = dg.sensor(minimum_interval_seconds=300, default_status=dg.DefaultSensorStatus.RUNNING)
    return [sensor(alerts)] if settings.webhook_url else []


def alerts(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Calls the webhook once for each source or server that fails, source that goes stale, and run that crashes."""
    settings = Settings.load()
    manifest = Store.open(settings).manifest()
    problems = [*_failures(manifest), *_stale_sources(manifest), *_crashed_runs(context.instance)]
    by_key = {f"{problem['subject']} {problem['state']}": problem for problem in problems}
    told = json.loads(context.cursor or "[]")
    if new := [problem for key, problem in by_key.items() if key not in told]:
        _call(revealed(settings.webhook_url), new)
    context.update_cursor(json.dumps(sorted(by_key)))
    return dg.SkipReason(f"Problems: {len(by_key)}. Newly reported: {len(new)}.")


def _failures(manifest: Manifest) -> list[Problem]:
    return [_problem(failure.source or step, "failed", failure.message) for step, failure in manifest.failures.items()]


def _stale_sources(manifest: Manifest) -> list[Problem]:
    return [
        _problem(name, "stale", f"{name} is stale: its last good fetch was on {status.fetched_at:%Y-%m-%d}.")
        for name, source in SOURCES.items()
        if (status := Status.of(source, manifest)).stale
    ]


def _crashed_runs(instance: dg.DagsterInstance) -> list[Problem]:
    recent = dg.RunsFilter(
        statuses=[dg.DagsterRunStatus.FAILURE], updated_after=clock.now().replace(tzinfo=UTC) - _RECENT
    )
    return [
        _problem(run.run_id, "crashed", f"A run of {run.job_name} crashed. Dagster has its log, as {run.run_id}.")
        for run in our_runs(instance, recent)
        if crashed(instance, run)
    ]


def _problem(subject: str, state: str, message: str) -> Problem:
    return {"subject": subject, "state": state, "message": message}


def _call(url: str, problems: list[Problem]) -> None:
    """Posts the problems. If it raises, the next tick tries again. The URL is a secret, so no error names it."""
    # Slack reads <…> in `text` as a link or a mention.
    text = html.escape("\n".join(problem["message"] for problem in problems), quote=False)
    try:
        reply = requests.post(url, json={"text": text, "problems": problems}, timeout=_SECONDS_TO_ANSWER)
        cause = None if reply.ok else f"answered {reply.status_code}"
    except requests.RequestException as error:
        cause = f"cannot be reached ({type(error).__name__})"
    if cause:
        raise dg.Failure(f"FTC_WEBHOOK_URL {cause}.")
