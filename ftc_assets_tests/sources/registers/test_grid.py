import json

import pytest

from ftc_assets.fetching.sample import SAMPLE_FOLDER, zipped
from ftc_assets.sources.registers import grid
from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.registers import links, records, refusal

RELEASE = "v2.99-2026-12-01-ror-data.json"
CONTENT = (SAMPLE_FOLDER / "grid" / RELEASE).read_bytes()


def test_the_newest_release_gives_british_bodies_other_than_companies(ftc, publishers):
    publishers.serve_sample("grid")
    ftc.build("grid", only=True)
    assert ftc.column("SELECT id[-1:]::INT FROM organisation ORDER BY id") == list(range(1, 9))
    assert ftc.column("SELECT status FROM organisation WHERE NOT active ORDER BY id") == ["inactive", "withdrawn"]
    assert links(ftc) == {"XI-ROR-099xyz003 successor XI-ROR-099xyz002", "XI-ROR-099xyz006 successor XI-ROR-099xyz005"}


def test_the_display_name_leads_and_funder_never_does(ftc):
    bodies = records(ftc, "grid", RELEASE)
    fund = bodies["XI-ROR-099xyz005"]
    assert (fund["name"], fund["alternateName"]) == ("Sarum Medical Research Fund", ["SMRF"])
    assert (fund["organisationType"], fund["orgIDs"][1:]) == (["Nonprofit", "Funder"], ["XI-GRID-grid.990005.5"])
    assert bodies["XI-ROR-099xyz002"]["parent"] == "XI-ROR-099xyz001"


def test_of_a_zips_members_the_second_schema_is_read(ftc):
    members = {"ror-data.json": b"[]", "ror-data_schema_v2.json": CONTENT, "ror-data.csv": b"id\n1\n"}
    assert len(records(ftc, "grid", saved("ror.zip", zipped({**members, "__MACOSX/._ror-data.json": b"\0"})))) == 8


def test_the_first_schema_is_read_too(ftc):
    record = {
        "id": "https://ror.org/099xyz001",
        "name": "Fenland Institute",
        "types": ["Facility"],
        "status": "active",
        "country": {"country_code": "GB"},
        "addresses": [{"city": "Ely"}],
        "external_ids": {"GRID": {"all": "grid.990001.1"}},
    }
    (body,) = ftc.parse("grid", saved("ror-data.json", json.dumps([record])))
    assert (body["addressLocality"], body["orgIDs"][1:]) == ("Ely", ["XI-GRID-grid.990001.1"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CONTENT[: len(CONTENT) // 2], "cut short"),
        (b"".join(CONTENT.splitlines(keepends=True)[:5]), "cut short"),
        (b"".join(CONTENT.splitlines(keepends=True)[:5]).rstrip(b",\n"), "cut short"),
        (CONTENT.replace(b'"names"', b'"labels"'), "lacks the required field 'names'"),
        (b'{"message": "Too many requests"}', "not a release of ROR"),
        (b"[]", "no records"),
    ],
    ids=["cut in a record", "cut after a comma", "cut after a record", "renamed", "other JSON", "empty"],
)
def test_a_damaged_release_is_refused_with_the_cause(ftc, content, cause):
    assert cause in refusal(ftc, "grid", saved(RELEASE, content))


def test_a_search_that_finds_no_release_says_so(ftc, publishers):
    publishers.serve(grid.SEARCH, '{"hits": {"hits": []}}')
    assert "lists no release" in ftc.attempt("grid", only=True)[0]
