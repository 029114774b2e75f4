"""The checks that see what counts of rows hide."""

from datetime import date, timedelta
from random import Random

import pyarrow as pa
import pytest

from ftc_assets.ingestion.data_dates import date_in_names
from ftc_assets.ingestion.judgement import check_results
from ftc_assets.ingestion.turnover import measure
from ftc_assets.schema.table import INTEGER, TEXT, Column, Table
from ftc_assets_tests.support.charities import as_csv, charities, charity
from ftc_assets_tests.support.publishers import main_reply

NUMBER = "Reg charity number"


def causes(ftc, source="ccni"):
    return {cause.check: cause.count for cause in ftc.store.manifest().failures[f"{source}/parsed"].causes}


def shifted(rows, column, start, stop):
    """With that column's cells from `start` to `stop` each moved up a row."""
    cells = [row[column] for row in rows]
    cells[start:stop] = [*cells[start + 1 : stop], cells[start]]
    return [row | {column: cell} for row, cell in zip(rows, cells, strict=True)]


@pytest.mark.parametrize(
    ("rows", "found"),
    [
        ([charity(n + 5000) for n in range(200)], {"gone": 200, "new": 200}),
        ([charity(n) for n in range(30, 230)], {"gone": 30}),
        (charities(300), {"new": 100}),
        ([charity(n, Charity_name=f"Other {n}") for n in range(30)] + charities(200)[30:], {"renamed": 30}),
        (shifted(charities(200), NUMBER, 0, 200), {"renamed": 200, "moved": 200}),
        (shifted(charities(200), NUMBER, 50, 58), {"moved": 8}),
        (shifted(charities(200), "Website", 0, 200), {"moved": 200}),
    ],
    ids=[
        "all ids new",
        "many replaced",
        "many new",
        "many renamed",
        "ids shifted",
        "a few shifted",
        "a column shifted",
    ],
)
def test_a_file_of_the_right_size_with_the_wrong_records_is_held_back_until_forced(load, ftc, rows, found):
    load(charities(200))
    before = ftc.sql("FROM organisation_history ORDER BY id")
    assert "--force" in load(rows)
    assert causes(ftc) == found
    assert ftc.sql("FROM organisation_history ORDER BY id") == before
    results = check_results(ftc.store.manifest(), "ccni/parsed")
    assert [result.group for result in results if not result.passed] == ["continuity"]
    assert load(rows, force=True) is None


def test_a_real_days_changes_pass(load, ftc):
    load(charities(200))
    rows = [
        row | {"Total income": str(1000 + n)} for n, row in enumerate(shifted(charities(206), "Charity name", 9, 11))
    ]
    rows[20:26] = [charity(n, Charity_name=f"Renamed {n}", Status="Removed") for n in range(20, 26)]
    assert load(rows[4:]) is None
    (continuity,) = [r for r in check_results(ftc.store.manifest(), "ccni/parsed") if r.group == "continuity"]
    assert continuity.figures == {"before": 200, "gone": 4, "new": 6, "renamed": 8, "moved": 0}
    assert load([row | {"Charity name": row["Charity name"].upper()} for row in rows[4:]]) is None


def test_more_may_change_over_months_than_in_a_day(load, later):
    load(charities(200))
    later(days=100)
    assert load([charity(n) for n in range(40, 240)]) is None


def test_records_that_come_back_are_not_new(load):
    load(charities(200))
    load(charities(100), force=True)
    assert load(charities(200)) is None


@pytest.mark.parametrize("days", [1, 31])
def test_small_losses_add_up_until_they_are_accepted(load, ftc, later, days):
    assert load(charities(200)) is None
    later(days=days)
    assert load(charities(182)) is None
    later(days=days)
    assert "shrank from 200 records to 166 since 2027-0" in load(charities(166))
    assert load(charities(166), force=True) is None
    assert load(charities(160)) is None


def test_losses_of_long_ago_are_forgotten(load, later):
    for size in (200, 182, 166):
        assert load(charities(size)) is None
        later(days=40)


def test_an_older_file_is_held_back_and_status_gives_the_datas_own_date(ftc, tmp_path, later):
    def add(day, change=b""):
        file = tmp_path / f"BasicCompanyDataAsOneFile-{day}.csv"
        file.write_bytes(main_reply("companies").file.read_bytes() + change)
        ftc("add", "companies", file)
        return ftc.attempt("companies", only=True, offline=True)

    def data_date():
        return next(row["data_date"] for row in ftc.json("status") if row["source"] == "companies")

    assert (add("2026-12-01"), data_date()) == ([], "2026-12-01")
    assert "is dated 2020-06-01, so it is older than the data of 2026-12-01" in add("2020-06-01", b"\n")[0]
    assert (add("2027-02-01", b"\n\n"), data_date()) == ([], "2027-02-01")


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("edubasealldata20261130.csv", date(2026, 11, 30)),
        ("charitydetails_2026_10_12_09_30_00.csv", date(2026, 10, 12)),
        ("CharityExport-01-Dec-2026.csv", date(2026, 12, 1)),
        ("NSPL_NOV_2026_UK.csv", date(2026, 11, 1)),
        ("v2.99-2026-12-01-ror-data.json", date(2026, 12, 1)),
        ("register-2099-01-01.csv", None),
        ("export-120261130.csv", None),
        ("grammar 2026.csv", None),
    ],
)
def test_a_files_name_gives_its_date(name, day):
    assert date_in_names([name], seen_on=date(2027, 1, 1)) == day


def test_figures_under_a_two_column_key_are_checked_and_chance_agreements_pass(tmp_path):
    columns = [Column("org_id", TEXT, ""), *(Column(name, INTEGER, "") for name in ("year", "income", "spending"))]
    table, chance = Table("accounts", "", tuple(columns), key=("org_id", "year")), Random(1)
    keys = {"org_id": [str(n // 2) for n in range(2000)], "year": [2025, 2026] * 1000}

    def figures():
        return {name: [chance.randrange(4000) for _ in range(2000)] for name in ("income", "spending")}

    def checks(before, now):
        found = measure(table, pa.table(keys | before), pa.table(keys | now), 0, tmp_path)
        return [cause.check for cause in found.causes("accounts.csv", timedelta(days=1))]

    first = figures()
    assert checks(first, figures()) == []
    assert checks(first, {name: values[1:] + values[:1] for name, values in first.items()}) == ["moved"]


def test_a_file_that_no_part_reads_is_refused_at_once_and_the_others_are_stored(ftc, tmp_path):
    (stray := tmp_path / "my notes.csv").write_text(as_csv(charities(3)))
    refused = ftc("add", "ccew", stray)
    assert (refused.exit_code, "files: my notes.csv" in refused.stderr) == (1, True), refused.stderr
    assert not ftc.home.exists()

    mixed = ftc("add", "ccew", stray, main_reply("ccew").file)
    assert (mixed.exit_code, "my notes.csv" in mixed.stderr, "Stored 1 file" in mixed.stderr) == (0, True, True)
    ftc.build("ccew", only=True, offline=True)
