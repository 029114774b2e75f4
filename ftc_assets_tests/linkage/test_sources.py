import json

import pytest

from ftc_assets.exports.plain_values import as_text
from ftc_assets.linkage.links import REPOSITORY
from ftc_assets_tests.support.corpus import expected, real_files
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.identity import relink
from ftc_assets_tests.support.publishers import Publishers

HEADER = "org_id_a,org_id_b,relationship,source"
MERGERS = "Charity Commission Register of Mergers"


def pairs(links):
    return sorted((link["organisation_id_a"], link["relationship"], link["organisation_id_b"]) for link in links)


def test_the_roll_up_alone_is_enough_and_its_mergers_are_successions(ftc, publishers):
    rows = f"{HEADER}\nGB-CHC-9000001,GB-CHC-9000002,sameas,{MERGERS}\ngb-chc-9000001,GB-COH-990123,SameAs,Numbers\n"
    publishers.serve(f"{REPOSITORY}/relationships/_sameas.csv", rows)
    ftc.build("links", only=True)
    assert pairs(ftc.sql("FROM register_link")) == [
        ("GB-CHC-9000001", "same_as", "GB-COH-00990123"),
        ("GB-CHC-9000001", "successor", "GB-CHC-9000002"),
    ]


def test_a_list_takes_the_place_of_its_rows_in_the_roll_up(ftc, tmp_path):
    moved_fund = f"GB-CHC-9000001,GB-CHC-9000002,sameas,{MERGERS}"
    merger = f"GB-CHC-9000003,GB-CHC-9000002,sameas,{MERGERS}"
    (tmp_path / "_sameas.csv").write_text(f"{HEADER}\n{moved_fund}\n{merger}\n")
    (tmp_path / "ccew-register-of-mergers.csv").write_text(f"{HEADER},transferor_subno\n{moved_fund},2\n{merger},0\n")
    links = ftc.parse("links", *tmp_path.glob("*.csv"))
    assert pairs(links) == [("GB-CHC-9000003", "successor", "GB-CHC-9000002")]


def test_lists_added_one_at_a_time_add_up(ftc, tmp_path):
    for name, other in (("mutual-companies.csv", "GB-MPR-1R"), ("my own.csv", "GB-CHC-9000001")):
        (tmp_path / name).write_text(f"{HEADER}\n{other},GB-COH-IP00001R,sameas,{name}\n")
        ftc("add", "links", name)
        ftc.build("links", only=True, offline=True)
    assert ftc.value("SELECT count(*) FROM register_link") == 2


def test_a_row_with_a_bad_id_or_relationship_is_set_aside(ftc, tmp_path):
    rows = ["GB-CHC-19000001,GB-COH-09900101,sameas,x", "GB-CHC-9000002,GB-COH-09900102,friend,x"]
    rows.append("GB-CHC-9000004,GB-CHC-000000,sameas,x")
    (tmp_path / "mine.csv").write_text("\n".join([HEADER, *rows, "GB-CHC-9000003,GB-COH-R0000316,sameas,x\n"]))
    result = ftc("parse", "links", "mine.csv")
    assert [json.loads(line)["organisation_id_b"] for line in result.stdout.splitlines()] == ["GB-COH-R0000316"]
    assert "org_id_a is not an org id" in result.stderr
    assert "relationship is not sameas" in result.stderr


def test_a_site_with_none_of_the_lists_fails(ftc):
    (error,) = ftc.attempt("links", only=True)
    assert "404" in error


def test_schemes_are_flattened_into_the_old_column_names(sample):
    (scheme,) = sample.sql("FROM identifier WHERE code = 'GB-CHC'")
    assert scheme["access_languages"] == "en, cy"
    assert (scheme["deprecated"], scheme["quality_explained_ListType_Primary"]) == (False, 40)


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """Each of the real lists, over loopback. The corpus lacks the same-as roll-up."""
    files, publishers = real_files("links/*.csv"), Publishers()
    for file in files:
        publishers.serve(f"{REPOSITORY}/*{file.name}", file)
    ftc = Ftc(tmp_path_factory.mktemp("real"), publishers.url)
    ftc.build("links", only=True)
    publishers.close()
    relink(ftc)
    return ftc


@pytest.mark.slow
def test_no_real_body_has_more_than_ten_ids(real):
    sizes = real.column("SELECT count(*) FROM linked_organisation GROUP BY preferred_id")
    assert len(sizes) > 100_000
    assert 3 <= max(sizes) <= 10


@pytest.mark.slow
def test_the_expected_real_links_come_out_with_their_true_meaning(real):
    links = set(pairs(real.sql("SELECT organisation_id_a, organisation_id_b, relationship FROM organisation_links")))
    for row in (row for row in expected("links") if row["org_id"]):
        a, b = row["org_id"], row["value"]
        if row["field"].startswith("parent"):
            assert (a, "parent", b) in links, row
        elif "mergers" in row["file"] or "reregistrations" in row["file"]:
            assert (a, "successor", b) in links, row
        else:
            assert {(a, "same_as", b), (b, "parent", a)} & links, row


@pytest.mark.parametrize("files", ["download-2019-07.json", "lists/*.json"])
def test_the_expected_real_schemes_come_out(ftc, files):
    schemes = {scheme["code"]: scheme for scheme in ftc.parse("orgid", *real_files(f"orgid/{files}"))}
    rows = [row for row in expected("orgid") if row["file"] == files]
    assert len(schemes) == int(rows[0]["count"])
    for row in rows:
        assert as_text(schemes[row["org_id"]][row["field"].replace(".", "_")]) == row["value"].strip('["]')
