"""Fetching, adding and reading files of OCDS."""

import gzip
import json
from datetime import date

import pyarrow.parquet as pq
import pytest

from ftc_assets.sources.contracts.steps import REGISTRY
from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.notices import FINDER, TENDER, award, lines, page, release

SUPPLIERS = "SELECT supplier_name, supplier_org_id, supplier_postcode FROM contract_supplier"


def add(ftc, *files):
    result = ftc("add", "contracts", *files)
    assert result.exit_code == 0, result.output
    ftc.build("contracts", only=True, offline=True)


def offer(publishers, number, name, *releases):
    publishers.serve(f"{REGISTRY}/publication/{number}/download?name={name}.jsonl.gz", gzip.compress(lines(*releases)))


@pytest.mark.slow
def test_a_file_gives_the_same_awards_however_it_was_saved(ftc):
    releases = [release(FINDER + "a", award(suppliers=["Café Ltd"]), title="Café"), release(FINDER + "b", award())]
    text = json.dumps({"releases": releases}, indent=2, ensure_ascii=False)
    expected = ftc.parse("contracts", page(*releases))
    for case, content in {
        "indented, with a byte order mark": text.replace("\n", "\r\n").encode("utf-8-sig"),
        "UTF-16": text.encode("utf-16"),
        "Windows-1252": text.encode("cp1252"),
        "an array": json.dumps(releases).encode(),
        "gzipped lines": gzip.compress(b"\n" + lines(*releases) + b"\n"),
        "a package on each line": lines(*({"releases": [one]} for one in releases)),
        "records": json.dumps({"records": [{"ocid": one["ocid"], "releases": [one]} for one in releases]}).encode(),
    }.items():
        assert ftc.parse("contracts", saved("saved", content)) == expected, case


def test_the_services_own_slips_in_json_are_read_past(ftc):
    content = lines(
        release(TENDER + "a", award(value=111), title="Lot 000 é BYTE"),
        release(TENDER + "b", award(value=222), title="Cut \ud83d"),
    ).replace(b"\\u00e9 BYTE", b"\xc3\xa9 \xff")
    awards = ftc.parse("contracts", saved("page", content.replace(b"111", b"000").replace(b"222", b"1e9999")))
    assert [(one["title"], one["not_counted"]) for one in awards] == [
        ("Lot 000 é \ufffd", "placeholder"),
        ("Cut", "no_value"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lines(release("a"), release("b"))[:-9], "cut short, or has something other than JSON, from line 2"),
        (gzip.compress(lines(release("a")))[:-9], "incomplete gzip"),
        (b'{"grants": []}', "nothing in it is a release"),
        (b"ocid,value\na,1\n", "OCDS as JSON"),
        (b"Too many requests", "OCDS as JSON"),
        (b'{"a":' * 100_000, "something other than JSON"),
    ],
    ids=range(6),
)
def test_a_file_that_is_not_whole_ocds_is_refused_by_name(ftc, content, cause):
    result = ftc("add", "contracts", saved("mine.json", content))
    assert result.exit_code == 1
    assert "mine.json" in result.stderr
    assert cause in result.stderr


def test_one_odd_release_is_set_aside_and_the_rest_are_loaded(ftc):
    add(ftc, saved("a.jsonl", lines(release(FINDER + "a", award()), release(FINDER + "b", awards="none"))))
    assert ftc.value("SELECT count(*) FROM contract_award") == 1
    ((row, reason),) = (one.values() for one in ftc.sql('SELECT "row", reason FROM rejected_row'))
    assert row == 2
    assert "$.awards" in reason


@pytest.mark.slow
def test_pages_added_one_by_one_join_each_other_and_later_downloads(ftc, publishers):
    add(ftc, page(release(FINDER + "a", award(value=10)), release(FINDER + "b", award(value=20))))
    add(ftc, page(release(FINDER + "a", award(value=11), at="2026-04-01T00:00:00Z")))
    assert ftc.column("SELECT value FROM contract_award ORDER BY ocid") == [11, 20]

    offer(publishers, 128, "full", release(FINDER + "a", award(value=10), tag=["compiled"]))
    offer(publishers, 41, "full", release(TENDER + "c", award(value=30), tag=["compiled"]))
    ftc.build("contracts", only=True, fresh=True)
    assert ftc.column("SELECT value FROM contract_award ORDER BY ocid") == [11, 20, 30]


