"""Drives the product as a user would, in a store of its own."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from unittest import mock

from typer.testing import CliRunner

from ftc_assets import catalogue
from ftc_assets.cli import app
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
from ftc_assets.storage.database import connect, records
from ftc_assets.storage.store import Store


class Ftc:
    def __init__(self, home, mirror=None):
        self.home = home
        self.env = {
            "FTC_HOME": str(home),
            # Nothing listens on port 9, so a test with no publishers reaches nobody.
            "FTC_MIRROR": mirror or "http://127.0.0.1:9",
            "FTC_HTTP_RETRIES": "0",
            "FTC_REQUESTS_PER_SECOND": "10000",
        }

    def __call__(self, *arguments, input=None):
        """Run a command in this process. The result has `exit_code`, `stdout`, `stderr` and `output`."""
        with self.environment():
            return CliRunner().invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False)

    def spawn(self, *arguments, module="ftc_assets", **options):
        """Start a command in a process of its own."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, **options}
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.Popen(command, env=os.environ | self.env, **options)

    def attempt(self, *names, only=False, shared=False, **options):
        """What `ftc run` does, without Dagster's few seconds of bookkeeping. Returns the errors.

        With `shared`, it runs only the steps that draw on several sources. With `names`, it leaves out the report,
        which takes seconds to draw and which `ftc report` draws for itself.
        """
        sources, ran = [None] if shared else catalogue.expand(names or catalogue.GROUPS), {}
        with self.environment():
            settings, chosen = Settings.load(), Options(named=tuple(set(names) & set(sources)), **options)
            for step in catalogue.STEPS:
                if names and step.name == "analysis/report":
                    continue
                if step.source in sources or (not only and ran.keys() & set(step.after)):
                    ran[step.name] = run_step(step, settings, chosen)
        return [outcome.error for outcome in ran.values() if outcome.error]

    def build(self, *names, **options):
        """Like `attempt`, for a run that must succeed."""
        errors = self.attempt(*names, **options)
        assert not errors, "\n".join(errors)

    def sql(self, query, **parameters):
        """Only the tables that it names are opened, as opening them all costs more than most tests do."""
        words = set(re.findall(r"\w+", query))
        named = [one for table in catalogue.TABLES.values() for one in {table, *table.stored_as} if one.name in words]
        with self.environment(), connect(self.store, named, include_personal=True) as database:
            return records(database, query, **parameters)

    def column(self, query, **parameters):
        return [next(iter(row.values())) for row in self.sql(query, **parameters)]

    def value(self, query, **parameters):
        (value,) = self.column(query, **parameters)
        return value

    def organisation(self, org_id):
        return next(iter(self.sql("FROM organisation WHERE id = $id", id=org_id)), None)

    def json(self, *arguments):
        result = self(*arguments, "--format", "json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def parse(self, source, *files):
        result = self("parse", source, *files)
        assert result.exit_code == 0, result.output
        return [json.loads(line) for line in result.stdout.split("\n") if line]

    @property
    def store(self):
        with self.environment():
            return Store.open(Settings.load())

    @contextmanager
    def environment(self):
        with mock.patch.dict(os.environ, self.env):
            yield
