"""Bodies whose names are alike, and which the matcher must tell apart."""

from datetime import date

import pyarrow as pa
import pytest

from ftc_assets.matching import rows
from ftc_assets.matching.matcher.answers import Matcher, Query
from ftc_assets.matching.matcher.writer import RECORD, build_index

PUBLIC, CLOSED = {"public": True, "active": True}, {"active": False}
REGISTER = {
    "district": {"name": "Quillby District Council", **PUBLIC},
    "county": {"name": "Fenshire County Council", **PUBLIC},
    "loans": {"name": "Tarn Loans Company", **PUBLIC},
    "tarnwick": {"name": "TARNWICK LIMITED"},
    "number 2": {"name": "THE MARLQUIST FAMILY NO 2 CHARITABLE TRUST"},
    "third": {"name": "ASHQUILL INFRASTRUCTURE PARTNERS III LIMITED"},
    "1994": {"name": "HARBYMINSTER ROVERS FOOTBALL CLUB (1994) LIMITED"},
    "women": {"name": "FENWOLD AND DISTRICT WOMENS HOCKEY CLUB"},
    "west": {"name": "WEST FENSHIRE COMMUNITY TRANSPORT ASSOCIATION"},
    "ccl": {"name": "CCL EUROPE LTD"},
    "cip": {"name": "CHILDREN IN POVERTY", "alternate_names": ["CIP"]},
    "site": {"name": "BRINDLES UK LTD", "site": True},
    "ward": {"name": "MARLQUIST COURT", "site": True},
    "trust": {"name": "WHARFEDALE HOSPITALS NHS FOUNDATION TRUST", **PUBLIC},
    "short trust": {"name": "THE DOVEBRIN NHS FOUNDATION TRUST", **PUBLIC},
    "royal borough": {"name": "Royal Borough of Harby upon Fen", **PUBLIC},
    "its arts council": {"name": "ROYAL BOROUGH OF HARBY UPON FEN ARTS COUNCIL"},
    "its charity": {"name": "WHARFEDALE HOSPITALS NHS TRUST", "postcode": "LS1 9ZB", "active": True},
    "university": {"name": "The University of Wharfedale", **PUBLIC},
    "its company": {"name": "UNIVERSITY OF WHARFEDALE", "active": True},
    "pct": {"name": "Fenshire Primary Care Trust", "public": True, "closed": date(2013, 3, 31), **CLOSED},
    "long gone": {"name": "LARKSPUR OUTREACH TRUST", "closed": date(2006, 1, 1), **CLOSED},
    "renamed": {
        "name": "NEWLEAF HAULAGE LIMITED",
        "alternate_names": ["DOVEBRIN HAULAGE LIMITED"],
        "alternate_until": [date(2018, 6, 1)],
        "active": True,
    },
    "took the name": {
        "name": "DOVEBRIN HAULAGE LIMITED",
        "alternate_names": ["SHELF 123 LIMITED"],
        "alternate_until": [date(2018, 6, 1)],
        "active": True,
    },
    "old ministry": {"name": "Department for Coast and Rivers", "public": True, "closed": date(2017, 7, 1), **CLOSED},
    "new ministry": {"name": "Department for Coast and Rivers", "formed": date(2023, 2, 7), **PUBLIC},
}


@pytest.fixture(scope="module")
def matcher(tmp_path_factory):
    path = tmp_path_factory.mktemp("index") / "names.index"
    build_index([pa.Table.from_pylist([{"id": key, **each} for key, each in REGISTER.items()], RECORD.arrow)], path)
    return Matcher(path)


def matched(matcher, name, year=None, **details):
    (answer,) = matcher.match([Query(name, paid_on=year and date(year, 4, 1), **details)])
    return answer.best.id if answer.status == "matched" else None


