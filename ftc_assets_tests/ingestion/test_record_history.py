from datetime import UTC, date, datetime
from unittest import mock

import pytest

from ftc_assets.sources.registers import ccni
from ftc_assets_tests.support.charities import charities, charity, offer

RENAMED = [charity(0, Charity_name="Renamed"), *charities(20)[1:]]


@pytest.fixture
def observe(ftc, publishers, time_machine):
    def on(day, rows, hour=9, **options):
        time_machine.move_to(datetime(2027, 3, day, hour, tzinfo=UTC))
        offer(publishers, rows)
        ftc.build("ccni", only=True, **options)

    return on


def versions(ftc, org_id="GB-NIC-100000"):
    query = "SELECT name, day(valid_from), day(valid_to) FROM organisation_history WHERE id = $id ORDER BY valid_from"
    return [tuple(row.values()) for row in ftc.sql(query, id=org_id)]


def test_a_change_makes_a_version_and_a_repeat_makes_none(ftc, observe):
    observe(1, charities(20))
    observe(2, charities(20)[::-1])
    observe(3, RENAMED)
    observe(4, RENAMED, fresh=True)
    assert versions(ftc) == [("Charity 0", 1, 3), ("Renamed", 3, None)]
    assert ftc.value("SELECT count(*) FROM organisation_history") == 21


def test_two_changes_in_one_day_both_count(ftc, observe):
    observe(1, charities(20), hour=1)
    observe(1, RENAMED, hour=9)
    observe(1, charities(20), hour=20)
    assert [name for name, *_ in versions(ftc)] == ["Charity 0", "Renamed", "Charity 0"]


def test_a_record_that_leaves_stays_inactive_with_the_day_it_was_last_seen(ftc, observe):
    observe(1, charities(20))
    observe(5, charities(20))
    observe(9, charities(20)[1:])
    gone = ftc.organisation("GB-NIC-100000")
    assert (gone["active"], gone["lastSeen"], gone["postalCode"]) == (False, date(2027, 3, 5), "BT28 9ZA")

    observe(12, charities(20))
    assert ftc.value("SELECT [active, lastSeen IS NULL] FROM organisation WHERE id = 'GB-NIC-100000'") == [True, True]
    assert versions(ftc) == [("Charity 0", 1, 9), ("Charity 0", 12, None)]


def test_a_change_to_our_parser_makes_no_version_while_the_publishers_change_does(ftc, observe):
    observe(1, charities(20))
    emit = ccni.emit_organisations
    with (
        mock.patch.object(ccni, "emit_organisations", lambda *a, **f: emit(*a, **f | {"name": f["name"].str.upper()})),
        mock.patch("ftc_assets.ingestion.source.code_version", return_value="a later release"),
    ):
        observe(2, RENAMED)
    assert versions(ftc) == [("CHARITY 0", 1, 2), ("RENAMED", 2, None)]
    assert versions(ftc, "GB-NIC-100001") == [("CHARITY 1", 1, None)]


def test_changes_lists_what_is_new_changed_gone_and_back_since_a_date(ftc, observe):
    observe(1, charities(20))
    observe(2, [*RENAMED[:19], charity(20)])
    observe(3, [*RENAMED, charity(20)])
    listed = ftc.json("changes", "--since", "2 March 2027")
    assert [(row["id"][-2:], row["change"], row["fields"]) for row in listed] == [
        ("00", "changed", ["name"]),
        ("19", "gone", []),
        ("20", "new", []),
        ("19", "back", []),
    ]


@pytest.mark.slow
def test_the_register_that_issues_an_id_owns_it_and_others_only_fill_in(sample):
    holders = sample.sql("SELECT id, spider FROM organisation WHERE id LIKE 'GB-COH-099003%' ORDER BY id")
    assert [tuple(row.values()) for row in holders] == [
        ("GB-COH-09900301", "companies"),
        ("GB-COH-09900302", "schools_gias"),
    ]
    assert sample.value("SELECT count(*) = count(DISTINCT id) FROM organisation")
    assert sample.value("SELECT (SELECT count(*) FROM organisation) = count(*) FROM organisation_history")
