"""Nothing that is handed on names a private person, and the amounts still count."""

from decimal import Decimal
from pathlib import Path

import pytest

import ftc_assets
from ftc_assets.catalogue import TABLES
from ftc_assets.matching.decisions import PARTIES, Decision
from ftc_assets.schema.withholding import WITHHELD_NAME
from ftc_assets.storage.database import connect, records
from ftc_assets.storage.decisions import record_decision
from ftc_assets.web.copies import Copies
from ftc_assets_tests.support.charities import charities, offer
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.notices import FINDER, award, page, release
from ftc_assets_tests.support.released import RELEASED, unpacked
from ftc_assets_tests.support.website import Site

HEADER = "Date,Supplier,Amount,Description,Supplier postcode,Transaction number\n"
APRIL = """\
3/4/2024,Oakfen Paving Ltd,1000.00,Kerbs,ZE1 0AA,101
4/4/2024,Jane Ashgrove,200.00,Fostering of Toby,ZE2 9QQ,102
5/4/2024,"QUENDLE, Priya",30.00,Fostering of Mina,ZE2 9QQ,103
6/4/2024,REDACTED PERSONAL DATA,4.00,Fostering of Ewan,ZE2 9QQ,104
7/4/2024,Marshlight Studio,0.50,Lessons for Tam,ZE3 9XY,105
"""
SECRETS = ("ashgrove", "quendle", "fostering", "ze2")
TOTAL = Decimal("1234.50")


def add(ftc, lines, name="april-2024.csv", header=HEADER, **options):
    (file := ftc.home.parent / name).write_text(header + lines)
    assert ftc("add", "spending", file, "--publisher", "Fenshire").exit_code == 0
    return ftc.attempt("spending", offline=True, **options)


def leaks(text, secrets=SECRETS):
    return [secret for secret in secrets if secret in str(text).lower()]


def every_table(ftc):
    with connect(ftc.store, TABLES.values()) as database:
        return {
            name: records(database, f"FROM {name}")
            for name, table in TABLES.items()
            if ftc.store.manifest().files_of(table)
        }


@pytest.fixture(scope="module")
def paid(tmp_path_factory):
    ftc = Ftc(tmp_path_factory.mktemp("paid") / "store")
    ftc.store.prepare()
    record_decision(ftc.store, PARTIES, Decision(subject="Jane Ashgrove", verdict="reject", decided_by="me"))
    assert not add(ftc, APRIL)
    return ftc


def test_no_table_shows_a_person_or_what_stands_beside_one(paid):
    assert leaks(paid.sql("FROM payment")) == list(SECRETS)
    assert {name: leaks(rows) for name, rows in every_table(paid).items() if leaks(rows)} == {}


def test_amounts_count_and_tables_still_join(paid):
    with connect(paid.store, TABLES.values()) as database:
        for query in (
            "SELECT sum(amount) FROM payment JOIN supplier_match USING (supplier) JOIN supplier USING (supplier)",
            "SELECT sum(value) FROM supplier",
            "SELECT sum(value) FROM party_match",
        ):
            assert database.execute(query).fetchall() == [(TOTAL,)]
        kept = records(database, "SELECT supplier, description FROM payment WHERE amount IN (1000, 4) ORDER BY amount")
    assert [tuple(row.values()) for row in kept] == [("REDACTED PERSONAL DATA", None), ("Oakfen Paving Ltd", "Kerbs")]


def test_the_site_withholds_them_from_its_files_and_from_its_copies(paid, tmp_path):
    site, file_id = Site(paid), paid.value("SELECT file_id FROM spending_file")
    pages = ["/spending", "/spending/Fenshire", "/payments", "/payments?filetype=csv", f"/files/{file_id}?row=3"]
    pages += ["/totals?by=supplier&filetype=csv", "/api/v1/payments", "/api/v1/totals?by=supplier"]
    edition, copies = site.app.state.editions.current, Copies(paid.store, tmp_path)
    for _ in range(2):
        for reply in map(site.get, pages):
            assert (leaks(reply.text), WITHHELD_NAME in reply.text) == ([], True), reply.url
            assert reply.headers["X-Robots-Tag"] == "noindex"
        assert site.result("/api/v1/payments", supplier="Jane Ashgrove") == []
        assert site.totals("/payments") == {"GBP": TOTAL}
        while edition.copy_a_table(copies):
            pass
    assert site.page("/payments").select("meta[name=robots][content=noindex]")
    assert "X-Robots-Tag" not in site.get("/").headers
    assert leaks(Site(paid, include_personal=True).get("/payments").text)


@pytest.mark.parametrize("command", [("export", "payment", "out.csv"), ("report", "-o", "out")])
def test_files_have_them_only_when_asked(paid, command):
    def written(*options):
        assert paid(*command, *options).exit_code == 0
        return [file.read_text() for file in Path().rglob("*") if file.is_file()]

    assert leaks(written()) == []
    assert "ashgrove" in leaks(written("--include-personal"))


