import re
import shutil
import threading
from importlib.metadata import version

import pytest

from ftc_assets import catalogue
from ftc_assets.cli import run_progress
from ftc_assets.fetching import network
from ftc_assets.sources.registers import hesa, schools_wales
from ftc_assets_tests.support.govuk import GovUk
from ftc_assets_tests.support.networks import dead_port
from ftc_assets_tests.support.publishers import Answer, main_reply


def planned(result):
    return {name for name in catalogue.SOURCES if re.search(rf"(?m)^\W*{name}\W+fetch", result.stdout)}


def test_the_version_is_printed(ftc):
    assert ftc("--version").stdout == f"ftc-assets {version('ftc-assets')}\n"


def test_a_dry_run_gives_sizes_time_and_disk_and_touches_nothing(ftc, publishers):
    result = ftc("run", "--dry-run")
    assert result.exit_code == 0
    assert {"ccew", "companies", "postcodes", "spending"} <= planned(result)
    assert re.search(r"about [\d.]+ GB, and \d+ minutes.* GB of disk, and .*B is free", result.stdout)
    assert (publishers.requests, ftc.home.exists()) == ([], False)


def test_the_plan_leaves_out_what_is_cached_or_not_in_use(ftc, publishers):
    publishers.serve_sample("ccni")
    ftc.build("ccni", only=True)
    assert {"ccew", "oscr", "ccni"} & planned(ftc("run", "charities", "--dry-run")) == {"ccew", "oscr"}
    assert "companies" not in planned(ftc("run", "charities", "--dry-run"))
    assert planned(ftc("run", "ccni", "--dry-run", "--fresh")) == {"ccni"}
    assert planned(ftc("run", "--dry-run", "--offline")) == set()
    ftc.env["PC_URL"] = "https://postcodes.example/{}"
    assert "postcodes" not in planned(ftc("run", "--dry-run"))


@pytest.mark.parametrize("option", [("--since", "last spring"), ("--publisher", "Ministry of Magic")])
def test_a_dry_run_catches_a_mistake(ftc, option):
    result = ftc("run", "--dry-run", *option)
    assert result.exit_code == 1
    assert option[1] in result.stderr


def test_too_little_disk_is_refused_before_anything_is_asked(ftc, publishers, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=1_500_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    result = ftc("run")
    assert result.exit_code == 1
    assert "has 1.5 GB, and this run needs about" in result.stderr
    assert publishers.requests == []
    assert ftc("run", "charities", "--dry-run").exit_code == 0


@pytest.mark.parametrize("listening", [True, False])
def test_no_network_is_one_message(ftc, listening, monkeypatch):
    monkeypatch.setattr(network, "PATIENCE_SECONDS", 0.2)
    with dead_port(listening) as ftc.env["FTC_MIRROR"]:
        result = ftc("run")
    assert result.exit_code == 1
    assert result.stderr.splitlines()[-1].startswith("There seems to be no network")
    assert len(result.stderr.splitlines()) == 3
    assert "ccew failed: there was no network" in ftc("status").stdout


@pytest.mark.slow
def test_known_walls_fail_no_run_that_does_not_name_them(ftc, publishers, monkeypatch):
    monkeypatch.setattr(catalogue, "expand", lambda _: ["hesa", "schools_wales"])
    publishers.serve_sample()
    publishers.serve(hesa.HESA_URL, status=403)
    publishers.serve(schools_wales.PAGE, status=403)
    result = ftc("run", "--only")
    assert result.exit_code == 0, result.output
    assert result.stderr.startswith("To fetch: ")
    assert all(f"`ftc add {name} FILE...`" in result.output for name in ("hesa", "schools_wales"))
    assert re.search(r"schools_wales .*blocked", result.stdout)
    assert ftc.value("SELECT count(*) FROM organisation WHERE spider = 'hesa'") > 0
    assert ftc("run", "schools_wales", "--only").exit_code == 1


def test_a_piped_run_says_what_it_is_waiting_for(ftc, publishers, monkeypatch):
    told, reply, say = threading.Event(), main_reply("ccni"), run_progress.log.info

    def listen(*words):
        say(*words)
        if "ccni/download" in str(words):
            told.set()

    monkeypatch.setattr(run_progress, "SECONDS_BETWEEN_LINES", 0.05)
    monkeypatch.setattr(run_progress.log, "info", listen)
    publishers.serve(reply.url, lambda _: Answer(reply.body(), 200 if told.wait(60) else 500))
    result = ftc("run", "ccni", "--only")
    assert result.exit_code == 0
    assert re.search(r"Still working after 0:\d\d:\d\d: ccni/download", result.stderr)


@pytest.mark.slow
def test_since_asks_for_no_older_page_or_file_and_a_later_run_still_can(ftc, publishers):
    govuk, content = GovUk(publishers), "Date,Supplier,Amount\n{},Elm Ltd,30000\n"
    govuk.publish("january", {"January-2025.csv": content.format("2025-01-05")}, day=40)
    govuk.publish("june", {"June-2025.csv": content.format("2025-06-05")}, day=190)
    assert ftc("run", "spending", "--only", "--publisher", "hm-treasury", "--since", "1 June 2025").exit_code == 0
    assert not publishers.asked_for("anuary")
    assert ftc.value("SELECT count(*) FROM payment") == 1
    ftc.build("spending", only=True, publishers=("hm-treasury",))
    assert ftc.value("SELECT count(*) FROM payment") == 2


def test_a_publishers_page_leads_to_no_private_address_and_its_wall_fails_no_other(ftc, publishers, tmp_path):
    """Every request goes to the mirror, even if the guard fails."""
    links = '<a href="/may.csv">May 2024</a> <a href="http://localhost:1/june.csv">June 2024</a>'
    publishers.serve("https://fenshire.example/spend", links)
    publishers.serve("https://fenshire.example/may.csv", "Date,Supplier,Amount\n2024-05-05,Elm Ltd,30000\n")
    publishers.serve("https://walled.example/spend", status=202)
    pages = "".join(f'[{name}]\npages = ["https://{name}.example/spend"]\n' for name in ("fenshire", "walled"))
    (tmp_path / "own.toml").write_text(pages, "utf-8")
    ftc.env["FTC_SPENDING_PUBLISHERS"] = "own.toml"
    ftc.build("spending", only=True, publishers=("fenshire", "walled"))
    assert not publishers.asked_for("june.csv")
    assert ftc.value("SELECT count(*) FROM payment") == 1
    assert "`ftc add spending --publisher walled FILE...`" in str(ftc.sql("FROM spending_publisher"))
