import json
from unittest import mock

import pytest

from ftc_assets.fetching.sample import SAMPLE_FOLDER, zipped
from ftc_assets.sources.registers import ccew
from ftc_assets_tests.support.charities import as_csv, charities, charity
from ftc_assets_tests.support.publishers import main_reply
from ftc_assets_tests.support.registers import edited


def test_losing_a_tenth_of_the_records_passes_and_more_is_held_back(load):
    load(charities(100))
    assert "shrank from 100 records to 89" in load(charities(89))
    assert load(charities(90)) is None


def test_a_large_file_may_lose_only_two_per_cent(load):
    load(charities(20_100))
    assert "shrank from 20,100 records to 19,600" in load(charities(19_600))


def test_mass_closure_is_held_back(load):
    load(charities(100))
    assert "100 active records to 80" in load(charities(80) + [charity(n, Status="Removed") for n in range(80, 100)])


@pytest.mark.parametrize("website", ["", "not a web address"])
def test_a_column_that_loses_fifty_values_is_held_back(load, website):
    load(charities(200))
    spoilt = [charity(number, Website=website) for number in range(200)]
    assert "from 200 values" in load(spoilt[:50] + charities(200)[50:])
    assert load(spoilt[:49] + charities(200)[49:]) is None


def test_a_mapped_column_may_be_absent_at_first_but_may_not_go(load):
    without_website = as_csv(charities(5)).replace("Website", "Homepage")
    assert load(without_website) is None
    assert load(charities(5)) is None
    assert "lacks the column 'Website'" in load(without_website)


def test_force_accepts_a_smaller_load_but_never_an_empty_one(load, ftc):
    load(charities(100))
    assert "ftc run ccni --force" in load(charities(50))
    assert load(charities(50), force=True) is None
    assert "no records" in load(as_csv(charities(1)).splitlines()[0], force=True)
    assert ftc.value("SELECT [count(*), count(*) FILTER (active)] FROM organisation") == [100, 50]


def test_repeated_rows_neither_hide_a_loss_nor_make_the_next_load_look_like_one(load):
    load(charities(100) * 2)
    assert load(charities(100)) is None
    assert "shrank" in load(charities(50) * 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda line: line.replace("13/11/2015", "31/02/2015"), "Date registered is not a date"),
        (lambda line: line.replace(",1000,", ",lots,"), "Total income is not a sum of money: 'lots'"),
        (lambda line: line.replace("Charity 2", ""), "has no name"),
        (lambda line: line.replace("100002", ""), "has no valid id"),
        (lambda line: line + ",surplus", "has 8 cells where the header has 7"),
        (lambda line: "100002,Charity 2", "has 2 cells where the header has 7"),
    ],
)
def test_an_odd_row_is_set_aside_and_its_record_keeps_its_last_good_version(load, ftc, spoil, reason):
    load(charities(4))
    before = ftc.organisation("GB-NIC-100002")
    lines = as_csv(charities(5)).splitlines()
    lines[3] = spoil(lines[3])

    assert load("\n".join(lines) + "\n") is None
    (rejected,) = ftc.sql("FROM rejected_row")
    assert (rejected["source"], rejected["file"], rejected["row"]) == ("ccni", "charitydetails.csv", 4)
    assert reason in rejected["reason"]
    assert ftc.organisation("GB-NIC-100002") == before
    assert ftc.organisation("GB-NIC-100004")["active"]


def test_many_odd_rows_mean_that_the_format_has_changed(load):
    error = load([charity(number, Date_registered="the 13th") for number in range(20)] + charities(40)[20:])
    assert "20 of its 40 rows cannot be read" in error
    assert "Date registered" in error


def test_a_second_row_for_one_id_with_other_values_is_set_aside(load, ftc):
    load([*charities(3), charity(1, Charity_name="Another name")])
    assert ftc.organisation("GB-NIC-100001")["name"] == "Charity 1"
    assert ftc.value("SELECT [id, reason] FROM rejected_row") == [
        "GB-NIC-100001",
        "repeats an earlier row's id with different values",
    ]


