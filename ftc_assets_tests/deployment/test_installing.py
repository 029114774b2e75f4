import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from ftc_assets.cli import main

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def test_only_the_pythons_that_dagster_runs_on_are_accepted():
    accepted = SpecifierSet(PROJECT["requires-python"]).filter(f"3.{minor}" for minor in range(9, 17))
    assert list(accepted) == ["3.11", "3.12", "3.13", "3.14"]


def test_a_newer_python_gets_one_sentence(monkeypatch):
    monkeypatch.setattr("ftc_assets.cli.sys", SimpleNamespace(version_info=(3, 15, 0), exit=sys.exit))
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 to 3\.14"):
        main()


@pytest.mark.parametrize(("system", "machine", "drivers"), [("win32", "ARM64", 0), ("win32", "AMD64", 2)])
def test_postgres_drivers_are_required_only_where_they_have_wheels(system, machine, drivers):
    platform = {"sys_platform": system, "platform_machine": machine}
    needs = [need for need in map(Requirement, PROJECT["dependencies"]) if need.name in ("psycopg", "dagster-postgres")]
    assert sum(not need.marker or need.marker.evaluate(platform) for need in needs) == drivers


def test_without_the_drivers_everything_imports_and_postgres_names_its_extra(ftc):
    script = """
import sys
sys.modules.update(psycopg=None, psycopg2=None, dagster_postgres=None)
import ftc_assets.definitions
from ftc_assets.servers.sql.server import SqlServer
from ftc_assets.settings import Settings
SqlServer(Settings(DB_URI="sqlite://"))
SqlServer(Settings(DB_URI="postgresql://127.0.0.1:9/ftc"))
"""
    with ftc.environment():
        result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "needs the 'postgres' extra" in result.stderr.splitlines()[-1]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="This is not a clone")
def test_a_clone_on_windows_keeps_the_entrypoints_line_ends():
    command = ["git", "-c", "core.autocrlf=true", "cat-file", "--filters", "HEAD:deploy/entrypoint"]
    assert b"\r" not in subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