def test_a_frozen_version_and_an_exports_filter_have_no_persons(paid):
    assert paid("freeze", "frozen").exit_code == 0
    assert leaks(records(ftc_assets.connect("frozen"), "FROM payment FULL JOIN supplier USING (supplier)")) == []
    assert paid("export", "payment", "one.csv", "--where", "supplier LIKE 'Jane%'").exit_code == 0
    assert len(Path("one.csv").read_text().splitlines()) == 1


@pytest.mark.slow
def test_nothing_shows_while_matching_is_behind_the_payments(ftc):
    assert not add(ftc, APRIL, only=True)
    assert leaks(every_table(ftc)) == []
    ftc.build(shared=True, offline=True)
    assert ftc("remove", "spending", "april-2024.csv").exit_code == 0
    assert not add(ftc, "3/5/2024,Mr T Orlebar,9.00,Respite,ZE2 9QQ,201\n", "may-2024.csv", only=True)
    assert leaks(every_table(ftc), ("orlebar", "respite", "ze2")) == []


def test_a_later_redaction_reaches_the_older_copy(ftc):
    add(ftc, APRIL, only=True)
    reissue = APRIL.replace("Marshlight Studio,0.50,Lessons for Tam,ZE3 9XY", "Redacted,0.50,,").replace(
        "Kerbs", "Redacted"
    )
    add(ftc, reissue, "april-2024-v2.csv", only=True)
    older = ftc.sql("FROM superseded_payment ORDER BY row")
    assert [row["supplier"] for row in older[::4]] == ["Oakfen Paving Ltd", "Redacted"]
    assert leaks(older, ("marshlight", "lessons", "ze3", "kerbs")) == []
    assert sum(row["amount"] for row in older) == TOTAL
    assert ftc("export", "payment_line", "lines.csv").exit_code == 1


def test_a_refusal_does_not_quote_a_person(ftc):
    add(
        ftc,
        "3/4/2024,Elm Ltd,5.00,GBP\n" * 9 + "4/4/2024,Oak Ltd,6.00,Jane Ashgrove\n",
        header="Date,Supplier,Amount,Currency\n",
        only=True,
    )
    assert leaks(ftc.sql("FROM spending_file"))
    assert leaks(every_table(ftc)) == []


@pytest.mark.slow
def test_a_name_that_is_matched_to_a_body_is_shown(ftc, publishers, tmp_path):
    offer(publishers, charities(3))
    ftc.build("ccni")
    site, copies = Site(ftc), Copies(ftc.store, tmp_path)
    add(ftc, APRIL)
    for decision, lines in ((("--accept", "GB-NIC-100001"), 1), (("--reject",), 0)):
        assert ftc("review", "Jane Ashgrove", *decision).exit_code == 0
        site.app.state.editions.refresh(copies)
        while site.app.state.editions.current.copy_a_table(copies):
            pass
        assert len(site.result("/api/v1/payments", supplier="Jane Ashgrove")) == lines
    assert "Rejected" not in site.upload(b"Name\nJane Ashgrove\n").text


@pytest.mark.slow
def test_a_released_store_withholds_before_it_is_rebuilt(tmp_path, monkeypatch):
    ftc, _ = unpacked(RELEASED[0], tmp_path)
    name = ftc.value("SELECT min(supplier) FROM supplier_match WHERE match_status <> 'matched'")
    monkeypatch.setattr("ftc_assets.storage.screening.likeness", lambda one: one == name)
    tables = every_table(ftc)
    assert leaks([tables[one] for one in ("payment", "supplier", "supplier_match")], [name.lower()]) == []


@pytest.mark.slow
def test_a_contracts_title_is_withheld_with_its_supplier(ftc):
    won = release(FINDER + "1", award(suppliers=["Jane Ashgrove"]), title="Fostering by Ms Ashgrove")
    assert ftc("add", "contracts", page(won, release(FINDER + "2", award(value=5)))).exit_code == 0
    ftc.build("contracts", offline=True)
    assert leaks(every_table(ftc)) == leaks(ftc.json("contracts")) == []
    assert {row["title"]: row["amount"] for row in ftc.json("contracts")} == {None: 1000, "Works": 5}
    assert leaks(ftc.json("contracts", "--include-personal"))


def test_a_large_contractor_is_shown_only_with_a_second_sign_that_it_is_a_firm(ftc):
    def numbered(name, number):
        return {"id": f"GB-COH-{number}", "name": name}

    won = [
        (numbered("Fr Gliding t/a Drake Europe", "00845311"), 173_000_000),
        ("Nortrup Grimman", 39_000_000),
        ("Mr Tom Quendle", 20_000_000),
        (numbered("Jane Ashgrove", "00845312"), 40_000),
        ("Zorawar Vintlish", 40_000),
    ]
    notices = (release(f"{FINDER}{n}", award(value=value, suppliers=[who])) for n, (who, value) in enumerate(won))
    assert ftc("add", "contracts", page(*notices)).exit_code == 0
    ftc.build("contracts", offline=True)
    assert not add(ftc, "4/4/2024,Oluremi Thrandle,25000000.00,Damages,,1\n")
    shown = ("gliding", "grimman")
    assert leaks(ftc.json("contracts"), shown) == list(shown)
    assert leaks(every_table(ftc), ("quendle", "ashgrove", "vintlish", "thrandle")) == []
