"""Giving records their areas from the API at PC_URL."""

import json
from datetime import timedelta

import pytest
import time_machine

from ftc_assets import clock
from ftc_assets_tests.sources.postcodes.files import add_companies, locations
from ftc_assets_tests.support.corpus import expected, real_file

API = "https://postcodes.example/postcodes/{}.json"


def reply(**attributes):
    return json.dumps({"data": {"attributes": {"lat": 54.5, "long": 0, **attributes}}})


@pytest.fixture
def api(ftc, publishers):
    ftc.env |= {"PC_URL": API, "PC_FIELDS_TO_ADD": "cty,laua"}
    answer = reply(lad="E06000902", lad_name="New", laua="E07000901", laua_name="Old", cty="E99999999", oac11={})
    publishers.serve(API.format("ZE1 9ZA"), answer)
    publishers.serve(API.format("BD23 9ZA"), reply(laua="E06000065", laua_name="", doterm="2013-06-01"))
    return lambda: [request.url.rpartition("/")[2] for request in publishers.asked_for("postcodes.example")]


@pytest.mark.slow
def test_each_postcode_is_asked_about_once_across_records_registers_and_runs(ftc, publishers, api):
    publishers.serve_sample("ccew", "postcodes")
    add_companies(ftc, "ZE1 9ZA", "ze19za", "BD23 9ZA", "ZE9 9ZZ", "BT1 9ZE")
    ftc.build("companies", "postcodes", only=True)
    assert sorted(api()) == ["BD23%209ZA.json", "ZE1%209ZA.json", "ZE9%209ZZ.json"]
    assert [ids and ids[0] for ids in locations(ftc)] == ["E06000902", "E06000902", "E06000065", None, None]
    assert ftc.column("SELECT postcodeTerminated FROM organisation ORDER BY id")[1:4] == [False, True, None]
    assert ftc.column("SELECT laua_name FROM postcode ORDER BY postcode") == [None, "New"]

    add_companies(ftc, "ZE9 9ZZ", "ZE1 9ZA", "BD23 9ZA", "ZE1 9ZA", "BT1 9ZE")
    ftc.build("companies", "ccew", only=True)
    assert len(api()) == len(set(api())) > 3
    assert not publishers.asked_for("arcgis")


def test_a_failed_request_is_reported_and_tried_again_and_blanks_nothing(ftc, publishers, api):
    add_companies(ftc, "ZE1 9ZA")
    ftc.build("companies", only=True)
    add_companies(ftc, "ZE1 9ZA", "BD23 9ZA")
    publishers.serve(API.format("*"), status=503)
    (error,) = ftc.attempt("companies", only=True, fresh=True)
    assert "records are published, but some are not placed" in error
    assert "HTTP 503" in error
    assert [bool(ids) for ids in locations(ftc)] == [True, False]

    publishers.serve(API.format("BD23 9ZA"), reply())
    ftc.build("companies", only=True)
    assert all(locations(ftc))


def test_an_api_that_is_down_is_not_asked_about_every_postcode(ftc, publishers, api):
    add_companies(ftc, *(f"ZE{n} 9ZA" for n in range(1, 60)))
    publishers.serve(API.format("*"), "{}")
    (error,) = ftc.attempt("companies", only=True)
    assert "12 look-ups failed" in error
    assert len(api()) == 12


def test_a_postcode_that_the_api_forgets_keeps_its_areas(ftc, publishers, api):
    add_companies(ftc, "ZE1 9ZA")
    ftc.build("companies", only=True)
    add_companies(ftc, "ZE1 9ZA")
    publishers.serve(API.format("*"), status=404)
    ftc.build("companies", only=True, fresh=True)
    assert len(api()) == 2
    assert locations(ftc)[0][0] == "E06000902"


def test_an_unknown_postcode_is_asked_about_again_after_the_next_edition(ftc, publishers, api):
    add_companies(ftc, "ZE9 9ZZ")
    ftc.build("companies", only=True)
    publishers.serve(API.format("ZE9 9ZZ"), reply())
    with time_machine.travel(clock.now() + timedelta(days=100)):
        add_companies(ftc, "ZE9 9ZZ")
        ftc.build("companies", only=True)
    assert all(locations(ftc))


def test_an_offline_run_asks_nothing_and_the_next_run_catches_up(ftc, api):
    add_companies(ftc, "ZE1 9ZA")
    ftc.build("companies", only=True, offline=True)
    assert not api()
    ftc.build("companies", only=True)
    assert all(locations(ftc))


def test_a_real_reply_gives_the_expected_values(ftc, publishers, api):
    file = "findthatpostcode-SW1A1AA-2026-06.json"
    publishers.serve(API.format("SW1A 1AA"), real_file(f"postcodes/{file}"))
    add_companies(ftc, "SW1A 1AA")
    ftc.build("companies", only=True)
    (found,) = ftc.sql("FROM postcode")
    wanted = {row["field"]: row["value"] for row in expected("postcodes") if row["file"] == file}
    assert {field: str(found[field]) for field in wanted} == wanted
