"""Every payment has a class of payee, and transfers are kept apart from purchases."""

from pathlib import Path
from unittest import mock

import pyarrow as pa
import pytest

from ftc_assets.matching.parties import candidates
from ftc_assets.matching.parties.steps import CANDIDATES, MATCHES, NAME_INDEX
from ftc_assets.pipeline.attempt import rebuild
from ftc_assets.schema.matching import PARTY
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets_tests.support.charities import charities, charity, offer
from ftc_assets_tests.support.identity import publish, record, relink
from ftc_assets_tests.support.website import Site

CLASSES = {
    "Fenshire County Council": "public_body",
    "MARSH VALE PCT": "public_body",
    "Fenshire Police": "public_body",
    "CONSOLIDATED FUND ACCOUNT 6622": "exchequer",
    "Lagan Rowers": "charity",
    "Marsh Vale NHS Trust Charity": "charity",
    "Exchequer Funds Management Ltd": "company",
    "NHS Printing Supplies Ltd": "company",
    "Mrs H Ashgrove": "person",
    "REDACTED": "withheld",
    "Fenshire Youth Council": "unknown",
    "": "unknown",
}


@pytest.fixture
def paid(ftc, publishers):
    offer(publishers, [charity(0, Charity_name="Lagan Rowers"), *charities(3)[1:]])
    lines = "".join(f"{day}/4/2024,{name},100.00,{9000 + day}\n" for day, name in enumerate(CLASSES, 1))
    Path("april.csv").write_text(f"Date,Supplier,Amount,Transaction number\n{lines}")
    ftc("add", "spending", "april.csv", "--publisher", "Fen Agency")
    ftc.build("ccni", only=True)
    ftc.build("spending", offline=True, only=True)
    ftc.build(shared=True, offline=True)
    return ftc


@pytest.mark.slow
def test_transfers_are_apart_from_purchases_in_every_answer(paid):
    site = Site(paid)
    assert [row["payee_class"] for row in site.result("/api/v1/payments")[::-1]] == list(CLASSES.values())
    rates = paid.sql("SELECT coalesce(name, scope) AS name, value_share FROM match_evaluation")
    expected = {"overall": 1 / 12, "purchases": 1 / 8, "charity": 1 / 2, "public_body": 0}
    assert {row["name"]: row["value_share"] for row in rates}.items() >= expected.items()

    flows = site.result("/api/v1/totals", by="flow")
    assert {row["flow"]: float(row["amount"]) for row in flows} == {"purchase": 800, "transfer": 400}
    assert site.get("/api/v1/totals").json()["flows"] == flows == paid.json("payments", "--by", "flow")
    assert sum(row["payments"] for row in site.result("/api/v1/totals?by=class&by=month")) == len(CLASSES)
    assert "Purchases£800.00 Transfers£400.00" in site.text("/spending")
    assert "Exchequer 1 £100.00" in site.text("/payments", by="class")
    assert paid("report", "-o", "out").exit_code == 0
    assert "£800 of purchases" in Path("out/report.html").read_text("utf-8")
    assert "transfer,exchequer,GBP,100.00,1" in Path("out/spend-by-class.csv").read_text("utf-8")

    Path("may.csv").write_text("Date,Supplier,Amount\n3/5/2024,Elm Ltd,5.00\n")
    paid("add", "spending", "may.csv", "--publisher", "Marsh Board")
    paid.build("spending", offline=True, only=True)
    assert "Purchases: £805.00 in 9 payments. Transfers" in paid("payments", "--by", "publisher").stderr


def test_a_name_that_is_matched_to_an_nhs_body_is_a_transfer_unless_that_is_a_practice(ftc):
    names = {"GB-NHS-RZZ": "Fenwold Community Health", "GB-NHS-A81001": "Larkspur Medical Partnership"}
    publish(ftc, [record(org_id, name, organisationTypePrimary="Health") for org_id, name in names.items()])
    relink(ftc)
    pay = [{"role": "supplier", "party": name, "name": name, "ids": []} for name in names.values()]
    ftc.store.update("paid", lambda _: Draft("", tables={PARTY: [pa.Table.from_pylist(pay, PARTY.arrow)]}))
    with ftc.environment(), mock.patch.object(candidates, "_PARTIES_IN_A_SHARE", 1):
        assert rebuild([NAME_INDEX, CANDIDATES, MATCHES], Settings.load()) is None
    classes = ftc.column("SELECT payee_class FROM supplier_match WHERE match_status = 'matched' ORDER BY supplier")
    assert classes == ["public_body", "unknown"]
