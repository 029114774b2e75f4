"""Any table that declares roles is matched, reviewed and totalled as the payments are."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest

from ftc_assets.matching.parties.steps import CANDIDATES, MATCHES, steps_for
from ftc_assets.schema.matching import PARTY_MATCH
from ftc_assets.schema.roles import Role
from ftc_assets.schema.table import DATE, TEXT, Column, Table
from ftc_assets.storage.database import connect
from ftc_assets.storage.draft import Draft

KESTREL, THORNBURY = "GB-COH-09900201", "GB-COH-09900204"
WINNER = Role("winner", "winner", postcode="postcode", ids=("number",), date="day", amount="prize", currency="money")
PRIZE = Table(
    "prize",
    "Invented",
    (
        *(Column(name, TEXT, "") for name in ("winner", "postcode", "number", "sponsor", "money")),
        Column("day", DATE, ""),
        Column("prize", pa.decimal128(18, 2), ""),
    ),
    roles=(WINNER, Role("sponsor", "sponsor", amount="prize", currency="money")),
)
PRIZES = [
    ("Kestrel Digital Services Ltd", None, None, "GBP", 100),
    ("Kestrel Digital Services Ltd", None, None, "EUR", 7),
    ("Kestrel Digital", None, "9900201", "GBP", 20),
    (None, None, KESTREL, "GBP", 3),
    ("Moorside Brass Band", None, THORNBURY, "GBP", 900_000),
    ("Thornbury Rail", None, None, "GBP", 5),
    ("Parish Hall", "ls1 9zb", None, "GBP", 1),
    ("Parish Hall", "YO1 9ZA", None, "GBP", 1),
    ("ORMSKIRK LANTERN HIRE LTD", None, None, "GBP", 50),
    ("104522 - Ormskirk Lantern-Hire", None, None, "GBP", 50),
    (None, None, None, "GBP", 1),
]


@pytest.fixture
def prizes(books):
    fields = ("winner", "postcode", "number", "money", "prize")
    common = {"sponsor": "Thornbury Rail Systems Limited", "day": date(2026, 4, 1)}
    rows = pa.Table.from_pylist([dict(zip(fields, row, strict=True)) | common for row in PRIZES], PRIZE.arrow)
    books.store.update("prizes", lambda _: Draft("invented", tables={PRIZE: [rows]}))
    outcomes = books.rerun(*steps_for((), [PRIZE]), CANDIDATES, MATCHES)
    assert not any(outcome.error for outcome in outcomes.values())
    return books


def verdicts(store, where):
    rows = store.sql(f"FROM party_match WHERE {where}")
    return {row["party"]: (row["match_status"], row["match_id"]) for row in rows}


def test_each_role_is_totalled_by_body_in_sterling(prizes):
    totals = {(row["role"], row["org_id"]): (row["records"], row["value"]) for row in prizes.sql("FROM party_total")}
    assert totals["winner", KESTREL] == (4, Decimal(123))
    assert totals["sponsor", THORNBURY] == (11, Decimal(900_231))
    assert totals["supplier", KESTREL] == (2, Decimal(60_000))
    assert "Kestrel Digital Services Ltd" not in prizes.column("SELECT supplier FROM supplier_match")


@pytest.mark.slow
def test_the_parties_of_a_role_that_is_no_longer_declared_go_at_the_next_run(prizes):
    assert prizes("run", "spending", "--offline").exit_code == 0
    assert prizes.column("SELECT DISTINCT role FROM party_match") == ["supplier"]


def test_a_tables_rows_join_to_their_bodies(prizes):
    joins = "".join(role.join for role in PRIZE.roles)
    with connect(prizes.store, [PRIZE, PARTY_MATCH]) as database:
        found = database.sql(f"SELECT winner_match_id, sponsor_match_id, count(*) FROM prize {joins} GROUP BY ALL")
        assert set(found.fetchall()) == {(KESTREL, THORNBURY, 4), (None, THORNBURY, 7)}


def test_a_stated_id_counts_only_if_the_name_bears_it_out(prizes):
    found = verdicts(prizes, "len(ids) > 0")
    assert found["Kestrel Digital | 9900201"] == ("matched", KESTREL)
    assert found[f"Moorside Brass Band | {THORNBURY}"] == ("review", THORNBURY)


def test_one_queue_serves_every_role_and_one_decision_settles_a_name_in_all(prizes):
    first, second, *_ = prizes.json("review", "--list")
    assert (first["supplier"], first["role"]) == (f"Moorside Brass Band | {THORNBURY}", "winner")
    assert (second["supplier"], second["role"], second["payments"]) == ("Thornbury Rail", "supplier, winner", 2)
    assert {row["role"] for row in prizes.json("review", "--list", "--role", "supplier")} == {"supplier"}
    assert "The roles are: sponsor, supplier, winner" in prizes("review", "--list", "--role", "loser").stderr
    prizes("review", "Thornbury Rail", "--accept", THORNBURY)
    assert prizes.column("SELECT match_status FROM party_match WHERE name = 'Thornbury Rail'") == ["matched"] * 2


def test_namesakes_at_different_postcodes_are_decided_apart(prizes):
    assert "2 parties are called" in prizes("review", "Parish Hall", "--accept", KESTREL).stderr
    prizes("review", "Parish Hall | LS19ZB", "--accept", KESTREL)
    assert sorted(verdicts(prizes, "name = 'Parish Hall'").values()) == [("matched", KESTREL), ("none", None)]


@pytest.mark.slow
def test_one_decision_covers_every_spelling_but_one_that_has_its_own(prizes):
    def found():
        return {party: org_id for party, (_, org_id) in verdicts(prizes, "name ILIKE '%ormskirk%'").items()}

    (asked,) = [row for row in prizes.json("review", "--list", "--unmatched") if "ORMSKIRK" in row["supplier"].upper()]
    assert (asked["supplier"], asked["spellings"], Decimal(str(asked["value"]))) == ("Ormskirk Lantern Hire", 3, 26_100)
    prizes("review", "Ormskirk Lantern Hire", "--accept", KESTREL)
    assert list(found().values()) == [KESTREL] * 3
    prizes("review", "ORMSKIRK LANTERN HIRE LTD", "--reject")
    assert [party for party, org_id in found().items() if not org_id] == ["ORMSKIRK LANTERN HIRE LTD"]
    prizes("review", "Ormskirk Lantern Hire", "--undo")
    assert not any(found().values())


@pytest.mark.parametrize(
    ("role", "fault"),
    [
        (Role("winner", "nobody"), "has no column nobody"),
        (Role("the winner", "winner"), "role"),
        (Role("winner", "day"), "text"),
        (Role("winner", "winner", date="sponsor"), "date"),
        (Role("winner", "winner", amount="sponsor"), "not a number"),
        (Role("winner", "winner", ids=("number",), by_name=True), "ids"),
    ],
)
def test_a_role_that_cannot_work_is_refused_when_declared(role, fault):
    with pytest.raises(ValueError, match=fault):
        replace(PRIZE, roles=(role,))
