"""Commands import only what they need."""

import subprocess
import sys

import pytest

from ftc_assets.queries import outlines
from ftc_assets_tests.support.charities import charities, offer
from ftc_assets_tests.support.identity import publish, record, relink

PARSERS = {"pandas", "xlsxwriter", "requests", "ftc_assets.sources.registers.ccew"}
SCRIPT = """
import contextlib, sys
from ftc_assets.cli import app
for command in sys.argv[1:]:
    with contextlib.suppress(SystemExit):
        app(command.split())
print(*sys.modules)
"""


def in_a_new_process(ftc, *commands):
    """What the commands printed, and the modules that they imported."""
    with ftc.environment():
        done = subprocess.run([sys.executable, "-c", SCRIPT, *commands], capture_output=True, text=True, check=True)
    *answers, modules = done.stdout.splitlines()
    return "\n".join([*answers, done.stderr]), set(modules.split())


def test_the_outlines_of_the_sources_are_up_to_date():
    assert outlines.FILE.read_text("utf-8") == outlines.generated(), "run: python docs/generate.py"


def test_quick_commands_import_no_parser(ftc, tmp_path):
    publish(ftc, [record("GB-CHC-900001", "Harbour Rescue", spider="ccew")])
    relink(ftc, index=True)
    (file := tmp_path / "CharityExport-01-Jan-2026.csv").write_text("Charity Number")
    printed, modules = in_a_new_process(ftc, "show 1234", "show 900001", "search harbour --source ccew")
    assert all(words in printed for words in ("ccew, ccni", "Harbour Rescue"))
    assert not modules & PARSERS

    printed, modules = in_a_new_process(ftc, f"add oscr {file.name}", "status")
    assert all(words in printed for words in ("Stored 1 file", "not loaded"))
    assert not modules & {*PARSERS, "duckdb"}


@pytest.mark.slow
def test_a_run_with_nothing_to_do_does_not_import_dagster(ftc, publishers):
    offer(publishers, charities(2))
    assert ftc("run", "ccni", "--only").exit_code == 0
    printed, modules = in_a_new_process(ftc, "run ccni --only")

    assert printed.count("using the download of") == 1
    assert "dagster" not in modules


@pytest.mark.slow
def test_a_second_offline_run_of_added_spend_files_does_not_import_dagster(ftc, tmp_path):
    (file := tmp_path / "april.csv").write_text("Date,Supplier,Amount\n15/04/2026,Acme Ltd,30000.00\n")
    assert ftc("add", "spending", file, "--publisher", "Fenshire Council").exit_code == 0
    assert ftc("run", "spending", "--offline").exit_code == 0

    assert "dagster" not in in_a_new_process(ftc, "run spending --offline")[1]
