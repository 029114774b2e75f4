import json

import pytest

from ftc_assets.fetching.sample import SAMPLE_FOLDER
from ftc_assets.sources.registers import gor
from ftc_assets_tests.support.registers import edited, links, records, refusal

BODIES = json.loads((SAMPLE_FOLDER / "gor/organisations.json").read_text())["results"]


def serve_pages(publishers, *pages):
    for number, results in enumerate(pages, 1):
        following = {"next_page_url": f"{gor.API}?page={number + 1}"} if number < len(pages) else {}
        page = {"results": results, "total": 9, "pages": len(pages), **following}
        publishers.serve(f"{gor.API}?page={number}", json.dumps(page))


def test_pages_are_followed_and_references_resolved_across_them(ftc, publishers):
    serve_pages(publishers, BODIES[:4], BODIES[4:8], BODIES[8:])
    ftc.build("gor", only=True)
    assert len(publishers.asked_for(gor.API)) == 3
    assert ftc.organisation("GB-GOR-OT9909")["parent"] == "GB-GOR-EA9904"
    assert ftc.organisation("GB-GOR-PB9906")["parent"] == "GB-GOR-D9902"
    assert links(ftc) == {"GB-GOR-D9901 parent GB-GOR-PB9906", "GB-GOR-D9903 successor GB-GOR-D9901"}


@pytest.mark.parametrize(
    ("reason", "kind", "renamed"),
    [
        ("changed_name", "Executive agency", True),
        ("changed_name", "Ministerial department", False),
        ("merged", "Executive agency", False),
    ],
)
def test_only_a_change_of_name_outside_the_ministries_is_a_renaming(ftc, publishers, reason, kind, renamed):
    bodies = json.loads(json.dumps(BODIES).replace('"merged"', f'"{reason}"'))
    serve_pages(publishers, [body | {"format": kind} for body in bodies])
    ftc.build("gor", only=True)
    described = ftc.column("SELECT description FROM register_link WHERE relationship = 'successor'")
    assert described == ["Renamed" if renamed else None]


@pytest.mark.parametrize("pages", [(BODIES[:8],), (BODIES[:5], BODIES[4:8]), (BODIES[:8], [])])
def test_pages_that_fall_short_of_the_total_are_refused(ftc, publishers, pages):
    serve_pages(publishers, *pages)
    (error,) = ftc.attempt("gor", only=True)
    assert "has 8 of the 9 organisations" in error


def test_pages_that_lead_in_a_circle_are_read_once(ftc, publishers):
    publishers.serve(gor.API, json.dumps({"results": BODIES[:3], "total": 9, "next_page_url": f"{gor.API}?page=1"}))
    (error,) = ftc.attempt("gor", only=True)
    assert "has 3 of the 9" in error
    assert len(publishers.requests) == 1


def test_every_closed_body_is_inactive_with_its_reason_and_local_day(ftc):
    bodies = records(ftc, "gor", "organisations.json", "government-organisation.csv")
    closed = {key[7:]: (body["status"], body["dateRemoved"]) for key, body in bodies.items() if not body["active"]}
    assert closed == {
        "D9903": ("closed: merged", "2020-09-02"),
        "OT9907": ("closed: devolved", "2012-07-01"),
        "OT9908": ("closed: no_longer_exists", "2009-01-01"),
    }


def test_the_frozen_copy_adds_dates_and_its_own_few_bodies_but_no_names(ftc):
    frozen = edited("gor/government-organisation.csv", ("OT9907", "OT559"), ("OT9908", "OT1"))
    bodies = records(ftc, "gor", "organisations.json", frozen)
    renamed = bodies["GB-GOR-D9903"]
    assert (renamed["name"], renamed["dateRegistered"]) == ("Department for Inland Waters", "1997-05-06")
    assert "GB-GOR-OT559" in bodies
    assert "GB-GOR-OT1" not in bodies


def test_pages_that_share_an_id_are_merged_with_a_warning(ftc):
    file = edited("gor/organisations.json", ("OT9908", "OT9909"))
    body = records(ftc, "gor", file)["GB-GOR-OT9909"]
    assert (body["name"], body["alternateName"]) == ("Tidal Survey Unit", ["Parish Records Advisory Panel"])
    assert {"GB-GOVUK-tidal-survey-unit", "GB-GOVUK-parish-records-advisory-panel"} < set(body["orgIDs"])
    assert "share the id OT9909" in ftc("parse", "gor", file).stderr


@pytest.mark.parametrize("field", ["analytics_identifier", "title", "govuk_status", "results"])
def test_a_renamed_field_is_named(ftc, field):
    assert f"{field}'" in refusal(ftc, "gor", edited("gor/organisations.json", (f'"{field}"', '"other"')))
