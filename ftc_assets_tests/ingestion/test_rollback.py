import os
import sqlite3
from contextlib import closing

import pytest

from ftc_assets_tests.support.charities import as_csv, charities, charity, offer

pytestmark = pytest.mark.slow
RENAMED = [
    [charity(0, Charity_name=name), *charities(20 + n)[1:]] for n, name in enumerate(["Oak", "Elm", "Ash", "Yew"])
]
WRONG = [charity(number + 5000) for number in range(20)]


def tables(ftc):
    names = ("organisation", "organisation_history", "source", "scrape", "rejected_row")
    return {name: ftc.sql(f"FROM {name} ORDER BY ALL") for name in names}


def roll_back(ftc, *options):
    result = ftc("rollback", "ccni", *options)
    assert result.exit_code == 0, result.output
    return result


def test_three_loads_can_be_rolled_back_and_each_rollback_undone(load, ftc):
    states = []
    for rows in RENAMED:
        load(rows)
        states.append(tables(ftc))
    load(RENAMED[-1])
    states[-1] = tables(ftc)
    for state in reversed(states[:-1]):
        roll_back(ftc)
        assert tables(ftc) == state
    assert "cannot be rolled back" in ftc("rollback", "ccni").stderr
    for state in states[1:]:
        roll_back(ftc, "--undo")
        assert tables(ftc) == state
    assert "has not been rolled back" in ftc("rollback", "ccni", "--undo").stderr
    assert ftc("doctor").exit_code == 0


def test_the_same_bytes_are_not_loaded_again_unless_forced_and_later_history_has_no_trace(load, ftc):
    load(RENAMED[0])
    before = tables(ftc)["organisation_history"]
    load(WRONG, force=True)
    roll_back(ftc)
    assert "rolled back" in ftc("status").stdout
    for options in ({"offline": True}, {}, {"fresh": True}):
        assert load(WRONG, **options) is None
        assert tables(ftc)["organisation_history"] == before
    assert ftc.attempt("registers", only=True, offline=True, force=True) == []

    assert load(RENAMED[1]) is None
    assert load(WRONG) is None
    assert ftc.value("SELECT count(*) FROM organisation_history") == 22
    assert load(WRONG, force=True) is None
    assert ftc.value("SELECT count(*) FROM organisation") == 41


def test_an_added_file_that_was_rolled_back_gives_way_to_the_publishers(load, ftc, tmp_path):
    load(RENAMED[0])
    (file := tmp_path / "saved.csv").write_text(as_csv(RENAMED[1]))
    ftc("add", "ccni", file)
    ftc.build("ccni", only=True)
    roll_back(ftc)
    assert load(RENAMED[2]) is None
    assert ftc.organisation("GB-NIC-100000")["name"] == "Ash"
    ftc("add", "ccni", file)
    assert "files of a load that was rolled back" in ftc.attempt("ccni", only=True)[0]


def test_search_matches_and_the_database_follow_even_back_to_nothing(ftc, publishers, tmp_path):
    def matched():
        return ftc.value("SELECT match_id FROM supplier_match")

    def in_database():
        with closing(sqlite3.connect(tmp_path / "copy.db")) as database:
            return database.execute("SELECT count(*) FROM organisation").fetchone()[0]

    ftc.env |= {"FTC_CACHE_HOURS": "0", "DB_URI": f"sqlite:///{os.fspath(tmp_path / 'copy.db')}"}
    (paid := tmp_path / "april.csv").write_text("Date,Supplier,Amount\n01/04/2026,Lagan Valley Rowers,900\n")
    ftc("add", "spending", paid, "--publisher", "Fenshire")
    ftc.build("spending", offline=True)
    for rows in (charities(20), [*charities(20), charity(20, Charity_name="Lagan Valley Rowers")]):
        offer(publishers, rows)
        ftc.build("ccni")
    assert matched() == "GB-NIC-100020"

    roll_back(ftc)
    assert (matched(), in_database()) == (None, 20)
    assert "GB-NIC-100020" not in ftc("search", "lagan valley rowers").stdout
    roll_back(ftc, "--undo")
    assert (matched(), in_database()) == ("GB-NIC-100020", 21)
    del ftc.env["DB_URI"]
    roll_back(ftc)
    assert "its first" in roll_back(ftc).stdout
    assert ftc.column("SELECT org_id FROM linked_organisation UNION SELECT id FROM organisation") == []
    assert "no load to roll back" in ftc("rollback", "ccni").stderr
