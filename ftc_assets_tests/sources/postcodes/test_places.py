"""Giving records their areas from the bulk file."""

import pytest

from ftc_assets.sources.postcodes.editions import PORTAL
from ftc_assets_tests.sources.postcodes.files import ROWS, add_companies, locations, release
from ftc_assets_tests.support.files import saved

POINT = "postcode-lat-long"
FIRST = ["E06000901", "E05900001", "E92000001", "E12000001", "E01900001", POINT]


def run(ftc, **settings):
    ftc.env |= settings
    return ftc.attempt("companies", "postcodes", only=True, offline=True)


@pytest.fixture
def placed(ftc):
    add_companies(ftc, "ze19za", "ZE2 9ZB", "ZE3 9ZC", "ZE9 9ZZ", "BT1 9ZE", street="1 Quay ZE4 9ZD Shetland")
    ftc("add", "postcodes", saved("NSPL_AUG_2026.zip", release()))
    assert run(ftc) == []
    return ftc


def test_location_has_the_shape_that_the_2019_scrapers_gave_it(placed):
    location = placed.organisation("GB-COH-00000001")["location"]
    filled = [{name: value for name, value in area.items() if value is not None} for area in location]
    ward = {"id": "E05900001", "name": "Castle", "geoCode": "E05900001", "geoCodeType": "WD", "countryCode": "GB"}
    assert filled[1] == ward
    assert filled[-1] == {"id": POINT, "latitude": 54.5, "longitude": 0}
    assert [area["geoCodeType"] for area in location] == ["UA", "WD", "ctry", "RGN/GOR", "LSOA", None]


def test_namesake_wards_keep_their_codes_and_terminated_postcodes_are_placed_and_flagged(placed):
    castles = "[area.id FOR area IN location IF area.name = 'Castle']"
    rows = placed.sql(f"SELECT {castles}, postcodeTerminated FROM organisation ORDER BY id")
    assert [tuple(row.values()) for row in rows] == [
        *((["E05900001"], False), (["E05900002"], True), (None, True), (None, None), (None, None))
    ]


def test_any_company_gets_its_region_from_one_join(placed):
    regions = placed.column("SELECT region FROM company LEFT JOIN postcode USING (postcode) ORDER BY id")
    assert regions == ["North East", "South West", None, None, None]


@pytest.mark.slow
def test_northern_irish_postcodes_are_used_only_while_switched_on(placed):
    assert run(placed, FTC_NI_POSTCODES="1") == []
    assert "N09000904" in locations(placed)[-1]
    assert run(placed, FTC_NI_POSTCODES="0") == []
    assert locations(placed)[-1] is None
    assert placed.sql("FROM postcode WHERE postcode LIKE 'BT%'") == []


@pytest.mark.slow
def test_the_field_and_the_areas_can_be_chosen_and_make_no_versions(placed):
    assert run(placed, PC_FIELDS_TO_ADD="['ward', 'gor', 'lsoa11']") == []
    assert locations(placed)[0] == ["E05900001", "E12000001", POINT]
    assert run(placed, PC_FIELD="streetAddress", PC_FIELDS_TO_ADD="lad") == []
    assert locations(placed) == [["S12000903", POINT]] * 5
    assert placed.value("SELECT count(*) FROM organisation_history") == 5


@pytest.mark.parametrize("setting", ["PC_FIELD", "PC_FIELDS_TO_ADD"])
def test_a_wrong_choice_is_named_and_blanks_nothing(placed, setting):
    (error,) = run(placed, **{setting: "shire"})
    assert f"{setting} " in error
    assert "'shire'" in error
    assert locations(placed)[0] == FIRST


def test_a_failed_postcode_source_neither_blocks_a_register_nor_blanks_it(placed, publishers):
    publishers.serve_sample("postcodes")
    publishers.serve(f"{PORTAL}/content/*", "<html>Sign in</html>")
    add_companies(placed, "ZE1 9ZA", "ZE4 9ZD", "ZE3 9ZC", "ZE9 9ZZ", "BT1 9ZE", "ZE1 9ZA")
    (error,) = placed.attempt("companies", "postcodes", only=True, fresh=True)
    assert error.startswith("postcodes is held back")
    now = locations(placed)
    assert (now[0], now[1][0], now[5]) == (FIRST, "S12000903", FIRST)


@pytest.mark.slow
def test_a_postcode_that_a_new_edition_drops_or_garbles_keeps_its_areas(placed):
    before = locations(placed)
    rows = [ROWS[1].replace("51.25", "#REF!"), *ROWS[2:], ROWS[3].replace("ZE4", "ZE5")]
    placed("add", "postcodes", saved("NSPL_NOV_2026.zip", release(rows=rows)))
    assert run(placed) == []
    assert locations(placed) == before
    assert placed.column("SELECT postcode FROM postcode WHERE last_seen IS NOT NULL") == ["ZE1 9ZA"]
    assert placed.column("SELECT id FROM rejected_row") == ["ZE2 9ZB"]


def test_nothing_is_rewritten_when_nothing_changed(placed):
    before = placed.store.manifest().dataset("companies/postcodes")
    assert run(placed) == []
    assert placed.store.manifest().dataset("companies/postcodes") == before


def test_a_register_alone_fetches_no_postcodes_and_places_nothing(ftc, publishers):
    publishers.serve_sample("ccew", "postcodes")
    ftc.build("ccew")
    assert not publishers.asked_for("arcgis")
    assert "ccew/postcodes" not in ftc.store.manifest().datasets


def test_a_registers_own_areas_stay_where_the_postcode_gives_none_of_their_kind(ftc, publishers):
    publishers.serve_sample("schools_gias", "postcodes")
    for fields, kinds in (("ward", ["WD", None, "UA", "RGN/GOR"]), ("laua", ["UA", None, "RGN/GOR"])):
        ftc.env["PC_FIELDS_TO_ADD"] = fields
        ftc.build("schools_gias", "postcodes", only=True)
        assert [area["geoCodeType"] for area in ftc.organisation("GB-EDU-990002")["location"]] == kinds


def test_the_sample_places_every_postcode_in_great_britain(sample):
    unplaced = "SELECT postalCode FROM organisation WHERE postcodeTerminated IS NULL AND postalCode NOT LIKE 'BT%'"
    assert sample.column(unplaced) == []
    assert sample.sql("FROM postcode WHERE postcode LIKE 'BT%'") == []
