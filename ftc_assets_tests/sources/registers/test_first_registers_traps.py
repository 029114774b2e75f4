"""The traps in ccew, oscr, ccni, companies and schools_gias, on the sample's invented rows."""

import json
from datetime import UTC, date, datetime

import pytest

from ftc_assets.sources.registers import ccni, companies, schools_gias
from ftc_assets_tests.support.publishers import main_reply


def records(ftc, source, *files):
    return {record["id"]: record for record in ftc.parse(source, *(files or [main_reply(source).file]))}


def edited(source, tmp_path, old, new):
    original = main_reply(source).file
    assert old in original.read_bytes()
    (copy := tmp_path / original.name).write_bytes(original.read_bytes().replace(old, new))
    return copy


def test_ccew_gives_a_charity_its_registered_name_whichever_branch_comes_first(ftc, tmp_path):
    rows = json.loads(main_reply("ccew").file.read_bytes())
    (reversed_file := tmp_path / "reversed.json").write_text(json.dumps(rows[::-1]))
    for charities in (records(ftc, "ccew"), records(ftc, "ccew", reversed_file)):
        assert (charities["GB-CHC-9000004"]["name"], charities["GB-CHC-9000004"]["active"]) == ("HARBOUR RESCUE", True)


def test_ccew_joins_its_tables_and_drops_placeholder_company_numbers(ftc):
    charities = records(ftc, "ccew", *main_reply("ccew").file.parent.glob("*.json"))
    assert charities["GB-CHC-9000004"]["alternateName"] == []
    assert charities["GB-CHC-9000001"]["orgIDs"] == ["GB-CHC-9000001", "GB-COH-09900101"]
    assert charities["GB-CHC-9000008"]["orgIDs"] == ["GB-CHC-9000008"]
    assert charities["GB-CHC-9000005"]["description"] == "To advance reading among adults in the Fens."
    assert charities["GB-CHC-9000005"]["latestIncome"] == 0
    assert "Charitable Incorporated Organisation - Foundation" in charities["GB-CHC-9000002"]["organisationType"]
    assert (charities["GB-CHC-9000007"]["addressRegion"], charities["GB-CHC-9000007"]["addressCountry"]) == (
        "West Midlands",
        None,
    )


def test_oscr_keeps_every_live_status_and_makes_no_company_id(ftc):
    charities = records(ftc, "oscr")
    assert all(charity["active"] and charity["orgIDs"] == [org_id] for org_id, charity in charities.items())
    assert charities["GB-SC-SC990005"]["name"] == "Clydeside Carers"
    assert charities["GB-SC-SC990002"]["parent"] == "Harbour Rescue"
    kirk = charities["GB-SC-SC990006"]
    assert [kirk[field] for field in ("postalCode", "streetAddress", "latestIncomeDate")] == [None] * 3


def test_oscr_lets_the_current_register_win_over_the_former(ftc, tmp_path):
    former = next(main_reply("oscr").file.parent.glob("*Removed*"))
    (copy := tmp_path / former.name).write_bytes(former.read_bytes().replace(b"SC990020", b"SC990001"))
    charities = records(ftc, "oscr", copy, main_reply("oscr").file)
    assert charities["GB-SC-SC990001"]["active"]
    assert (charities["GB-SC-SC990021"]["active"], charities["GB-SC-SC990021"]["dateRemoved"]) == (False, "2022-01-17")


def test_oscr_sets_aside_a_shifted_row(ftc, tmp_path):
    shifted = edited("oscr", tmp_path, b",Cross Border", b",'It carries out activities or services itself'")
    assert "row 3 was set aside: has its cells shifted" in ftc("parse", "oscr", shifted).stderr


def test_ccni_company_numbers_are_northern_irish_and_an_unfiled_income_is_missing(ftc):
    charities = records(ftc, "ccni")
    numbers = [charities[f"GB-NIC-10990{n}"]["companyNumber"] for n in (1, 2, 3, 8)]
    assert numbers == ["NI990123", None, None, "NI009492"]
    assert charities["GB-NIC-109902"]["latestIncome"] is None
    assert charities["GB-NIC-109903"]["name"] == "Foyle Women's Network"
    assert charities["GB-NIC-109901"]["postalCode"] == "BT28 9ZA"