@pytest.mark.parametrize(
    "name",
    [
        "Quillby and District Council for Voluntary Service",
        "Quillby District Council of Churches",
        "Fenshire County Council Retired Staff Association",
        "Fenshire County Council Sports & Social Club",
        "University of Wharfedale Rugby Club",
        "Fenshire County Council Youth Orchestra",
        *(f"Wharfedale Hospitals NHS Foundation Trust {rest}" for rest in ("Staff Lottery", "Radio", "Volunteers")),
        "Wharfedale Metropolitan University",
        "Quillby Town Council",
        "Quillby District Sports Council",
        "Fenshire County Council Trading Ltd",
        "Tarnwick Limited Employee Benefit Trust",
        "The Marlquist Family No 1 Charitable Trust",
        "Marlquist Family No. One Charitable Trust",
        "Ashquill Infrastructure Partners II Limited",
        "Harbyminster Rovers Football Club (1991) Limited",
        "Harbyminster Rovers Football Club (1991)",
        "Fenwold and District Mens Hockey Club",
        "East Fenshire Community Transport Association",
        "North West Fenshire Community Transport Association",
        "Council of Europe",
        "C I P S",
        "Brindles UK Ltd",
        "Marlquist Court Care Home",
        "Dovebrin Foundation",
    ],
)
def test_a_satellite_a_sibling_or_a_lookalike_that_is_absent_is_not_matched(matcher, name):
    assert matched(matcher, name) is None


@pytest.mark.parametrize(
    ("name", "org_id"),
    [
        ("Fenshire County Council Highways", "county"),
        ("Fenshire County Council Registrars", "county"),
        ("QUILLBY DISTRICT COUNCIL - BUILDING CONTROL", "district"),
        ("Wharfedale Hospitals NHS Foundation Trust Pathology", "trust"),
        ("FENSHIRE PCT COMMISSIONING", "pct"),
        ("Marlquist Family No. 2 Charitable Trust", "number 2"),
        ("Fenshire PCT", "pct"),
        ("TARN LOANS CO LTD (INVEST TO SAVE)", "loans"),
        ("Quillby Borough Council", "district"),
        ("WHARFEDALE HOSPITALS FOUNDATION", "trust"),
        ("ROYAL BOROUGH OF HARBY UPON FEN COUNCIL", "royal borough"),
    ],
)
def test_a_true_department_is_its_body(matcher, name, org_id):
    assert matched(matcher, name) == org_id


def test_a_trust_or_a_university_goes_before_its_charity_or_company(matcher):
    assert matched(matcher, "Wharfedale Hospitals NHS Trust", postcode="LS1 9ZB") == "trust"
    assert matched(matcher, "University of Wharfedale") == "university"


def test_a_public_body_that_alone_has_the_name_is_matched_among_close_neighbours(tmp_path):
    names = [
        f"{bearing} Fenshire Primary Care Trust" for bearing in ("North", "North East", "North West", "Northern", "")
    ]
    answers = index_of(tmp_path, *names, public=[True] * 5).match(
        [Query(name.replace("Primary Care Trust", "PCT")) for name in names], 5
    )
    assert [(answer.best.id, answer.best.score >= 0.95) for answer in answers] == [(name, True) for name in names]
    assert all(sum(each.score for each in answer.candidates) < 1.001 for answer in answers)


def index_of(tmp_path, *names, **columns):
    build_index([pa.table({"id": names, "name": names, **columns})], tmp_path / "index")
    return Matcher(tmp_path / "index")


@pytest.mark.parametrize(
    "typed", ["Fenwold College London (FCL)", "Fenwold College London - FCL", "FCL (Fenwold College London)"]
)
def test_a_public_body_is_matched_with_its_initials_beside_its_name(tmp_path, typed):
    names = "Fenwold College London", "FENWOLD COLLEGE LONDON HOSPITALS NHS TRUST", "FCL ENTERPRISES LIMITED"
    assert matched(index_of(tmp_path, *names, public=[True, True, False]), typed) == names[0]


def test_one_rare_word_finds_a_body_among_many_that_share_a_phrase(tmp_path):
    branches = [f"Citizens Advice Ta{first}{second}ford" for first in "bcdgmp" for second in "aeiouy"]
    others = [f"Quillby Holdings {number}" for number in range(2000)]
    meant = "Tarnwick and District Citizens Advice Bureau"
    (answer,) = index_of(tmp_path, *branches, *others, meant).match([Query("Citizens Advice Tarnwick")])
    assert answer.best.id == meant


@pytest.mark.parametrize(("postcode", "town"), [("SL1 9ZB", "SLOUGH"), ("SN1 9ZB", "SWINDON")])
def test_a_postcode_favours_the_body_that_is_named_after_its_town(tmp_path, postcode, town):
    matcher = index_of(tmp_path, "MARLQUIST WELFARE SOCIETY (SLOUGH)", "MARLQUIST WELFARE SOCIETY (SWINDON)")
    (answer,) = matcher.match([Query("Marlquist Welfare Society", postcode)])
    assert town in answer.candidates[0].name


