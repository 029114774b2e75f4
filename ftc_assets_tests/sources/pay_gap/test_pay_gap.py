import json
from pathlib import Path

import pytest

from ftc_assets.sources.pay_gap import steps
from ftc_assets_tests.support.corpus import expected, real_file
from ftc_assets_tests.support.damage import HARMLESS_CHANGES
from ftc_assets_tests.support.files import saved

SAMPLE = Path(steps.__file__).with_name("sample")
STANDING = "SELECT [year, count(*)] FROM pay_gap WHERE valid_to IS NULL GROUP BY year ORDER BY year"


@pytest.fixture
def loaded(ftc, publishers):
    publishers.serve_sample("pay_gap")
    ftc.build("pay_gap", only=True)
    return ftc


def add(ftc, text):
    assert ftc("add", "pay_gap", saved("download.csv", text.encode())).exit_code == 0
    ftc.build("pay_gap", only=True)


def test_every_year_is_loaded_and_nobody_is_named(loaded):
    assert loaded.column(STANDING) == [[2024, 6], [2025, 9]]
    assert "Pat Example" not in str(loaded.sql("FROM pay_gap"))
    assert loaded.column("SELECT sic_codes FROM pay_gap WHERE org_id IS NULL") == [["1", "84110"]]


def test_one_years_file_changes_that_year_alone_and_its_changes_are_listed(loaded):
    text = (SAMPLE / "2025.csv").read_text()
    add(loaded, text.replace("990009", "990010").replace('"1000 to 4999"', '"5000 to 19,999"'))
    assert loaded.column(STANDING) == [[2024, 6], [2025, 9]]
    changes = loaded.json("changes", "--since", "2000-01-01", "--source", "pay_gap")
    assert [(c["employer_id"], c["year"], c["change"], c["fields"]) for c in changes if c["change"] != "new"] == [
        ("990002", 2025, "changed", ["staff"]),
        ("990009", 2025, "gone", []),
    ]
    assert loaded.value("SELECT count(*) FROM pay_gap_history") == 17


def test_years_that_are_added_one_by_one_are_all_loaded_and_a_mistake_among_them_is_not(ftc, caplog):
    text = (SAMPLE / "2025.csv").read_text()
    for content in ((SAMPLE / "2024.csv").read_text(), text.replace('"99000', '"x'), text):
        assert ftc("add", "pay_gap", saved("pay-gap.csv", content.encode())).exit_code == 0
    ftc.build("pay_gap", only=True, offline=True)
    assert ftc.column(STANDING) == [[2024, 6], [2025, 9]]
    assert "pay_gap goes without pay-gap.csv" in caplog.text
    assert ftc("rollback", "pay_gap").exit_code == 0
    ftc.build("pay_gap", only=True, offline=True)
    assert ftc.column(STANDING) == [[2024, 6]]


def test_two_files_for_one_year_are_refused_and_either_can_then_be_loaded(ftc):
    text = (SAMPLE / "2025.csv").read_text()
    ftc("add", "pay_gap", saved("old.csv", text.encode()), saved("new.csv", text.replace("14.6", "14.7").encode()))
    assert "old.csv and new.csv both have the returns of 2025" in ftc("run", "pay_gap", "--only", "--offline").output
    add(ftc, text)
    assert ftc.column(STANDING) == [[2025, 9]]


def test_a_return_that_cannot_be_read_stays_as_it_was(loaded):
    before = loaded.sql("FROM pay_gap")
    add(loaded, (SAMPLE / "2025.csv").read_text().replace("2026/03/31 00:00:00", "2025/03/31 00:00:00"))
    assert loaded.sql("FROM pay_gap") == before
    assert loaded.column("SELECT reason FROM rejected_row") == ["is due in another year than the rest of its file"]


def test_a_new_year_may_start_empty_and_fill_up(loaded, publishers):
    header, rows = (SAMPLE / "2025.csv").read_text().replace("2026/", "2027/").split("\n", 1)
    publishers.serve(steps.PAGE, "".join(f'<a href="download-data/{year}">' for year in (2024, 2025, 2026)))
    for body in ("", "".join(rows.replace('"99000', f'"9{n}000') for n in range(10))):
        publishers.serve(f"{steps.PAGE}-data/2026", f"{header}\n{body}")
        loaded.build("pay_gap", only=True, fresh=True)
    assert loaded.column(STANDING) == [[2024, 6], [2025, 9], [2026, 90]]


def test_a_file_that_was_saved_again_gives_the_same_returns(ftc):
    returns = ftc.parse("pay_gap", SAMPLE / "2025.csv")
    for case, change in HARMLESS_CHANGES.items():
        assert ftc.parse("pay_gap", saved("saved.csv", change((SAMPLE / "2025.csv").read_bytes()))) == returns, case


def test_a_body_shows_its_returns_under_any_of_its_ids(sample):
    (hospice,) = sample.json("show", "GB-COH-09900106")
    assert hospice["id"].startswith("GB-CHC-")
    assert [row["year"] for row in hospice["sections"]["pay_gap"]] == [2025, 2024]
    assert "Gender pay gap" in sample("show", hospice["id"]).stdout


def test_a_real_file_gives_the_expected_values(ftc):
    file = "gender-pay-gap-2023.csv"
    returns = ftc.parse("pay_gap", real_file(f"extras/{file}"))
    assert (len(returns), sum(bool(one["org_id"]) for one in returns)) == (341, 282)
    assert {one["year"] for one in returns} == {2023}
    ours = {"SicCodes": "sic_codes", "DiffMeanHourlyPercent": "mean_gap", "DateSubmitted": "submitted"}
    for row in (row for row in expected("extras") if row["file"] == file):
        (value,) = (one[ours[row["field"]]] for one in returns if one["org_id"] == row["org_id"])
        assert json.dumps(value).strip('"') == row["value"]
