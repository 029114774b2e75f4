import json
from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest
import time_machine

from ftc_assets.orchestration.alerts import alert_sensors
from ftc_assets.orchestration.runs import OUR_RUNS
from ftc_assets.settings import Settings

HOOK = "https://hooks.example/secret-path"


@pytest.fixture
def tick(ftc, publishers, instance):
    """Evaluates the sensor, and returns the subject and state of each problem that it sent."""
    ftc.env["FTC_WEBHOOK_URL"] = HOOK.replace("https:/", publishers.url)
    publishers.serve(HOOK, method="POST")
    context = dg.build_sensor_context(instance)

    def evaluate():
        publishers.requests.clear()
        with ftc.environment():
            (sensor,) = alert_sensors(Settings.load())
            sensor(context)
        problems = [problem for call in publishers.asked_for(HOOK) for problem in json.loads(call.body)["problems"]]
        return [(problem["subject"], problem["state"]) for problem in problems]

    return evaluate


def test_a_failure_is_reported_once_and_then_staleness(ftc, publishers, tick):
    assert tick() == []
    assert ftc.attempt("ccni", only=True)
    assert tick() == [("ccni", "failed")]
    assert tick() == []

    publishers.serve_sample("ccni")
    ftc.build("ccni", only=True)
    assert tick() == []
    with time_machine.travel(datetime.now(UTC) + timedelta(days=400)):
        assert tick() == [("ccni", "stale")]


def test_a_call_that_fails_is_made_again_and_keeps_the_url_secret(ftc, publishers, tick):
    ftc.attempt("ccni", only=True)
    publishers.serve(HOOK, method="POST", status=503)
    with pytest.raises(dg.Failure, match=r"^FTC_WEBHOOK_URL answered 503\.$"):
        tick()
    publishers.serve(HOOK, method="POST")
    assert tick() == [("ccni", "failed")]


def test_a_run_that_crashed_is_reported_and_one_that_explained_itself_is_not(instance, tick):
    def run_raising(error, tags=OUR_RUNS):
        @dg.asset
        def step():
            raise error

        return dg.materialize([step], instance=instance, tags=tags, raise_on_error=False).run_id

    run_raising(dg.Failure("It is in the manifest."))
    run_raising(ValueError("Another project's."), tags={})
    crashed = run_raising(MemoryError())
    assert tick() == [(crashed, "crashed")]
