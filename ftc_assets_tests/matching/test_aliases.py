"""Names that publishers give for an id, as evidence for the matcher."""

import pyarrow as pa
import pytest

from ftc_assets import catalogue
from ftc_assets.schema.organisations import REGISTER_RECORD
from ftc_assets.storage.draft import Draft
from ftc_assets_tests.support.grants import grant, publish
from ftc_assets_tests.support.identity import record
from ftc_assets_tests.support.notices import FINDER, award, page, release

KESTREL, CALDER = "GB-COH-09900201", "GB-COH-09900202"


@pytest.mark.slow
def test_only_a_name_that_independent_publishers_agree_on_becomes_an_alias(books, publishers):
    def by(funder, *names):
        return [grant(f"{funder}{n}", 1, name, org_id, funder) for n, (name, org_id) in enumerate(names)]

    trading, careless = ("Ormskirk Lantern Hire", KESTREL), ("Zebra Crossing Club", KESTREL)
    unfit = ("Calder Bridge Engineering", KESTREL), ("Various", KESTREL), ("Ghost Kites", "GB-COH-09999991")
    assert books.verdict(trading[0])[0] == "none"
    publish(
        publishers,
        Ant=by("Ant", trading, careless, careless, *unfit, ("Disputed Hall", KESTREL)) + by("Ant Two", careless),
        Bee=by("Bee", ("ORMSKIRK LANTERN HIRE LTD", KESTREL), *unfit, ("Disputed Hall", KESTREL)),
        Cat=by("Cat", trading, ("Disputed Hall", CALDER)),
        Gatherer=[grant(98, 1, "Okapi Works", KESTREL, "Dog")],
        Dog=[grant(99, 1, "Okapi Works", KESTREL, "Dog")],
    )
    books.build("grants")
    assert books.sql("FROM body_alias") == [{"org_id": KESTREL, "name": trading[0], "publishers": 3}]
    assert books.verdict(trading[0])[:2] == ("matched", KESTREL)

    publish(publishers, Ant=by("Ant", trading))
    books.build("grants")
    assert books.verdict(trading[0])[0] == "none"


def test_a_name_stops_being_an_alias_while_a_register_has_it(books):
    won = award(suppliers=[{"id": KESTREL, "name": "Ormskirk Lantern Hire"}])
    books("add", "contracts", page(*(release(f"{FINDER}{n}", won, title=n, buyer=n) for n in ("Fenshire", "Wolds"))))
    books.build("contracts", offline=True)
    step = next(step for step in catalogue.STEPS if step.name == "matching/aliases")
    counts = []
    for name in ("Ormskirk Lantern Hire Ltd", "Ormskirk Lights"):
        rows = pa.Table.from_pylist([record("GB-CHC-900001", name)], REGISTER_RECORD.arrow)
        books.store.update("invented", lambda _, rows=rows: Draft("", tables={REGISTER_RECORD: [rows]}))
        books.rerun(step)
        counts.append(books.value("SELECT count(*) FROM body_alias"))
    assert counts == [0, 1]


@pytest.mark.slow
def test_buyers_of_contracts_give_aliases_too(books):
    won = award(suppliers=[{"id": KESTREL, "name": "Ormskirk Lantern Hire"}])
    notices = [release(f"{FINDER}{buyer}", won, title=buyer, buyer=buyer) for buyer in ("Fenshire", "Wolds")]
    assert books("add", "contracts", page(*notices)).exit_code == 0
    books.build("contracts", offline=True)
    assert books.verdict("Ormskirk Lantern Hire")[:2] == ("matched", KESTREL)
