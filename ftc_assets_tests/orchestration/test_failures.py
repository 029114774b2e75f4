"""A failure is red until it is mended, and no run reports success for work that it did not do."""

from datetime import timedelta

import dagster as dg
import pytest
import time_machine

from ftc_assets import clock
from ftc_assets.definitions import defs, everything
from ftc_assets_tests.support.charities import URL, charities, offer
from ftc_assets_tests.support.dagster_ui import LaunchError

CCNI = ["ccni/download", "ccni/parsed"]
OSCR = ["oscr/download", "oscr/parsed"]


def test_dagsters_own_command_fails_with_a_source_and_the_steps_after_it_go_on(ui, publishers):
    publishers.serve_sample("oscr")
    run = ui.materialize(*CCNI, *OSCR, "organisation", "names", by_default=True)

    assert not run.succeeded
    assert set(run.failed) == ui.red() == set(CCNI)
    assert run.rows("names") == run.rows("oscr/parsed") > 0


def test_from_python_execute_job_goes_on_after_a_failure_and_materialize_says_that_it_cannot(ftc, publishers, instance):
    publishers.serve_sample("oscr")
    keys, today = list(map(dg.AssetKey.from_user_string, [*CCNI, *OSCR, "organisation"])), str(clock.now().date())
    with ftc.environment():
        with pytest.raises(dg.Failure, match=r"(?s)ccni failed.*do not run.*`dg\.execute_job`"):
            dg.materialize(defs.assets, resources=defs.resources, selection=keys, partition_key=today)
        config = {"execution": {"config": {"threads": {}}}}
        result = dg.execute_job(dg.reconstructable(everything), instance, config, asset_selection=keys)
    assert not result.success
    assert {event.asset_key for event in result.get_asset_materialization_events()} == set(keys[2:])


def test_a_day_that_failed_is_no_longer_red_once_a_later_one_succeeds(ui, publishers):
    with time_machine.travel(clock.now() - timedelta(days=2)):
        ui.launch(*CCNI)
    assert ui.red() == set(CCNI)
    offer(publishers, charities(2))
    ui.launch(*CCNI)
    assert ui.red() == set()


def test_a_source_stays_red_until_it_recovers(ui, publishers):
    publishers.serve_sample("oscr")
    ui.launch(job="update_ccni")
    assert ui.launch(job="update_oscr").succeeded
    assert not ui.launch(*CCNI, offline=True).succeeded
    assert ui.red() == set(CCNI)

    offer(publishers, charities(2))
    assert ui.launch(job="update_ccni").succeeded
    assert ui.red() == set()


def test_a_failure_of_the_users_own_still_stops_what_follows_it(ui, ftc, publishers):
    offer(publishers, charities(2))
    ftc.build("ccni", only=True)
    run = ui.launch("broken", "organisation", "after_broken")
    assert (set(run.failed), set(run.built)) == ({"broken"}, {"organisation"})


@pytest.mark.parametrize(
    ("strategy", "answer"),
    [("FROM_FAILURE", {"content": "Reg charity number\n"}), ("FROM_ASSET_FAILURE", {"status": 500}), ("ALL_STEPS", {})],
)
def test_re_executing_fetches_a_broken_source_again_even_days_later(ui, ftc, publishers, strategy, answer):
    offer(publishers, charities(2))
    ftc.build("ccni", only=True)
    publishers.serve(URL, **answer)
    with time_machine.travel(clock.now() + timedelta(hours=4)):
        failed = ui.launch(*CCNI, day=(clock.now() - timedelta(hours=4)).date())
    assert "ccni/parsed" in failed.failed

    offer(publishers, charities(3))
    with time_machine.travel(clock.now() + timedelta(days=3)):
        assert ui.reexecute(failed, strategy).rows("ccni/parsed") == 3
    assert not ftc.store.manifest().failures
    assert ui.red() == set()


def test_a_run_of_the_command_is_named_and_can_be_re_executed(ui, ftc, publishers):
    result = ftc("run", "ccni", "--only")
    assert result.exit_code == 1
    assert "dagster" not in result.stderr.replace(str(ftc.home), "")
    failed = ui.last_run()
    assert failed.job == "ftc_run"
    assert ui.red() >= set(CCNI)

    offer(publishers, charities(3))
    assert ui.reexecute(failed, "FROM_FAILURE").rows("ccni/parsed") == 3
    assert ui.red() == set()


def test_a_load_that_is_held_back_fails_its_check_with_the_figures(ui, publishers):
    offer(publishers, charities(40))
    good = (first := ui.launch(*CCNI)).checks
    assert {check.target_materialization_data.run_id for check in good.values()} == {first.id}
    assert {name for name, check in good.items() if check.passed} >= {"size", "columns", "set_aside", "fresh"}
    assert [figure.value for figure in good["size"].metadata.values()] == [40]

    offer(publishers, charities(10))
    size = ui.launch(*CCNI, fresh=True).checks["size"]
    assert (size.passed, size.metadata["records"].value, size.metadata["records out of"].value) == (False, 30, 40)
    assert ui.red() == {"ccni/parsed"}


@pytest.mark.parametrize("asset", ["oscr/parsed", "organisation"])
def test_an_asset_with_nothing_to_be_built_from_fails(ui, asset):
    run = ui.launch(asset)
    assert "has nothing to be built from" in run.failed[asset]
    assert not run.built


def test_a_source_that_is_not_in_use_is_not_marked_as_built_and_holds_nothing_up(ui, ftc, publishers):
    offer(publishers, charities(2))
    ftc.build("ccni", only=True)
    run = ui.launch(*CCNI, *OSCR, "organisation", offline=True)
    assert run.succeeded, run.failed
    assert set(run.built) == {*CCNI, "organisation"}


def test_a_mistyped_publisher_is_a_config_error_and_no_fault_of_the_source(ui, ftc):
    with pytest.raises(LaunchError, match=r"resources\.options is wrong.*ministreal"):
        ui.launch(job="update_spending", publishers=["ministreal"])
    assert not ui.instance.get_runs()
    assert not ftc.store.manifest().failures
