import json
import subprocess
import sys

import pandas as pd
import pytest

from ftc_assets.reading.files import InputFile
from ftc_assets.reading.sheets import read_sheets
from ftc_assets_tests.support.charities import charity, offer
from ftc_assets_tests.support.publishers import main_reply

NAMES = ["Tŷ Gobaith Môn", "=HYPERLINK(A1) Förderung", "\x1b[2J[bold]Plain"]


@pytest.fixture
def awkward(ftc, publishers):
    offer(publishers, [charity(number, Charity_name=name) for number, name in enumerate(NAMES)])
    ftc.build("ccni", only=True)
    return ftc


@pytest.mark.slow
def test_the_sample_runs_through_dagster_offline_and_ends_with_a_body_and_its_payments(ftc, publishers):
    result = ftc("run", "--sample")
    assert result.exit_code == 0, result.output
    assert publishers.requests == []
    assert "GB-COH-09900101" in result.stdout
    assert {row["source"] for row in ftc.json("status", "--sample") if not row["records"]} == set()
    assert "is empty" in ftc("sql", "FROM organisation").stderr


@pytest.mark.slow
def test_commands_that_only_read_never_import_dagster(sample, tmp_path):
    (names := tmp_path / "names.csv").write_text("name\nHarbour Rescue\n")
    commands = [
        ["--help"],
        ["parse", "ccni", str(main_reply("ccni").file)],
        ["sql", "SELECT 1"],
        ["show", "9000004"],
        ["match", str(names), "--column", "name", "--output", "out.csv"],
    ]
    script = (
        "import sys; from ftc_assets.cli import app\n"
        f"assert not any(app(command, standalone_mode=False) for command in {commands})\n"
        "assert 'dagster' not in sys.modules"
    )
    with sample.environment():
        finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr


@pytest.mark.parametrize(
    ("command", "sentence"),
    [
        (["run", "ccwe"], "There is no source called 'ccwe'. Did you mean ccew?"),
        (["add", "ccni", "nowhere.csv"], "There is no file called nowhere.csv."),
        (["parse", "ccew", __file__], "ccew: test_commands.py is not in the expected format"),
        (["sql", "SELECT nothing FROM organisation"], "The query failed."),
        (["export", "charities", "out.csv"], "There is no table called 'charities'."),
        (["export", "organisation", "out.doc"], "out.doc must end in one of .csv"),
        (["changes", "--since", "lately"], "'lately' is not a date."),
    ],
)
def test_a_mistake_gets_a_sentence_and_exit_code_1(ftc, command, sentence):
    result = ftc(*command)
    assert (result.exit_code, sentence in result.stderr) == (1, True), result.output


def test_a_wrong_setting_is_named(ftc):
    ftc.env["FTC_CACHE_HOURS"] = "soon"
    assert "A setting is wrong. FTC_CACHE_HOURS" in ftc("status").stderr


def test_parse_stores_nothing(ftc):
    assert len(ftc.parse("ccni", main_reply("ccni").file)) == 8
    assert not ftc.home.exists()


def test_sql_prints_json_and_csv_and_lets_no_text_command_the_terminal(awkward):
    query = "SELECT name, dateRegistered, orgIDs FROM organisation ORDER BY id"
    first = {"name": NAMES[0], "dateRegistered": "2015-11-13", "orgIDs": ["GB-NIC-100000"]}
    assert awkward.json("sql", query)[0] == first
    assert awkward("sql", query, "--format", "csv").stdout.startswith(f"name,dateRegistered,orgIDs\n{NAMES[0]},2015")
    assert " [2J[bold]Plain" in awkward("sql", query).stdout


@pytest.mark.parametrize("ending", ["csv", "xlsx", "ods"])
def test_a_spreadsheet_export_keeps_accents_and_holds_no_formula_and_no_contact_details(awkward, tmp_path, ending):
    file = tmp_path / f"out.{ending}"
    assert awkward("export", "organisation", file).exit_code == 0
    header, *rows = read_sheets(InputFile.at(file))[0].rows
    assert [row[1] for row in rows[:2]] == [NAMES[0], "'" * (ending == "csv") + NAMES[1]]
    assert not {"telephone", "email", "streetAddress"} & set(header)
    assert ending != "csv" or file.read_bytes().startswith(b"\xef\xbb\xbf")


def test_data_exports_are_exact_and_have_contact_details_when_asked(awkward, tmp_path):
    for ending in ("jsonl", "parquet"):
        awkward("export", "organisation", tmp_path / f"out.{ending}", "--include-personal")
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text("utf-8").splitlines()]
    assert [record["name"] for record in records] == list(pd.read_parquet(tmp_path / "out.parquet")["name"]) == NAMES
    assert records[0]["streetAddress"] == "0 High Street"


def test_a_folder_is_refused_as_the_file_to_write(sample, tmp_path):
    (folder := tmp_path / "out.csv").mkdir()
    assert f"{folder} cannot be written, because it is a folder" in sample("export", "payment", folder).stderr
