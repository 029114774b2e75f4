import json
import time
from unittest import mock

import dagster as dg
import psycopg
import requests

from ftc_assets.orchestration.automation import changed_sources
from ftc_assets.orchestration.runs import OUR_RUNS
from ftc_assets_tests.support.publishers import main_reply

LOCATION = 'repositoryLocationName: "ftc_assets", repositoryName: "__repository__"'


def test_there_is_no_default_password(compose):
    result = compose("")
    assert result.returncode != 0
    assert "Set POSTGRES_PASSWORD" in result.stderr


def test_every_service_has_a_health_check_and_no_port_faces_the_network(services):
    assert set(services) == {"postgres", "webserver", "daemon", "search", "mongo", "redis", "worker"}
    assert all(service["healthcheck"]["test"] for service in services.values())
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}


def test_the_daemon_launches_a_scheduled_run_and_a_sensor_run(deployment, sample_copy, tmp_path):
    (saved := tmp_path / "saved.csv").write_bytes(main_reply("ccni").body() + b"\n")
    assert sample_copy("add", "ccni", saved).exit_code == 0
    deployment.env["FTC_HOME"] = str(sample_copy.home)
    deployment.start("webserver")
    deployment.wait_for(lambda: deployment.healthy("webserver"))

    with mock.patch.dict("os.environ", deployment.env), dg.DagsterInstance.get() as instance:
        make_overdue("oscr_schedule", deployment, instance)
        mark_as_seen(changed_sources, deployment, instance)
        # Of another source than the schedule's, since the sensor runs it again, and a schedule skips what is running.
        orphan = instance.add_run(dg.DagsterRun("update_casc", status=dg.DagsterRunStatus.STARTING, tags=OUR_RUNS))
        deployment.start("daemon")

        def succeeded(tags, job=None):
            assert "daemon caught an error" not in deployment.logs(whole=True), deployment.logs()
            return instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.SUCCESS], tags=tags, job_name=job))

        deployment.wait_for(lambda: succeeded({"dagster/schedule_name": "oscr_schedule"}))
        deployment.wait_for(lambda: succeeded({"dagster/sensor_name": "daily_sources"}, "update_ccni"))
        assert all("ftc/claim" in run.tags for run in succeeded({})), "a kill of these runs would go unnoticed"
        assert instance.get_run_by_id(orphan.run_id).status == dg.DagsterRunStatus.FAILURE

    deployment.wait_for(lambda: deployment.healthy("daemon"))
    assert {row["source"]: row["origin"] for row in sample_copy.json("status")}["ccni"] != "download"
    with psycopg.connect(deployment.env["DAGSTER_POSTGRES_URL"].replace("+psycopg2", "")) as connection:
        assert {("update_oscr",), ("update_ccni",)} <= set(connection.execute("SELECT pipeline_name FROM runs"))


def make_overdue(schedule, deployment, instance):
    """As if it had been on for weeks, so that the daemon owes it a run."""
    mutate(deployment, f'resetSchedule(scheduleSelector: {{{LOCATION}, scheduleName: "{schedule}"}})')
    (state,) = instance.all_instigator_state()
    weeks_ago = time.time() - 40 * 86400
    instance.update_instigator_state(state.with_data(state.instigator_data._replace(start_timestamp=weeks_ago)))


def mark_as_seen(sensor, deployment, instance):
    """As after a tick. Its first would launch every shared asset, each in a process of its own, which takes minutes."""
    sensor(context := dg.build_sensor_context(instance))
    selector = f'{{{LOCATION}, sensorName: "{sensor.__name__}"}}'
    mutate(deployment, f"setSensorCursor(sensorSelector: {selector}, cursor: {json.dumps(context.cursor)})")


def mutate(deployment, call):
    query = f"mutation {{ done: {call} {{ __typename }} }}"
    reply = requests.post(f"http://127.0.0.1:{deployment.port}/graphql", json={"query": query})
    assert "Error" not in reply.json()["data"]["done"]["__typename"], reply.text
