from unittest import mock

import dagster as dg
import psycopg
import pyarrow as pa
import pytest

from ftc_assets import clock
from ftc_assets.catalogue import PUBLIC_TABLES, STEPS
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
from ftc_assets.storage.database import column_list
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.servers import address


def contents(ftc):
    """Every table, less what tells one run or store from another."""
    found = {}
    for table in PUBLIC_TABLES.values():
        of_the_run = {"scrape_id", "license_info", "person_id", *(["id"] if table.name == "scrape" else [])}
        names = [c.name for c in table.columns if c.name not in of_the_run and not pa.types.is_timestamp(c.type)]
        found[table.name] = ftc.sql(f"SELECT {column_list(names)} FROM {table.name} ORDER BY ALL")
    return found


@pytest.fixture
def on_s3(bucket):
    ftc = Ftc(f"s3://{bucket.name}")
    ftc.env |= bucket.env | {"FTC_SAMPLE": "1"}
    return ftc


def test_every_step_can_run_on_a_machine_that_ran_none_before_it(on_s3, sample, tmp_path):
    for number, step in enumerate(STEPS):
        on_s3.env["FTC_WORKSPACE"] = str(tmp_path / f"machine-{number}")
        with on_s3.environment():
            assert run_step(step, Settings.load(), Options()).error is None
    assert contents(on_s3) == contents(sample)


def test_two_workers_that_share_only_servers_build_what_one_machine_does(deployment, on_s3, sample):
    """For a register and the payments. Dagster takes seconds to hand each step to a worker."""
    deployment.env |= on_s3.env | {"FTC_CELERY_BROKER": address("REDIS")}
    with mock.patch.dict("os.environ", deployment.env), dg.DagsterInstance.get() as instance:
        for name in ("first", "second"):
            deployment.start("worker", [*deployment.services["worker"]["command"], "--hostname", name])
        today = clock.now().date().isoformat()
        command = "dagster asset materialize -m ftc_assets.definitions --select *ccni/parsed,*sql/payment --partition"
        run = deployment.start("daemon", [*command.split(), today])
        deployment.wait_for(lambda: run.poll() == 0)
        events = instance.all_logs(instance.get_run_ids()[0], of_type=dg.DagsterEventType.ENGINE_EVENT)

    described = [event.dagster_event.engine_event_data.metadata for event in events]
    workers = {metadata["Celery worker"].value for metadata in described if "Celery worker" in metadata}
    assert workers == {"celery@first", "celery@second"}
    for query in ("FROM payment ORDER BY ALL", "SELECT id, name FROM organisation WHERE spider = 'ccni' ORDER BY id"):
        assert on_s3.sql(query) == sample.sql(query)
    with psycopg.connect(deployment.env["DB_URI"]) as connection:
        assert connection.execute("SELECT count(*) FROM payment").fetchone() == (
            sample.value("SELECT count(*) FROM payment"),
        )
