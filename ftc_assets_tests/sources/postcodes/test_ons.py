"""Finding and reading the ONS's bulk files."""

import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ftc_assets.sources.postcodes.editions import HUB_SEARCH, PORTAL
from ftc_assets_tests.sources.postcodes.files import NEW, OLD_NSPL, OLD_ONSPD, ROWS, data, release
from ftc_assets_tests.support.corpus import expected, real_file
from ftc_assets_tests.support.files import saved


def parsed(ftc, content, name="NSPL_AUG_2026.zip"):
    return {row["postcode"]: row for row in ftc.parse("postcodes", saved(name, content))}


def test_every_layout_gives_the_same_rows(ftc):
    new, *old = (parsed(ftc, release(header)) for header in (NEW, OLD_NSPL, OLD_ONSPD))
    assert old == [new, new]
    row = new["ZE2 9ZB"]
    assert [row[name] for name in ("cty", "laua", "ward", "lsoa21", "lsoa11", "doterm", "region")] == [
        *("E10000901", "E07000902", "E05900002", "E01900002", None, "2013-06-01", "South West")
    ]


def test_the_zips_three_copies_are_read_once(ftc):
    ftc("add", "postcodes", saved("NSPL_AUG_2026.zip", release()))
    ftc.build("postcodes", only=True, offline=True)
    assert ftc.store.manifest().dataset("postcodes/parsed").state["profiles"]["postcodes"]["records"] == len(ROWS)


def test_the_latest_year_of_a_column_wins_but_censuses_stay_apart(ftc):
    header = "pcds,lad26cd,lad25cd,lsoa11cd,lsoa21cd,lat,long"
    row = parsed(ftc, data(header, ["ZE1 9ZA,E06000026,E06000025,E01000011,E01000021,54,1"]), "any.csv")["ZE1 9ZA"]
    assert (row["laua"], row["lsoa11"], row["lsoa21"]) == ("E06000026", "E01000011", "E01000021")


def test_placeholders_are_null_but_a_longitude_of_zero_is_real(ftc):
    rows = parsed(ftc, data(), "bare.csv")
    assert (rows["ZE1 9ZA"]["cty"], rows["ZE1 9ZA"]["long"]) == (None, 0)
    assert (rows["ZE3 9ZC"]["lat"], rows["ZE3 9ZC"]["long"], rows["ZE3 9ZC"]["region"]) == (None, None, None)
    assert (rows["ZE4 9ZD"]["rgn"], rows["ZE4 9ZD"]["region"]) == (None, "Scotland")


def test_a_file_saved_again_by_a_european_spreadsheet_reads_the_same(ftc):
    resaved = "Postcodes\n\n" + data().decode().replace(",", ";").replace(".", ",").lower()
    assert parsed(ftc, resaved.encode("utf-16"), "mine.csv") == parsed(ftc, data(), "bare.csv")


def test_the_newer_list_of_names_wins(ftc):
    older = {"Ward names and codes UK as at 12_24": "WD24CD,WD24NM\nE05900001,Keep\nS13900003,Sound\n"}
    rows = parsed(ftc, release(**older))
    assert (rows["ZE1 9ZA"]["ward_name"], rows["ZE4 9ZD"]["ward_name"]) == ("Castle", "Sound")


def test_postcodes_outside_the_usual_pattern_are_kept(ftc):
    rows = [ROWS[0].replace("ZE1 9ZA", postcode) for postcode in ("GIR 0AA", "NPT 9ZA")]
    assert list(parsed(ftc, data(rows=rows), "bare.csv")) == ["GIR 0AA", "NPT 9ZA"]


def test_a_file_without_districts_is_refused_by_name(ftc):
    result = ftc("parse", "postcodes", saved("NSPL_AUG_2027.zip", release(NEW.replace("lad26cd", "district"))))
    assert result.exit_code == 1
    assert "NSPL_AUG_2026_UK.csv lacks the required column 'laua'" in result.output


