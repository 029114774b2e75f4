import csv
import io
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

import ftc_assets

HALL = "St Aldhelms Village Hall"
REGISTER = f"""id,name,alternate_names,postcode
GB-CHC-900001,Giving Together,Wessex Givers,
GB-COH-00900001,Caxton Bindery Limited,,
GB-CHC-900002,Harbour Rescue,,
GB-CHC-900003,{HALL},,DT9 9ZG
GB-CHC-900004,{HALL},,NR1 9ZT
"""
GRANTS = [
    ["Grants awarded in 2026", *[None] * 5],
    [None] * 6,
    ["Ref", "Recipient", "Charity no", "Postcode", "Amount", "Paid"],
    ["001", "Giving Togther", 9000001, None, 500.5, date(2026, 1, 5)],
    ["002", "Kestrel Digital", "n/a", "BA1 9ZZ", 1000, date(2026, 1, 6)],
    [None] * 6,
    ["003", "Kestrel Digital", None, "YO1 9ZZ", 250, date(2026, 1, 7)],
    ["004", "kestrel digital", None, "ba19zz", 250, date(2026, 1, 8)],
    ["005", "Harbour Rescue", 9000001, None, 75, date(2026, 1, 9)],
    ["006", "The Lantern Parade", None, None, 40, date(2026, 1, 10)],
]


@pytest.mark.slow
def test_a_funder_decides_the_doubtful_rows_in_two_sittings_and_gets_a_final_workbook(books, publishers):
    publishers.serve_sample("ccew")
    books.build("ccew")
    pd.DataFrame(GRANTS).to_excel("grants.xlsx", header=False, index=False)
    job = ["match", "grants.xlsx", "--column", "Recipient", "--id-column", "Charity no"]
    job += ["--postcode-column", "Postcode", "--output", "final.xlsx"]
    assert "1 matched, 4 to review and 1 not found. Add --review" in books(*job).stderr

    first = books(*job, "--review", input="1\nq\n")
    assert "[1/3] Kestrel Digital\n  Row 5, Ref: 002" in first.stdout
    assert "3 matched, 2 to review" in first.stderr
    assert "[1/2] Kestrel Digital\n  Row 7" in books(*job, "--review", input="r\nGB-CHC-9000004\n").stdout
    books(*job, "--decide", "the lantern parade", input="9000002\n")

    assert "5 matched, 0 to review and 1 not found" in books(*job).stderr
    final = pd.read_excel("final.xlsx", engine="openpyxl", dtype=object, header=2).dropna(subset="Ref").fillna("")
    kestrel = "GB-COH-09900201"
    assert list(final["match_id"]) == ["GB-CHC-9000001", kestrel, "", kestrel, "GB-CHC-9000004", "GB-CHC-9000002"]
    assert list(final.iloc[0][["Ref", "Amount", "Paid"]]) == ["001", 500.5, pd.Timestamp(2026, 1, 5)]
    books.rerun(offline=True)
    assert books.verdict("Kestrel Digital")[0] == "review"
    assert not books.sql("FROM match_decision")


def test_decisions_against_ones_own_list_are_remembered_for_that_list_only(ftc):
    Path("a.csv").write_text(f"name\n{HALL}\n")
    for name in ("list.csv", "other.csv"):
        Path(name).write_text(REGISTER)
    job = ["match", "a.csv", "--column", "name", "--register"]
    assert "give --output" in ftc(*job, "list.csv", "--review").stderr
    assert "no row with the name" in ftc(*job, "list.csv", "--decide", "Nobody", "--output", "b.csv").stderr
    asked = ftc(*job, "list.csv", "--review", "--output", "b.csv", input="2\n")
    assert f"2. {HALL} (GB-CHC-900004, NR1 9ZT)" in asked.stdout
    rows = [next(csv.DictReader(io.StringIO(ftc(*job, name).stdout))) for name in ("list.csv", "other.csv")]
    assert [row["match_status"] for row in rows] == ["matched", "review"]
    assert rows[0]["match_id"] == "GB-CHC-900004"


@pytest.mark.parametrize(
    ("name", "number", "status", "org_id", "reason"),
    [
        ("Wessex Givers", 900001, "matched", "GB-CHC-900001", "The name agrees"),
        ("Caxton", 900001, "matched", "GB-COH-00900001", "The name agrees"),
        (HALL, 900004, "matched", "GB-CHC-900004", "The name agrees"),
        (None, 900002, "matched", "GB-CHC-900002", "It has the id"),
        (None, 900001, "review", "GB-COH-00900001", "It has the id"),
        ("Giving Together", 900002, "review", "GB-CHC-900002", "The name is another"),
        ("Harbour Rescue", 900009, "matched", "GB-CHC-900002", "No body has the id 900009"),
        ("Harbour Rescue", "n/a", "matched", "GB-CHC-900002", "Same name"),
    ],
)
def test_a_number_settles_a_row_only_if_the_name_bears_it_out(ftc, name, number, status, org_id, reason):
    Path("list.csv").write_text(REGISTER)
    frame = pd.DataFrame({"name": [name], "number": [number]})
    with ftc.environment():
        (row,) = ftc_assets.match(frame, "name", register="list.csv", id_columns=["number"]).itertuples()
    assert (row.match_status, row.match_id) == (status, org_id)
    assert reason in row.match_reason
