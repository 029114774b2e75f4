import csv
import io
from pathlib import Path

import pandas as pd
import pytest

import ftc_assets
from ftc_assets.errors import FtcError
from ftc_assets_tests.support.corpus import real_file

ADDED = ["match_id", "match_name", "match_score", "match_status", "match_reason"]
REGISTER = """id,name,alternate_names,postcode,active,linked_group
b7,Harbour Rescue - Deal Branch,,,,g1
a1,Harbour Rescue,Channel Lifesavers; Deal Boatmen,,,g1
c2,Leith Food Pantry,,EH6 9ZD,yes,
c3,Leith Food Pantry,,G3 9ZE,yes,
"""
GRANTS = pd.DataFrame({"Ref": ["007", "008", "009"], "Payee": ["Giving Together", None, "Tŷ Gobaith Môn"]})


def match(ftc, *arguments):
    result = ftc("match", *arguments)
    assert result.exit_code == 0, result.output
    return list(csv.reader(io.StringIO(result.stdout)))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.csv", lambda path: GRANTS.to_csv(path, index=False)),
        ("a.txt", lambda path: GRANTS.to_csv(path, index=False, sep="\t", encoding="utf-16")),
        (
            "a.csv",
            lambda path: Path(path).write_text("Grants paid;\n\n" + GRANTS.to_csv(index=False, sep=";"), "utf-8"),
        ),
        ("a.xlsx", lambda path: GRANTS.to_excel(path, index=False, startrow=2)),
        ("a.ods", lambda path: GRANTS.to_excel(path, index=False)),
        ("a.parquet", lambda path: GRANTS.to_parquet(path)),
        ("a.json", lambda path: GRANTS.to_json(path, orient="records")),
        ("a.jsonl", lambda path: GRANTS.to_json(path, orient="records", lines=True)),
    ],
)
def test_any_format_keeps_its_rows_and_columns_and_gains_five(sample, name, save):
    save(name)
    header, *rows = match(sample, name, "--column", "payee")
    assert header == ["Ref", "Payee", *ADDED]
    assert [(row[0], row[2], row[5]) for row in rows] == [
        ("007", "GB-CHC-9000001", "matched"),
        ("008", "", "none"),
        ("009", "GB-CHC-9000002", "matched"),
    ]


def test_matching_its_own_output_adds_no_columns_and_changes_no_cell(sample):
    Path("a.csv").write_text("name,note,note\nHarbour Rescue,=1+1,x,spare\n")
    match(sample, "a.csv", "--column", "name", "--output", "b.csv")
    header, row = match(sample, "b.csv", "--column", "name")
    assert header == ["name", "note", "note", "", *ADDED]
    assert row[:5] == ["Harbour Rescue", "=1+1", "x", "spare", "GB-CHC-9000004"]


def test_in_a_plain_list_a_comma_is_part_of_the_name(sample):
    Path("a.txt").write_text("name\nAlder, Finch Consulting LLP\nHarbour Rescue\n")
    assert match(sample, "a.txt", "--column", "name")[1][:2] == ["Alder, Finch Consulting LLP", "GB-COH-OC990301"]


def test_a_date_column_rules_out_younger_companies(sample):
    rows = [f"Kestrel Digital Services Ltd,{paid}" for paid in ("1/2/2010", "1/2/2020", "TBC")]
    Path("a.csv").write_text("\n".join(["name,paid", *rows]))
    _, *rows = match(sample, "a.csv", "--column", "name", "--date-column", "paid")
    assert [row[2] for row in rows] == ["", "GB-COH-09900201", "GB-COH-09900201"]