def test_a_company_that_alone_has_the_name_and_form_is_matched_among_its_satellites(tmp_path):
    names = "ARMS PLC", "ARMS TRUSTEES LIMITED", "ARMS GROUP LIMITED", "ARMS UK LIMITED", "C ARMS LIMITED"
    (answer,) = index_of(tmp_path, *names).match([Query("Arms Public Limited Company")])
    assert (answer.best.id, answer.best.score >= 0.95) == ("ARMS PLC", True)


def test_a_postcode_elsewhere_does_not_undo_a_name_that_one_company_has(tmp_path):
    matcher = index_of(tmp_path, "DOVEBRIN HAULAGE LIMITED", postcode=["LS1 9ZB"])
    assert matched(matcher, "Dovebrin Haulage Ltd", postcode="TR1 9ZB")


@pytest.mark.parametrize("typed", ["Maria Dovebrin (16) Limited", "Maria Dovebrin Connect Holdings Ltd"])
def test_a_sister_company_at_the_same_address_is_not_matched(tmp_path, typed):
    names = "MARIA DOVEBRIN LIMITED", "MARIA DOVEBRIN CONNECT LIMITED"
    (answer,) = index_of(tmp_path, *names, postcode=["LS1 9ZB"] * 2).match([Query(typed, "LS1 9ZB")])
    assert answer.status != "matched"
    assert "another company in its group" in answer.candidates[0].reason


@pytest.mark.parametrize("typed", ["Dovebrin Haulage Ltd 4521", "4521 Dovebrin Haulage Ltd"])
def test_a_ledgers_number_beside_a_name_makes_no_sister_company(tmp_path, typed):
    (answer,) = index_of(tmp_path, "DOVEBRIN HAULAGE LIMITED").match([Query(typed)])
    assert "another company" not in answer.candidates[0].reason


def test_a_charity_in_northern_ireland_is_not_matched_to_a_namesake_paid_in_britain(tmp_path):
    matcher = index_of(tmp_path, "Larkspur Families First", postcode=["BT14 9ZB"])
    asked = [matched(matcher, "Larkspur Families First", postcode=each) for each in ("CV21 9ZB", "BT1 9ZB", None)]
    assert asked == [None, "Larkspur Families First", "Larkspur Families First"]


def test_a_bearing_that_is_run_into_another_word_makes_no_sibling(tmp_path):
    name = "Harby and North East Fenshire Council"
    assert matched(index_of(tmp_path, name), "HARBYANDNORTH EAST FENSHIRE COUNCIL") == name


def test_initials_find_the_body_at_their_postcode_before_names_that_begin_with_them(tmp_path):
    names = "LARKSPUR NORTH EASTERN RAILWAY LIMITED", "LNER COACH ASSOCIATION", "LNER HERITAGE TRUST"
    (answer,) = index_of(tmp_path, *names, postcode=["YO1 9ZB", None, None]).match([Query("LNER", "YO1 9ZB")])
    assert answer.best.id == names[0]


def test_a_body_that_closed_long_before_it_was_paid_is_not_matched(matcher):
    assert matched(matcher, "Larkspur Outreach Trust", 2005) == "long gone"
    assert matched(matcher, "Fenshire PCT", 2014) == "pct"
    (answer,) = matcher.match([Query("Larkspur Outreach Trust", paid_on=date(2024, 4, 1))])
    assert answer.status == "review"
    assert "closed in 2006" in answer.reason


def test_a_name_goes_to_the_body_that_had_it_when_it_was_paid(matcher):
    assert [matched(matcher, "Dovebrin Haulage Ltd", year) for year in (2015, 2020)] == ["renamed", "took the name"]
    ministries = [matched(matcher, "Department for Coast and Rivers", year) for year in (2015, 2024, None)]
    assert ministries == ["old ministry", "new ministry", "new ministry"]
    assert matched(matcher, "Department for Coast and Rivers", 2015, paid_until=date(2024, 4, 1)) is None


def test_several_processes_give_the_answers_of_one(matcher, monkeypatch):
    asked = rows.as_rows([record["name"][:-1] for record in REGISTER.values()])
    alone = rows.answer_rows(matcher, asked, 3)
    monkeypatch.setattr(rows, "_WORTH_A_PROCESS", 5)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    assert rows.answer_rows(matcher, asked, 3) == alone
