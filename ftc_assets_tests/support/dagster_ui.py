"""Drives Dagster through the GraphQL API that its UI uses, with runs executed as they are launched."""

import json
import os
import sys
from contextlib import ExitStack

import dagster as dg
import yaml
from dagster._core.remote_origin import InProcessCodeLocationOrigin
from dagster._core.test_utils import InProcessTestWorkspaceLoadTarget
from dagster._core.types.loadable_target_origin import LoadableTargetOrigin
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster_graphql.test.utils import execute_dagster_graphql

from ftc_assets import clock
from ftc_assets.orchestration.event_log import PooledSqliteEventLog

MODULE = "ftc_assets_tests.support.own_assets"
_REPOSITORY = {"repositoryLocationName": "ftc_assets", "repositoryName": "__repository__"}
_RESULT = """{
    __typename
    ... on LaunchRunSuccess { run { id } }
    ... on PythonError { message errorChain { error { message } } }
    ... on RunConfigValidationInvalid { errors { message } }
}"""


def name_of(key):
    return "/".join(key["path"])


class LaunchError(Exception):
    pass


class DagsterUi(ExitStack):
    def __init__(self, ftc, home, module=MODULE, executor="in_process"):
        super().__init__()
        home.mkdir()
        settings = {
            "run_launcher": {
                "module": "dagster._core.launcher.sync_in_memory_run_launcher",
                "class": "SyncInMemoryRunLauncher",
            },
            "run_coordinator": {"module": "dagster._core.run_coordinator", "class": "DefaultRunCoordinator"},
            "compute_logs": {
                "module": "dagster._core.storage.noop_compute_log_manager",
                "class": "NoOpComputeLogManager",
            },
            "event_log_storage": {
                "module": PooledSqliteEventLog.__module__,
                "class": PooledSqliteEventLog.__name__,
                "config": {"base_dir": str(home / "events")},
            },
            "telemetry": {"enabled": False},
        }
        (home / "dagster.yaml").write_text(yaml.safe_dump(settings))
        self._ftc, self._executor = ftc, executor
        ftc.env |= {"DAGSTER_HOME": str(home), "PYTHONPATH": os.pathsep.join(sys.path)}
        self.enter_context(ftc.environment())
        self.instance = self.enter_context(dg.DagsterInstance.from_config(str(home)))
        origin = InProcessCodeLocationOrigin(LoadableTargetOrigin(module_name=module), location_name="ftc_assets")
        self._workspace = self.enter_context(
            WorkspaceProcessContext(self.instance, InProcessTestWorkspaceLoadTarget(origin))
        )

    def ask(self, query, **variables):
        return execute_dagster_graphql(self._workspace.create_request_context(), query, variables).data

    def launch(self, *assets, job="__ASSET_JOB", day="today", again=None, **options):
        """With `again`, it re-executes that run from the launchpad."""
        day = clock.now().date() if day == "today" else day
        selector = {**_REPOSITORY, "jobName": job}
        if assets:
            selector["assetSelection"] = [{"path": name.split("/")} for name in assets]
        tags = [{"key": "dagster/partition", "value": str(day)}] if day else []
        metadata = {"tags": tags, **({"parentRunId": again.id, "rootRunId": again.id} if again else {})}
        asked = {"selector": selector, "runConfigData": self._config(options), "executionMetadata": metadata}
        mutation = "launchRunReexecution" if again else "launchRun"
        query = f"mutation($asked: ExecutionParams!) {{ result: {mutation}(executionParams: $asked) {_RESULT} }}"
        return self._run(self.ask(query, asked=asked))

    def sensed(self, sensor):
        """The runs that a sensor asks for now, as its page's preview shows them."""
        requests = "evaluationResult { error { message } runRequests { jobName assetSelection { path } } }"
        query = f"""mutation($sensor: SensorSelector!) {{
            tick: sensorDryRun(selectorData: $sensor, cursor: null) {{
                ... on DryRunInstigationTick {{ {requests} }}
                ... on Error {{ message }}
            }}
        }}"""
        tick = self.ask(query, sensor={**_REPOSITORY, "sensorName": sensor})["tick"]
        assert not tick.get("message"), tick
        assert not tick["evaluationResult"]["error"], tick
        return tick["evaluationResult"]["runRequests"]

    def parents(self, job):
        """For each of the job's assets, those that it depends on."""
        query = """query($job: PipelineSelector!) {
            assetNodes(pipeline: $job) { assetKey { path } dependencyKeys { path } }
        }"""
        nodes = self.ask(query, job={**_REPOSITORY, "pipelineName": job})["assetNodes"]
        return {name_of(node["assetKey"]): set(map(name_of, node["dependencyKeys"])) for node in nodes}

    def command(self, *arguments):
        """Runs Dagster's own command, in a process of its own."""
        with self._ftc.spawn(*arguments, "-m", MODULE, module="dagster") as process:
            try:
                process.communicate(timeout=300)
            finally:
                process.kill()
        assert (process.returncode == 0) == self.last_run().succeeded
        return self.last_run()

    def materialize(self, *assets, by_default=False, **options):
        """If `by_default`, the executor is left to Dagster's command."""
        config = json.dumps({"resources": self._config(options)["resources"]} if by_default else self._config(options))
        selection = ["--select", ",".join(assets), "--partition", clock.now().date()]
        return self.command("asset", "materialize", *selection, "--config-json", config)

    def reexecute(self, run, strategy):
        asked = f'{{parentRunId: "{run.id}", strategy: {strategy}}}'
        return self._run(self.ask(f"mutation {{ result: launchRunReexecution(reexecutionParams: {asked}) {_RESULT} }}"))

    def red(self):
        """The assets that the catalogue shows with a failed partition."""
        nodes = self.ask("{ assetNodes { assetKey { path } partitionStats { numFailed } } }")["assetNodes"]
        return {name_of(node["assetKey"]) for node in nodes if (node["partitionStats"] or {}).get("numFailed")}

    def last_run(self):
        return Recorded(self.instance, self.instance.get_run_ids(limit=1)[0])

    def _config(self, options):
        return {"execution": {"config": {self._executor: {}}}, "resources": {"options": {"config": options}}}

    def _run(self, answer):
        if "run" not in answer["result"]:
            raise LaunchError(answer["result"])
        return Recorded(self.instance, answer["result"]["run"]["id"])


class Recorded:
    """What Dagster recorded of a run."""

    def __init__(self, instance, run_id):
        run, entries = instance.get_run_by_id(run_id), instance.all_logs(run_id)
        self.id, self.job, self.succeeded = run_id, run.job_name, run.is_success
        self.selected = list(map(dg.AssetKey.to_user_string, run.asset_selection or ()))
        self.log = "\n".join(entry.message for entry in entries)
        events = [entry.dagster_event for entry in entries if entry.dagster_event]
        built = [entry.asset_materialization for entry in entries if entry.asset_materialization]
        self.built = {each.asset_key.to_user_string(): each for each in built}
        self.failed = {
            e.step_key.replace("__", "/"): str(e.step_failure_data.error) for e in events if e.is_step_failure
        }
        checks = [e.event_specific_data for e in events if e.event_type == dg.DagsterEventType.ASSET_CHECK_EVALUATION]
        self.checks = {check.check_name: check for check in checks}

    def rows(self, asset):
        return self.built[asset].metadata["dagster/row_count"].value