def test_since_fetches_only_later_years_and_keeps_what_is_held(ftc, publishers):
    offer(publishers, 128, 2025, release(FINDER + "a", award(value=10), tag=["compiled"], at="2025-06-01"))
    offer(publishers, 41, 2026, release(TENDER + "b", award(value=20), tag=["compiled"]))
    ftc.build("contracts", only=True, since=date(2025, 3, 1))
    assert not publishers.asked_for("full") + publishers.asked_for("2024")

    offer(publishers, 128, 2026, release(FINDER + "c", award(value=30), tag=["compiled"]))
    ftc.build("contracts", only=True, fresh=True, since=date(2026, 1, 1))
    assert ftc.column("SELECT value FROM contract_award ORDER BY ocid") == [10, 30, 20]


def test_since_a_year_with_no_files_is_an_error(ftc):
    assert "no file for 2026 or later" in ftc.attempt("contracts", only=True, since=date(2026, 1, 1))[0]


def test_no_contact_details_are_stored_from_a_download_or_an_added_file(ftc, publishers):
    person = {"name": "Pat SECRET", "email": "SECRET@example.org", "telephone": "0SECRET"}
    supplier = {"id": "s", "name": "Elm Ltd", "contactPoint": person}
    address = {"streetAddress": "1 SECRET LaneLEATHERHEADSURREYKT22 9ZWGB"}
    documents = [{"id": "1", "url": "https://example.org/personal/SECRET"}]
    notice = release(
        FINDER + "a",
        award(suppliers=[supplier], description="Ring SECRET", documents=documents),
        title="Works (ask\nSECRET@example.gov.uk)",
        parties=[supplier | {"address": address}],
    )
    offer(publishers, 128, "full", notice)
    offer(publishers, 41, "full", notice | {"ocid": TENDER + "b"})
    ftc.build("contracts", only=True)
    add(ftc, page(notice | {"ocid": FINDER + "c"}))

    assert ftc.column("SELECT supplier_postcode FROM contract_supplier") == ["KT22 9ZW"] * 3
    for file in (path for path in ftc.home.rglob("*") if path.is_file()):
        content = file.read_bytes()
        assert not content.startswith(b"\x1f\x8b")
        assert "SECRET" not in str(pq.read_table(file).to_pylist() if content.startswith(b"PAR1") else content), file


def test_stated_ids_are_mended_refused_or_found_through_a_ppon(ftc):
    def party(name, *ids):
        first, *others = [{"scheme": scheme, "id": number} for scheme, number in ids]
        return {"id": name, "name": name, "identifier": first, "additionalIdentifiers": others}

    ppon, withheld = ("GB-PPON", "PAAA-1111-AAAA"), ("GB-PPON", "PBXY-3232-WNHZ")
    parties = [
        party("Short", ("GB-COH", 2150688)),
        party("Long", ("GB-COH", "458577871")),
        party("Code", ("GB-COH", "RJR")),
        party("Charity", ("GB-CHC", " 1109792")),
        party("Private", ("GB-SRS", "abc")),
        party("Both", ppon, ("GB-COH", "SC123456")),
        party("Only", ppon),
        party("Hidden", withheld, ("GB-COH", "01111111")),
        party("Hidden too", withheld),
        party("A &amp; B", ("", "")),
    ]
    add(ftc, page(release(TENDER + "a", award(suppliers=[{"id": one["id"]} for one in parties]), parties=parties)))
    assert {row["supplier_name"]: row["supplier_org_id"] for row in ftc.sql(SUPPLIERS)} == {
        **dict.fromkeys(["Long", "Code", "Private", "Hidden", "Hidden too", "A & B"]),
        "Short": "GB-COH-02150688",
        "Charity": "GB-CHC-1109792",
        **dict.fromkeys(["Both", "Only"], "GB-COH-SC123456"),
    }