@pytest.mark.parametrize("order", [1, -1])
def test_ones_own_register_needs_no_store_and_its_order_does_not_matter(ftc, order):
    heading, *lines = REGISTER.splitlines()
    Path("list.csv").write_text("\n".join([heading, *lines[::order]]))
    Path("a.csv").write_text("name,at\nHarbour Rescue (Deal Branch),\nDeal Boatmen,\nLeith Food Pantry,G3 9ZE\nc2,\n")
    _, *rows = match(ftc, "a.csv", "--column", "name", "--postcode-column", "at", "--register", "list.csv")
    assert [row[2] for row in rows] == ["a1", "a1", "c3", "c2"]
    assert (rows[0][3], {row[5] for row in rows}) == ("Harbour Rescue", {"matched"})
    assert not ftc.home.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--column", "nmae"], "a.csv has no column called 'nmae' (did you mean 'name')"),
        (["--column", "name"], "Run `ftc run registers` first"),
        (["--column", "name", "--output", "a.csv"], "is one of the input files"),
        (["--column", "name", "--output", "b.doc"], "must end in"),
        (["--column", "name", "--register", "a.csv"], "a.csv has no column called 'id'"),
        (["--column", "name", "--register", "gap.csv"], "gap.csv has a name but no id on row 3"),
        (["--column", "name", "--register", "state.csv"], "state.csv has 'maybe' under active on row 2"),
    ],
)
def test_a_mistake_is_explained(ftc, arguments, message):
    Path("a.csv").write_text("name\nHarbour Rescue\n")
    Path("gap.csv").write_text("id,name\n1,A\n,B\n")
    Path("state.csv").write_text("id,name,active\n1,A,maybe\n")
    result = ftc("match", "a.csv", *arguments)
    assert result.exit_code == 1
    assert message in result.stderr


def test_a_column_on_two_sheets_needs_a_choice(sample):
    with pd.ExcelWriter("a.xlsx") as book:
        GRANTS.to_excel(book, sheet_name="2025", index=False)
        GRANTS[:1].to_excel(book, sheet_name="2026", index=False)
    assert "choose one with --sheet" in sample("match", "a.xlsx", "--column", "Payee").stderr
    assert len(match(sample, "a.xlsx", "--column", "Payee", "--sheet", "2026")) == 2


def test_a_dataframe_keeps_its_index_and_is_not_changed(sample):
    frame = pd.DataFrame({"who": ["Wessex Givers", None, 990123.0]}, index=[5, 5, 2])
    with sample.environment():
        result = ftc_assets.match(frame, "who")
        assert list(ftc_assets.match(frame[:0], "who")) == ["who", *ADDED]
        with pytest.raises(FtcError, match="no columns called 'name'"):
            ftc_assets.match(frame, "name")
    assert list(frame) == ["who"]
    assert list(result.index) == [5, 5, 2]
    assert list(result["match_id"].fillna("")) == ["GB-CHC-9000001", "", "GB-COH-00990123"]


@pytest.mark.slow
def test_matching_does_not_load_dagster_or_the_training_libraries(sample):
    Path("a.csv").write_text("name\nHarbour Rescue\n")
    sample.env["PYTHONPROFILEIMPORTTIME"] = "1"
    try:
        output, _ = sample.spawn("match", "a.csv", "--column", "name").communicate()
    finally:
        del sample.env["PYTHONPROFILEIMPORTTIME"]
    assert "GB-CHC-9000004" in output
    assert not [name for name in ("dagster", "lightgbm", "sklearn") if f" {name}\n" in output]


@pytest.mark.slow
def test_the_shipped_model_still_fits_the_code(ftc):
    """The model has seen these queries, so this guards against drift and is no measure of accuracy."""
    queries = pd.read_csv(real_file("matching/queries.csv"), dtype=str, keep_default_na=False)[::4]
    result = ftc_assets.match(queries, "name", "postcode", register=real_file("matching/register.parquet"))
    matched = result[result["match_status"] == "matched"]
    right = sum(row.match_id in row.gold_ids.split(";") for row in matched.itertuples())
    assert right / len(matched) >= 0.985
    assert right / (queries["kind"] != "absent").sum() >= 0.8
