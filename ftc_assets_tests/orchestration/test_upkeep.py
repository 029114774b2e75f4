from pathlib import Path

import dagster as dg
import yaml

from ftc_assets.orchestration import upkeep
from ftc_assets.orchestration.event_log import PooledSqliteEventLog
from ftc_assets.orchestration.instance import open_instance
from ftc_assets_tests.support.charities import charities, offer

ROOT = Path(__file__).parents[2]


def test_the_checkout_the_package_and_a_deployment_give_dagster_the_same_settings():
    checkout, packaged, deployed = (
        yaml.safe_load((ROOT / folder / "dagster.yaml").read_text())
        for folder in (".", "ftc_assets/orchestration", "deploy")
    )
    del deployed["storage"]
    assert checkout == packaged == deployed


def test_nothing_is_left_of_an_old_run_but_each_jobs_latest_and_other_projects_runs_stay(ftc, publishers, monkeypatch):
    offer(publishers, charities(2))
    assert ftc("run", "ccni", "--only").exit_code == 0
    with open_instance(ftc.store) as instance:
        assert isinstance(instance.event_log_storage, PooledSqliteEventLog)
        (ours,) = instance.get_run_ids()
        theirs = instance.add_run(dg.DagsterRun("theirs", status=dg.DagsterRunStatus.SUCCESS))

        def traces():
            check = dg.AssetCheckKey(dg.AssetKey(["ccni", "parsed"]), "fresh")
            results = instance.event_log_storage.get_asset_check_execution_history(check, limit=1)
            return bool(results), any(ftc.home.glob(f"dagster/**/{ours}*"))

        monkeypatch.setattr(upkeep, "RUNS_KEPT", 0)
        upkeep.tidy(instance, ftc.store)
        assert traces() == (True, True)
        later = instance.add_run(dg.DagsterRun(instance.get_run_by_id(ours).job_name, tags=upkeep.OUR_RUNS))
        upkeep.tidy(instance, ftc.store)
        assert traces() == (False, False)
        assert instance.get_run_ids() == [later.run_id, theirs.run_id]