def test_the_second_search_is_tried_and_only_the_onss_newest_data_is_taken(ftc, publishers):
    ours = {"type": "CSV Collection", "owner": "ONSGeography_data"}
    items = [
        {**ours, "id": "guide", "name": "NSPL_NOV_2026.zip", "type": "Document Link"},
        {**ours, "id": "stranger", "name": "NSPL_NOV_2026.zip", "owner": "somebody"},
        {**ours, "id": "again", "name": "NSPL_MAY_2026_(2).zip", "created": 9},
        {**ours, "id": "census", "name": "NSPL_2011_AUG_2026.zip", "created": 8},
        {**ours, "id": "newest", "name": "NSPL_2021_AUG_2026.zip", "created": 7},
    ]
    publishers.serve(HUB_SEARCH, "{}")
    publishers.serve(f"{PORTAL}/search", json.dumps({"results": items}))
    publishers.serve(f"{PORTAL}/content/items/newest/data", release())
    ftc.build("postcodes", only=True)
    assert ftc.value("SELECT count(*) FROM postcode") == 4


def test_the_directory_can_be_chosen(ftc, publishers):
    ftc.env["FTC_POSTCODE_PRODUCT"] = "ONSPD"
    publishers.serve_sample("postcodes")
    (error,) = ftc.attempt("postcodes", only=True)
    assert publishers.asked_for("q=PRD_ONSPD")
    assert "lists no CSV Collection with a name like ONSPD_MAY_2025.zip" in error


@pytest.mark.slow
@pytest.mark.parametrize("file", ["NSPL21_AUG_2024_UK-sample.zip", "ONSPD_JUN_2023_UK_AB.csv"])
def test_real_files_give_the_expected_values(ftc, publishers, file):
    search = "arcgis-hub-search-nspl-2025.json"
    newest = next(row["value"] for row in expected("postcodes") if row["field"] == "newest item id")
    publishers.serve(HUB_SEARCH, real_file(f"postcodes/{search}"))
    publishers.serve(f"{PORTAL}/content/items/{newest}/data", real_file(f"postcodes/{file}"))
    ftc.build("postcodes", only=True)
    assert ftc.value("SELECT distribution[1].title FROM source") == "NSPL_MAY_2025.zip"
    assert ftc.sql("FROM rejected_row") == []
    for row in (row for row in expected("postcodes") if row["file"] == file):
        column = "strftime(doterm, '%Y%m')" if row["field"] == "doterm" else row["field"]
        found = ftc.value(f"SELECT {column}::VARCHAR FROM postcode WHERE postcode = $at", at=row["org_id"])
        assert (found or "null") == row["value"], row
        assert ftc.value("SELECT count(*) FROM postcode") == int(row["organisations"])


@pytest.mark.slow
@given(
    st.dictionaries(
        st.from_regex(r"[AC-PR-UWYZ][A-HK-Y]?[1-9][0-9A-H]? [0-9][ABD-HJ]{2}", fullmatch=True),
        st.tuples(st.floats(49, 61), st.floats(-9, 2), st.none() | st.dates(date(1980, 1, 1), date(2026, 8, 1))),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from([NEW, OLD_NSPL, OLD_ONSPD]),
    st.sampled_from(["", " ", "  "]),
    st.sampled_from([str.upper, str.lower]),
)
@settings(max_examples=12)
def test_any_postcode_comes_out_with_its_own_position_however_it_is_spaced(ftc, listed, header, gap, case):
    rows = [
        case(f"{postcode.replace(' ', gap)},198001,{f'{ended:%Y%m}' if ended else ''},,E06000901,,,,,{lat},{long}")
        for postcode, (lat, long, ended) in listed.items()
    ]
    found = parsed(ftc, data(header, rows), "bare.csv")
    assert {postcode: (row["lat"], row["long"], row["doterm"], row["laua"]) for postcode, row in found.items()} == {
        postcode: (lat, long, ended and f"{ended:%Y-%m}-01", "E06000901")
        for postcode, (lat, long, ended) in listed.items()
    }
