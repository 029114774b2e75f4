"""The public bodies and names that no register's files give, with the real registers beside them."""

import json
from datetime import date

import pytest

from ftc_assets.matching.matcher.answers import Query
from ftc_assets.matching.stored import open_matcher
from ftc_assets_tests.support.corpus import expected, real_file
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.identity import ids_of, index_names, relink
from ftc_assets_tests.support.real_files import COUNCILS, GOVUK
from ftc_assets_tests.support.registers import records

pytestmark = pytest.mark.slow
FILES = {
    "nhsods": ("nhsods/etr-2026.csv", "nhsods/eccg-2026.csv", "closed_bodies/succ-2026.csv"),
    "gor": (GOVUK, "gor/government-organisation.csv"),
    "lae": (COUNCILS,),
    "rsl": ("rsl/List_of_Registered_Providers_2017-05-08.xlsx",),
    "hesa": ("hesa/ProviderAllHESAEnhanced.csv",),
}


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    ftc = Ftc(tmp_path_factory.mktemp("closed"))
    for source, files in FILES.items():
        ftc("add", source, *(real_file(file) for file in files))
    ftc.build(*FILES, only=True, offline=True)
    relink(ftc, index=True)
    index_names(ftc)
    return ftc


def labelled(field):
    return {row["id"]: row["value"] for row in expected("closed_bodies") if row["field"].startswith(field)}


def matches(ftc, names, **query):
    answers = open_matcher(ftc.store).match([Query(name, **query) for name in names])
    return {name: one.best.id if one.status == "matched" else "" for name, one in zip(names, answers, strict=True)}


def test_only_the_care_boards_are_read_from_the_report_of_all_sorts(ftc):
    rows = [("QZ9", "NHS FENSHIRE INTEGRATED CARE BOARD"), ("QZ901", "FENSHIRE CANCER ALLIANCE")]
    report = "".join(f'"{code}","{name}"' + ',""' * 25 + "\r\n" for code, name in rows)
    found = records(ftc, "nhsods", "etr.csv", saved("eother.csv", report.encode()))
    assert (found["GB-NHS-QZ9"]["organisationType"][1], "GB-NHS-QZ901" in found) == ("Integrated Care Board", False)


def test_the_bodies_abolished_in_2013_get_their_payments_and_no_others(real):
    abolished = set(real.column("SELECT id FROM body WHERE removed = '2013-03-31' AND id SIMILAR TO 'GB-NHS-[5TQ]..'"))
    assert len(abolished) == 161
    wanted = labelled("is the primary care trust")
    found = {name: org_id for name, org_id in matches(real, wanted).items() if org_id in abolished}
    assert found.items() <= wanted.items()
    assert len(found) >= 0.98 * sum(map(bool, wanted.values()))
    assert not abolished & set(matches(real, ["Leeds", "London", "Surrey", "Devon County Council"]).values())


def test_care_boards_northern_irish_trusts_and_universities_are_found_by_their_usual_names(real):
    wanted = {
        "NHS Kent and Medway ICB": "GB-NHS-QKS",
        "Belfast Health & Social Care Trust": "GB-HSC-BHSCT",
        "IMPERIAL COLLEGE LONDON": "GB-HESA-0132",
    }
    assert matches(real, wanted) == wanted


def test_departments_are_found_by_the_names_that_they_had_when_paid(real):
    wanted = {name: org_id for name, org_id in labelled("id").items() if name != "*"}
    assert matches(real, wanted, paid_on=date(2016, 6, 1)) == wanted


def test_the_expected_successions_and_joins_come_out(real):
    later = "SELECT organisation_id_b[8:] FROM organisation_links WHERE organisation_id_a = $id "
    for org_id, successors in labelled("successors").items():
        assert sorted(real.column(later + "AND relationship = 'successor'", id=org_id)) == json.loads(successors)
    for org_id, other in labelled("same body as").items():
        assert other in ids_of(real, org_id) if other else not any("COH" in one for one in ids_of(real, org_id))
    assert real.value("SELECT count(*) FROM body WHERE register = 'rsl' AND name LIKE '% Council'") == 0


def test_a_live_government_body_is_not_succeeded(real):
    (police,) = real.json("show", "GB-GOR-OT657")
    assert (police["active"], police["successors"]) == (True, [])