def test_each_file_is_judged_apart_and_an_absent_one_keeps_its_values(ftc, publishers):
    ftc.env["FTC_CACHE_HOURS"] = "0"
    publishers.serve_sample("ccew")
    ftc.build("ccew", only=True)
    other_names = main_reply("ccew").url.replace("charity.", "charity_other_names.")

    publishers.serve(other_names, "[]")
    assert "charity_other_names.zip shrank from 4 records to 0" in ftc.attempt("ccew", only=True)[0]

    publishers.serve(other_names, status=404)
    ftc.build("ccew", only=True)
    assert ftc.organisation("GB-CHC-9000001")["alternateName"] == ["WESSEX GIVERS"]
    assert ftc.value("SELECT count(*) FROM organisation_history") == 11


@pytest.mark.slow
def test_an_odd_row_in_a_second_file_leaves_its_record_as_it_was(ftc, tmp_path):
    def build(row):
        (names := tmp_path / "names.csv").write_text(f"organisation_number,charity_name_type,charity_name\n{row}\n")
        ftc("add", "ccew", main, names)
        ftc.build("ccew", only=True)
        return ftc.organisation("GB-CHC-9000001")

    main = main_reply("ccew").file
    key = next(r for r in json.loads(main.read_bytes()) if r["charity_name"] == "GIVING TOGETHER")[ccew.KEY]
    assert build(f"{key},Working name")["alternateName"] == []
    before = build(f"{key},Working name,Givers")
    assert build(f"{key},Working name,Givers,surplus") == before
    assert ftc.column("SELECT id FROM rejected_row") == ["GB-CHC-9000001"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "side_file", "row_start"),
    [
        ("schools_gias", "allgroupsdata.csv", "9901,"),
        ("lae", "local-authorities.csv", "1,E06000991,"),
        ("gor", "government-organisation.csv", "3,3,2020-09-01T12:00:00Z,D9903,"),
    ],
)
def test_an_odd_row_in_any_side_file_changes_no_record_even_when_it_is_read_again(ftc, source, side_file, row_start):
    ftc("add", source, *(file for file in (SAMPLE_FOLDER / source).iterdir() if file.suffix != ".toml"))
    ftc.build(source, only=True)
    before = ftc.sql("FROM organisation")

    ftc("add", source, edited(f"{source}/{side_file}", (row_start, f"{row_start}surplus,")), main_reply(source).file)
    ftc.build(source, only=True)
    assert ftc.column("SELECT file FROM rejected_row") == [side_file]
    assert ftc.sql("FROM organisation") == before
    with mock.patch("ftc_assets.ingestion.source.code_version", return_value="a later release"):
        ftc.build(source, only=True)
    assert ftc.sql("FROM organisation") == before


def test_one_closure_passes_however_small_the_file(load):
    load(charities(5))
    closed = [charity(number, Status="Removed") for number in range(5)]
    assert "5 active records to 3" in load(closed[:2] + charities(5)[2:])
    assert load(closed[:1] + charities(5)[1:]) is None


def test_a_file_that_is_cut_inside_a_last_cell_is_held_back(load):
    load(charities(100))
    assert "cut short" in load(as_csv(charities(99)).removesuffix("ample\r\n"))
    assert load(as_csv(charities(99)).rstrip()) is None
    assert load(as_csv([*charities(98), charity(98, Website="www.other.example")]).rstrip()) is None


def test_force_does_not_accept_a_loss_other_than_the_one_that_was_reported(load):
    load(charities(100))
    assert "to 80" in load(charities(80))
    assert "--force did not accept it" in load(charities(5), force=True)
    assert load(charities(5), force=True) is None


def test_files_that_were_accepted_with_force_stay_accepted_when_they_are_parsed_again(ftc, tmp_path):
    content = next((SAMPLE_FOLDER / "companies").glob("Basic*.csv")).read_bytes()
    (part := tmp_path / "BasicCompanyData-2026-12-01-part1_2.zip").write_bytes(zipped({"part.csv": content}))
    ftc("add", "companies", part)
    assert "is missing part 2 of 2" in ftc.attempt("companies", only=True, offline=True)[0]
    ftc.build("companies", only=True, offline=True, force=True)
    assert ftc.attempt("companies", only=True, offline=True, fresh=True) == []
