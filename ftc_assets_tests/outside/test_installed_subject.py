"""A subject in another package. It is found when a process starts, so each command here has a process of its own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest

from ftc_assets import sdk
from ftc_assets_tests.support.servers import postgres_database

PACKAGE = Path(__file__).with_name("ftc_harbours")
PORTS = (PACKAGE / "sample/ports.csv").read_text()
ELSEWHERE = """
import json
from fastapi.testclient import TestClient
from ftc_assets.definitions import defs
from ftc_assets.fetching.sample import replies
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store
from ftc_assets.web.app import create_app

site = TestClient(create_app(Store.open(Settings.load())), "http://127.0.0.1")
assets = [key.to_user_string() for key in defs.resolve_asset_graph().get_all_asset_keys()]
print(json.dumps([assets, site.get("/orgid/GB-PORT-991").text, site.get("/harbours").json(), list(replies())]))
"""
PUBLISH = """
from ftc_assets.catalogue import TABLES
from ftc_assets.servers.sql.server import SqlServer
from ftc_assets.settings import Settings

with SqlServer.open(Settings.load()) as server:
    server.prepare()
    server.publish(TABLES["harbour_berths"])
"""


@pytest.fixture
def installed(ftc, tmp_path):
    """The package and its metadata, laid out as pip does."""
    site = tmp_path / "site-packages"
    (metadata := site / "ftc_harbours-1.0.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: ftc-harbours\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[ftc_assets.subjects]\nharbours = ftc_harbours\n")
    ftc.env |= {"PYTHONPATH": f"{site}{os.pathsep}{Path(sdk.__file__).parents[1]}"}
    return shutil.copytree(PACKAGE, site / PACKAGE.name)


def output(ftc, *arguments, code=0):
    process = ftc.spawn(*arguments)
    printed = process.communicate()[0]
    assert process.returncode == code, printed
    return printed


def script(ftc, code):
    with ftc.environment():
        return subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE, check=True).stdout


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_its_source_shows_wherever_ours_do(ftc, publishers, installed, tmp_path):
    publishers.serve("https://harbours.example/ports.csv", PORTS)
    with postgres_database() as url, psycopg.connect(url, autocommit=True) as postgres:
        ftc.env["DB_URI"] = url
        output(ftc, "run", "harbours", "--only")
        (file := tmp_path / "mine.csv").write_text(f"{PORTS}993,Gullhaven Dock Board,,5\n")
        output(ftc, "add", "harbours", file)
        output(ftc, "run", "harbours", "--offline")
        assert postgres.execute("SELECT sum(berths) FROM harbour_berths").fetchone() == (57,)
        assert postgres.execute("SELECT count(*) FROM organisation WHERE spider = 'harbours'").fetchone() == (3,)

        postgres.execute("CREATE VIEW mine AS SELECT * FROM harbour_berths")
        edit(installed / "tables.py", '"Its berths")', '"Its berths"), Column("depth", INTEGER, "")')
        script(ftc, PUBLISH)
        assert postgres.execute("SELECT count(depth), count(*) FROM harbour_berths, mine").fetchone() == (0, 9)
        postgres.execute("DROP VIEW mine")
        edit(installed / "tables.py", '"depth", INTEGER', '"depth", TEXT')
        script(ftc, PUBLISH)
        assert postgres.execute("SELECT max(lower(depth)), count(*) FROM harbour_berths").fetchone() == (None, 3)

    statuses = json.loads(output(ftc, "status", "--format", "json"))
    assert [status["records"] for status in statuses if status["source"] == "harbours"] == [3]
    assert "GB-PORT-993" in output(ftc, "search", "gullhaven")
    assert output(ftc, "berths") == "57\n"
    assets, page, own_page, sampled = json.loads(script(ftc, ELSEWHERE))
    assert {"harbours/download", "harbours/parsed", "harbours/postcodes"} <= set(assets)
    assert all(text in page for text in ("Saltmouth", ">Berths</h2>", "<dd>40</dd>", 'href="/harbours"'))
    assert own_page == "Ports of every size"
    assert "harbours" in sampled


def test_one_that_cannot_be_imported_is_named(ftc, installed):
    edit(installed / "tables.py", 'key=("org_id",)', 'key=("id",)')
    printed = output(ftc, "sql", "SELECT 1", code=1)
    assert "ftc_harbours cannot be used: tables.py raises ValueError" in printed
    assert "The table harbour_berths has no column id" in printed
    assert "Traceback" not in printed


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("tables.py", "TABLES = (BERTHS,)", "TABLES = (BERTHS)", "'Table' object is not iterable"),
        ("steps.py", 'name="harbours"', 'name="Trust-Ports"', "'Trust-Ports' must be a name of small letters"),
        ("steps.py", "cadence=", 'group="Sea ports", cadence=', "'Sea ports' must be a name of small letters"),
        ("steps.py", "tables, BERTHS)", "tables, sdk.ORGANISATION)", "none that is a view"),
        ("steps.py", "SOURCES =", 'STEPS = [sdk.Step("payment", "", print, "a")]\nSOURCES =', "both called payment"),
        ("steps.py", "tables, BERTHS)", "tables,)", "emits harbour_berths, which is not in its `tables`"),
        ("steps.py", '"org_id": ids, ', "", "emits harbour_berths without org_id"),
        ("steps.py", '"berths": berths', '"berths": rows["Name"]', "the column berths is declared as int64"),
    ],
)
@pytest.mark.slow
def test_a_slip_in_a_subject_is_named_and_is_no_success(ftc, publishers, installed, file, old, new, cause):
    publishers.serve("https://harbours.example/ports.csv", PORTS)
    edit(installed / file, old, new)
    printed = output(ftc, "run", "harbours", "--only", code=1)
    assert cause in printed
    assert "Traceback" not in printed


@pytest.mark.slow
def test_a_section_whose_query_fails_is_named(ftc, publishers, installed):
    publishers.serve("https://harbours.example/ports.csv", PORTS)
    edit(installed / "tables.py", "SELECT berths", "SELECT quays")
    output(ftc, "run", "harbours", "--only")
    org_id = ftc.value("SELECT min(id) FROM organisation WHERE spider = 'harbours'")
    assert "The query of the section 'berths' failed" in output(ftc, "show", org_id, code=1)


def test_a_public_module_can_be_the_first_name_that_is_used():
    subprocess.run([sys.executable, "-c", "from ftc_assets.sdk import values"], check=True)


def test_every_public_name_gives_our_own_thing_of_that_name():
    classes = [one for name in sdk.__all__ if isinstance(one := getattr(sdk, name), type)]
    assert [one for one in classes if not one.__module__.startswith("ftc_assets.")] == []
