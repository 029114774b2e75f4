from datetime import datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.ids import possible_ids
from ftc_assets.schema.organisations import REGISTER_RECORD, SHIPPED_RECORD
from ftc_assets.storage.draft import Draft
from ftc_assets_tests.support.identity import company, link, publish, record, relink


@pytest.mark.parametrize(
    ("typed", "org_id"),
    [
        *((typed, "GB-NIC-109901") for typed in ("109901", "NIC109901", "nic 109901", "gb-coh-ni990123")),
        *((typed, "GB-COH-00990123") for typed in ("990123", "990123.0", "GB-COH-990123")),
        ("99901r", "GB-MPR-99901R"),
        ("sc990002", "GB-CHC-9000004"),
    ],
)
def test_an_id_is_found_however_it_is_spelt(sample, typed, org_id):
    assert [body["id"] for body in sample.json("show", *typed.split())] == [org_id]


@given(st.text(max_size=20))
def test_any_text_gives_only_well_formed_ids(text):
    assert all(org_id[:2].isupper() and org_id.count("-") >= 2 for org_id in possible_ids(text))


def test_a_body_is_shown_whole_under_its_registered_name(sample):
    text = sample("show", "09900104").stdout
    assert text.startswith("HARBOUR RESCUE (GB-CHC-9000004), active")
    for part in ("GB-SC-SC990002", "DEAL INSHORE BOAT FUND", "Merged into", "Dover", "Changes", "Paid by government"):
        assert part in text


def test_every_id_of_a_body_gives_the_same_payments_and_no_contact_details(sample):
    (by_charity,), (by_company,) = sample.json("show", "GB-CHC-9000004"), sample.json("show", "GB-COH-09900104")
    assert by_charity == by_company
    assert by_charity["paid"]
    assert not {"email", "telephone", "streetAddress"} & by_charity["records"][0].keys()


def test_a_merged_charity_points_to_its_successor_and_stays_itself(sample):
    (body,) = sample.json("show", "9000011")
    assert (body["ids"], body["active"]) == (["GB-CHC-9000011"], False)
    assert [(one["id"], one["date"]) for one in body["successors"]] == [("GB-CHC-9000004", "2021-06-30")]


def test_before_linkage_a_number_shows_each_body_that_it_fits(ftc):
    records = [record("GB-CHC-990001", "Charity", "GB-COH-09900101"), record("XI-ROR-0abcde123", "Institute")]
    publish(ftc, records, companies=[company("00990001", "COMPANY LTD")])
    assert [body["name"] for body in ftc.json("show", "990001")] == ["Charity", "COMPANY LTD"]
    assert [body["name"] for body in ftc.json("show", "9900101")] == ["Charity"]
    assert [body["name"] for body in ftc.json("show", "XI-ROR-0ABCDE123")] == ["Institute"]


def test_a_large_federation_lists_some_members_and_counts_the_rest(ftc):
    publish(ftc, links=[link("GB-CHC-9000001", f"GB-CHC-{9100000 + n}", "parent") for n in range(130)])
    relink(ftc)
    (body,) = ftc.json("show", "9000001")
    assert (len(body["children"]), body["unlisted"]) == (100, {"children": 30})


def test_a_record_is_shown_as_it_stood_on_a_day(ftc):
    gone = {"valid_to": datetime(2026, 6, 1), "last_seen": datetime(2026, 5, 31)}
    publish(ftc, [record("GB-CHC-9000001", "Short-lived", **gone)])
    days = ("31/12/2025", "2026-03-01", "2026-07-01")
    assert [ftc.json("show", "9000001", "--on", day)[0]["active"] for day in days] == [None, True, None]
    assert ftc.json("show", "9000001")[0]["active"] is False


@pytest.mark.parametrize("typed", ["GB-CHC-1", "harbour", "GB-CHC-1') OR ('1'='1", ""])
def test_an_unknown_id_is_an_error(sample, typed):
    result = sample("show", typed)
    assert result.exit_code == 1
    assert "No organisation has the id" in result.stderr


@pytest.mark.parametrize("command", [("show", "9000004"), ("search", "harbour")])
def test_a_look_up_loads_no_slow_library(sample, monkeypatch, command):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    output = sample.spawn(*command).communicate()[0]
    imported = {line.rpartition("|")[2].strip() for line in output.splitlines()}
    assert "HARBOUR RESCUE" in output
    assert "duckdb" in imported
    assert not imported & {"pandas", "dagster", "requests"}


def test_a_bodys_changes_are_those_that_ftc_changes_lists(ftc):
    days = [datetime(2026, 1, day) for day in range(1, 6)]
    earlier = [
        record("GB-CHC-900001", "Harbour Rescue", valid_from=days[0], valid_to=days[1], email="a@example.org"),
        record("GB-CHC-900001", "Harbour Boat", valid_from=days[1], valid_to=days[2], last_seen=days[1]),
    ]
    latest = record("GB-CHC-900001", "Harbour Lifeboat", valid_from=days[3], valid_to=days[4], last_seen=days[3])
    stand_in = record("GB-CHC-900001", "A Stand-in", spider="other", stand_in=True)
    shipped = record("GB-CHC-900001", "As Shipped", stand_in=True)
    rows = {REGISTER_RECORD: [latest, stand_in], REGISTER_RECORD.earlier: earlier, SHIPPED_RECORD: [shipped]}
    tables = {table: [pa.Table.from_pylist(given, table.arrow)] for table, given in rows.items()}
    ftc.store.update("invented", lambda _: Draft("invented", tables=tables))
    shown = ftc.json("show", "GB-CHC-900001")[0]["changes"]
    assert [event["change"] for event in shown] == ["new", "changed", "gone", "back", "gone"]
    assert shown == ftc.json("changes", "--since", "2026")
