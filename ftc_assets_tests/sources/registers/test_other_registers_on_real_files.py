"""The smaller registers, from the publishers' real files: at the publishers' own URLs, added by hand, and parsed."""

import pytest

from ftc_assets.sources.registers import casc, grid, local_authorities, nhsods
from ftc_assets_tests.support.corpus import expected, real_file, real_files
from ftc_assets_tests.support.expectations import assert_expected_organisations, assert_expected_records
from ftc_assets_tests.support.real_files import COUNCILS, GOVUK, MAIN_FILES, serve_main_file
from ftc_assets_tests.support.registers import records

pytestmark = pytest.mark.slow
OTHER_FILES = [
    ("gor", "gor/government-organisation.csv", 989, 699),
    ("grid", "grid/ror-data-schema1-2022.zip", 4, 4),
    ("lae", "local_authorities/local-authority-eng.csv", 367, None),
    ("lani", "local_authorities/local-authority-nir.csv", 36, 11),
    ("las", "local_authorities/local-authority-sct.csv", 32, 32),
    ("pla", "local_authorities/principal-local-authority.csv", 22, 22),
    ("nhsods", "nhsods/etr-2022-legacy.csv", 218, None),
    ("nhsods", "nhsods/eccg-2026.csv", 320, 159),
    ("nhsods", "nhsods/epraccur-2026.csv", 15389, 12707),
]


def check(found, file, count, active):
    assert len(found) == count
    assert active in (None, sum(record["active"] for record in found.values()))
    assert_expected_records(found, *file.split("/"))


def check_stored(ftc, file, count, active):
    stored, live, rejected = ftc.value(
        "SELECT [count(*), countif(active), (SELECT count(*) FROM rejected_row)] FROM register_record"
    )
    assert (stored, rejected) == (count, 0)
    assert active in (None, live)
    assert_expected_organisations(ftc, *file.split("/"))


@pytest.mark.parametrize(("source", "file", "count", "active"), MAIN_FILES)
def test_the_main_file_alone_is_enough_for_a_download(ftc, publishers, source, file, count, active):
    serve_main_file(publishers, source, real_file(file))
    ftc.build(source, only=True)
    check_stored(ftc, file, count, active)


@pytest.mark.parametrize(("source", "file", "count", "active"), MAIN_FILES + OTHER_FILES)
def test_each_file_can_be_added_by_hand_and_parsed(ftc, source, file, count, active):
    check(records(ftc, source, real_file(file)), file, count, active)
    assert ftc("add", source, real_file(file)).exit_code == 0
    ftc.build(source, only=True, offline=True)
    check_stored(ftc, file, count, active)


def test_clubs_get_their_companies(ftc, publishers):
    for path in real_files("casc/casc*.csv"):
        publishers.serve(f"{casc.FILES}/{path.name}", path)
    ftc.build("casc", only=True)
    check_stored(ftc, *MAIN_FILES[0][1:])
    assert_expected_organisations(ftc, "casc", "casc_company_house.csv")


def test_the_frozen_register_adds_five_government_bodies(ftc):
    bodies = records(ftc, "gor", real_file(GOVUK), real_file("gor/government-organisation.csv"))
    check(bodies, GOVUK, 1267, None)
    assert sum(not body["active"] and not body["dateRemoved"] for body in bodies.values()) == 425 - 249


def test_the_newest_of_a_zenodo_records_zips_is_fetched(ftc, publishers):
    publishers.serve(grid.SEARCH, real_file("grid/zenodo-search-2022.json"))
    publishers.serve(
        f"https://zenodo.org/*/{expected('grid')[-1]['value']}", real_file("grid/ror-data-schema1-2022.zip")
    )
    ftc.build("grid", only=True)
    check_stored(ftc, *OTHER_FILES[1][1:])


def test_only_some_prescribers_are_gp_practices(ftc, publishers):
    for report in ("etr", "eccg", "epraccur"):
        publishers.serve(nhsods.REPORT_URL.format(report), real_file(f"nhsods/{report}-2026.csv"))
    ftc.build("nhsods", only=True)
    assert ftc.value("SELECT [count(*), countif('GP Practice' IN organisationType)] FROM register_record") == [
        15983,
        8189,
    ]


def test_northern_irish_councils_have_the_closed_registers_keys(ftc):
    frozen = records(ftc, "lani", real_file("local_authorities/local-authority-nir.csv"))
    current = records(ftc, "lani", real_file(COUNCILS))
    assert current.keys() == frozen.keys()
    assert all(council["name"] == frozen[key]["name"] for key, council in current.items() if not council["active"])


def test_every_scottish_council_has_its_website(ftc, publishers):
    publishers.serve(local_authorities.LIST_URL, real_file(COUNCILS))
    publishers.serve(local_authorities.WEBSITES_URL, real_file("local_authorities/govuk-local-authorities.csv"))
    ftc.build("las", only=True)
    assert ftc.value("SELECT count(url) FROM organisation") == 32
    assert ftc.organisation("GB-LAS-ABE")["url"] == "https://www.aberdeencity.gov.uk/"


def test_a_register_with_only_a_header_fails(ftc):
    result = ftc("parse", "mutuals", real_file("mutuals/SocietyList-header-only-2022.csv"))
    assert (result.exit_code, "no records" in result.stderr) == (1, True)
