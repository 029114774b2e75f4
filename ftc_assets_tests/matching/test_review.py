from pathlib import Path

import pytest

KESTREL, THORNBURY = "GB-COH-09900201", "GB-COH-09900204"


def queue(books):
    return [case["supplier"] for case in books.json("review", "--list")]


@pytest.mark.slow
def test_a_review_goes_by_money_and_can_stop_and_resume(books):
    assert queue(books) == ["Thornbury Rail", "Kestrel Digital"]
    result = books("review", "--by", "Ada", input="1\nq\n")
    assert "£45,000" in result.stdout
    assert "1. THORNBURY RAIL SYSTEMS LIMITED" in result.stdout
    assert books.verdict("Thornbury Rail") == ("matched", THORNBURY, "person")
    assert books.value("SELECT decided_by FROM match_decision") == "Ada"
    assert THORNBURY in books.column("SELECT company_id FROM supplier_company")
    assert queue(books) == ["Kestrel Digital"]


def test_a_slip_can_be_taken_back_and_the_end_of_input_loses_nothing(books):
    result = books("review", input="nonsense\n1\nu\n9900202\n")
    assert "No body has the id 'nonsense'" in result.stderr
    assert books.verdict("Thornbury Rail") == ("matched", "GB-COH-09900202", "person")
    assert books.column("SELECT verdict FROM match_decision ORDER BY decided_at") == ["accept", "undo", "accept"]


def test_a_decision_beats_the_matcher_and_outlives_a_fresh_run_until_undone(books):
    supplier = "KESTREL DIGITAL SERVICES LTD"
    assert books("review", supplier.title(), "--reject").exit_code == 0
    books.rerun(fresh=True)
    assert books.verdict(supplier) == ("none", None, "person")
    Path("a.csv").write_text(f"name\n{supplier}\n")
    assert "Rejected in review" in books("match", "a.csv", "--column", "name").stdout
    assert books("review", supplier, "--undo").exit_code == 0
    assert books.verdict(supplier) == ("matched", KESTREL, "matcher")


def test_a_decision_file_that_calls_its_subject_a_supplier_still_stands(books):
    file = books.home / "decisions" / "matches" / "20260101T000000.json"
    file.parent.mkdir(parents=True)
    file.write_text('{"supplier": "Thornbury Rail", "verdict": "reject", "decided_by": "Ada"}')
    assert queue(books) == ["Kestrel Digital"]


def test_a_decision_that_makes_no_sense_is_refused(books):
    assert "no supplier called" in books("review", "Nobody", "--reject").stderr
    assert "no decision about" in books("review", "Thornbury Rail", "--undo").stderr
    assert "with one of" in books("review", "Thornbury Rail", "--undo", "--reject").stderr
    assert not books.sql("FROM match_decision")


@pytest.mark.slow
def test_a_decision_stays_with_the_id_that_was_given_when_a_wrong_link_is_undone(books):
    assert books("link", KESTREL, THORNBURY, "--same").exit_code == 0
    books.rerun()
    assert books("review", "Thornbury Rail", "--accept", "9900204").exit_code == 0
    assert books.verdict("Thornbury Rail") == ("matched", KESTREL, "person")
    assert books("link", KESTREL, THORNBURY, "--undo").exit_code == 0
    books.rerun()
    assert books.verdict("Thornbury Rail") == ("matched", THORNBURY, "person")


@pytest.mark.slow
def test_spellings_of_one_name_are_decided_by_any_case_and_lead_to_the_decision_that_covers_them(books):
    Path("may.csv").write_text("Date,Supplier,Amount\n01/05/2026,ORMSKIRK LANTERN HIRE,30000\n")
    assert books("add", "spending", "may.csv", "--publisher", "hm-treasury").exit_code == 0
    books.build("spending", offline=True)
    assert books("review", " ormskirk lantern hire", "--accept", KESTREL).exit_code == 0
    assert books.verdict("Ormskirk Lantern Hire") == ("matched", KESTREL, "person")
    refused = books("review", "Ormskirk Lantern Hire", "--undo")
    assert "follows the decision about 'ORMSKIRK LANTERN HIRE'" in refused.stderr
    assert books("review", "ormskirk lantern hire", "--undo").exit_code == 0
    assert books.verdict("Ormskirk Lantern Hire") == ("none", None, "matcher")


@pytest.mark.parametrize(
    "command", [("payments",), ("link", "--same", KESTREL), ("review", "Thornbury Rail", "--accept")]
)
def test_an_unknown_id_is_answered_with_the_registers_that_are_not_loaded(books, command):
    result = books(*command, "GB-SC-SC990002")
    assert result.exit_code == 1
    assert "oscr" in result.stderr