def test_ccni_finds_a_new_page_id_when_the_old_one_fails(ftc, publishers):
    new_id = "11111111-2222-3333-4444-555555555555"
    config = f"{{&amp;quot;homePageId&amp;quot;:&amp;quot;{new_id}&amp;quot;}}"
    publishers.serve(ccni.SEARCH_PAGE, f'<div data-config="{config}"></div>')
    publishers.serve(ccni.EXPORT.format(new_id), main_reply("ccni").file)
    ftc.build("ccni", only=True)
    assert ftc.value("SELECT count(*) FROM organisation") == 8


def test_companies_keeps_an_unknown_category_and_a_company_that_has_gone(ftc, tmp_path, time_machine):
    time_machine.move_to(datetime(2027, 3, 9, tzinfo=UTC))
    ftc("add", "companies", edited("companies", tmp_path, b"Public Limited Company", b"A Kind Not Yet Invented"))
    ftc.build("companies", only=True, offline=True)
    assert ftc.value("SELECT category FROM company WHERE number = '09900202'") == "A Kind Not Yet Invented"

    time_machine.move_to(datetime(2027, 4, 9, tzinfo=UTC))
    ftc("add", "companies", edited("companies", tmp_path, b'"09900201"', b'"09900999"'))
    ftc.build("companies", only=True, offline=True)
    (gone,) = ftc.sql("FROM company WHERE last_seen IS NOT NULL")
    assert (gone["number"], gone["last_seen"].date()) == ("09900201", date(2027, 3, 9))
    assert (gone["previous_names"], gone["sic_codes"]) == (["KESTREL SOFTWARE LIMITED"], ["62020"])


def test_companies_lists_a_company_once_however_many_parts_repeat_it(ftc, tmp_path):
    for part in (1, 2):
        (tmp_path / f"BasicCompanyData-2026-12-01-part{part}_2.csv").write_bytes(
            main_reply("companies").file.read_bytes()
        )
    ftc("add", "companies", *tmp_path.glob("Basic*"))
    ftc.build("companies", only=True, offline=True)
    assert ftc.value("SELECT [(SELECT count(*) FROM organisation), count(*)] FROM company") == [10, 16]


def test_companies_drops_the_filler_date_of_a_stub(ftc):
    assert records(ftc, "companies")["GB-COH-IP99901R"]["dateRegistered"] is None


def test_companies_says_so_when_the_page_lists_no_files(ftc, publishers):
    publishers.serve(companies.PAGE, "<html><a href='data.xlsx'>Data</a></html>")
    assert "no links to BasicCompanyData files" in ftc.attempt("companies", only=True)[0]


@pytest.mark.parametrize("status", [404, 500])
def test_schools_gias_steps_back_to_the_latest_file_but_never_past_its_last(ftc, publishers, time_machine, status):
    time_machine.move_to(datetime(2027, 3, 9, tzinfo=UTC))
    publishers.serve(f"{schools_gias.DOWNLOADS}/edubasealldata*", status=status)
    publishers.serve(f"{schools_gias.DOWNLOADS}/edubasealldata20270306.csv", main_reply("schools_gias").file)
    ftc.build("schools_gias", only=True)
    assert ftc.organisation("GB-EDU-990004")["name"] == "King’s Meadow School"

    publishers.serve(f"{schools_gias.DOWNLOADS}/edubasealldata*", status=status)
    publishers.serve(f"{schools_gias.DOWNLOADS}/edubasealldata20270305.csv", main_reply("schools_gias").file)
    assert f"20270309.csv answered HTTP {status}" in ftc.attempt("schools_gias", only=True, fresh=True)[0]


def test_schools_gias_maps_trusts_areas_and_proposals(ftc):
    schools = records(ftc, "schools_gias", *main_reply("schools_gias").file.parent.glob("*.csv"))
    academy = schools["GB-EDU-990002"]
    assert (academy["parent"], academy["addressRegion"], academy["telephone"]) == (
        "GB-COH-09900301",
        None,
        "01632960002",
    )
    assert [(area["geoCode"], area["geoCodeType"]) for area in academy["location"]] == [
        ("E06000065", "UA"),
        ("E12000003", "RGN/GOR"),
    ]
    assert [schools[f"GB-EDU-99000{n}"]["active"] for n in (1, 4, 5)] == [False, True, False]
