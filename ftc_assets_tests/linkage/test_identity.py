import pytest

from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.identity import company, ids_of, link, publish, record, relink

RECORDS = [
    record("GB-CHC-9000001", "Removed Charity", "GB-COH-CE900001", active=False),
    record("GB-COH-CE900001", "Removed Charity"),
    record("GB-MPR-99901R", "Village Shop"),
    record("GB-CHC-9000002", "Alder Trust", "GB-COH-09900002"),
    record("GB-CHC-9000003", "Birch Trust", "GB-COH-09900002"),
    record("GB-CHC-9000004", "Cedar Trust", "GB-COH-09900004"),
    record("GB-CHC-9000005", "Damson Trust", "GB-COH-09900004"),
    record("GB-CHC-9000006", "Elder Trust", "GB-COH-09000006"),
    record("GB-CHC-9000007", "Fir Trust", "GB-COH-09000007"),
    record("GB-EDU-990001", "Old School", "GB-LAESTAB-899/2001", active=False),
    record("GB-EDU-990002", "New Academy", "GB-LAESTAB-899/2001", "GB-COH-09900301", parent="GB-COH-09900301"),
    record("GB-CHC-9000008", "Schools Foundation", "GB-COH-09900008"),
    record("GB-SC-SC990001", "Taybank Arts", parent="A name, not an id"),
]
LINKS = [
    link("GB-MPR-99901R", "GB-COH-IP99901R"),
    link("GB-MPR-99901R", "GB-COH-RS099901"),
    link("GB-CHC-9000004", "GB-CHC-9000005", "successor"),
    link("GB-EDU-990003", "GB-CHC-9000008"),
    link("GB-EDU-990004", "GB-COH-09900008"),
    link("GB-SC-SC990002", "GB-COH-12345678"),
    link("GB-NIC-109901", "GB-COH-12345678"),
]
COMPANIES = [
    company("09900002", "THE BIRCH TRUST LIMITED"),
    company("09000006", "UNRELATED PLUMBING LTD"),
    company("09000007", "FIR TRUST"),
    company("SC990001", "UNRELATED BAKERY LTD"),
]


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    ftc = Ftc(tmp_path_factory.mktemp("linked"))
    publish(ftc, RECORDS, LINKS, COMPANIES)
    relink(ftc)
    return ftc


def related(ftc, relationship):
    rows = ftc.sql("FROM organisation_links WHERE relationship = $kind", kind=relationship)
    return {(row["organisation_id_a"], row["organisation_id_b"]) for row in rows}


def test_a_removed_charity_keeps_its_id_and_is_closed_whatever_its_stub_says(linked):
    (row,) = linked.sql("FROM linked_organisation WHERE org_id = 'GB-COH-CE900001'")
    assert (row["preferred_id"], row["active"]) == ("GB-CHC-9000001", False)
    assert linked.json("show", "ce900001")[0]["active"] is False


def test_a_mutual_is_preferred_to_its_two_company_records_and_the_double_link_is_reported(linked):
    assert ids_of(linked, "GB-COH-RS099901") == ["GB-MPR-99901R", "GB-COH-IP99901R", "GB-COH-RS099901"]
    reasons = linked.column("SELECT reason FROM doubtful_link WHERE organisation_id_a = 'GB-MPR-99901R' AND joined")
    assert len(reasons) == 2
    assert "more than one company record" in reasons[0]


def test_a_company_number_that_two_charities_quote_goes_to_the_one_with_its_name(linked):
    assert ids_of(linked, "GB-COH-09900002") == ["GB-CHC-9000003", "GB-COH-09900002"]
    assert ids_of(linked, "GB-CHC-9000002") == ["GB-CHC-9000002"]


def test_a_shared_number_that_nothing_settles_joins_nobody_and_shows_every_claimant(linked):
    assert ids_of(linked, "GB-COH-09900004") == ["GB-COH-09900004"]
    assert linked.value("SELECT count(*) FROM doubtful_link WHERE organisation_id_b = 'GB-COH-09900004'") == 2
    assert [body["id"] for body in linked.json("show", "09900004")] == ["GB-CHC-9000004", "GB-CHC-9000005"]


def test_a_look_alike_number_joins_only_where_the_names_agree(linked):
    assert ids_of(linked, "GB-CHC-9000006") == ["GB-CHC-9000006"]
    assert ids_of(linked, "GB-CHC-9000007") == ["GB-CHC-9000007", "GB-COH-09000007"]
    assert ids_of(linked, "GB-SC-SC990001") == ["GB-SC-SC990001"]


def test_a_placeholder_joins_nobody(linked):
    assert ids_of(linked, "GB-COH-12345678") == ["GB-COH-12345678"]


def test_a_school_number_that_was_handed_on_belongs_to_the_open_school(linked):
    assert ids_of(linked, "GB-LAESTAB-899/2001") == ["GB-EDU-990002", "GB-LAESTAB-899/2001"]


def test_an_owner_of_several_schools_or_a_stated_parent_is_no_school(linked):
    assert ids_of(linked, "GB-CHC-9000008") == ["GB-CHC-9000008", "GB-COH-09900008"]
    assert related(linked, "parent") == {
        ("GB-CHC-9000008", "GB-EDU-990003"),
        ("GB-COH-09900008", "GB-EDU-990004"),
        ("GB-COH-09900301", "GB-EDU-990002"),
    }


def test_the_published_same_as_links_are_exactly_those_within_a_body(linked):
    preferred = {row["org_id"]: row["preferred_id"] for row in linked.sql("FROM linked_organisation")}
    same = related(linked, "same_as")
    assert all(preferred[a] == preferred[b] for a, b in same)
    assert {org_id for org_id, leader in preferred.items() if org_id != leader} <= {
        one for pair in same for one in pair
    }
    assert related(linked, "successor") == {("GB-CHC-9000004", "GB-CHC-9000005")}


@pytest.mark.slow
def test_decisions_apply_at_once_outlive_a_rebuild_and_can_be_undone(ftc):
    records = [record("GB-CHC-9000001", "Alder", "GB-COH-09900101"), record("GB-CHC-9000002", "Birch")]
    publish(ftc, records)
    relink(ftc)
    assert "are one body" in ftc("link", "9000002", "gb-chc-9000001", "--same", "--note", "one board").stderr
    assert [hit["id"] for hit in ftc.json("search", "birch")] == ["GB-CHC-9000001"]
    assert ftc("link", "GB-CHC-9000002", "09900101", "--not-same").exit_code == 0

    publish(ftc, records)
    relink(ftc)
    assert ids_of(ftc, "GB-CHC-9000002") == ["GB-CHC-9000001", "GB-CHC-9000002"]
    assert [decision["verdict"] for decision in ftc.json("link")] == ["same", "not-same"]

    assert ftc("link", "9000001", "9000002", "--undo").exit_code == 0
    assert ids_of(ftc, "GB-CHC-9000001") == ["GB-CHC-9000001", "GB-COH-09900101"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["9000002", "GB-CHC-1", "--same"], "No organisation has the id 'GB-CHC-1'"),
        (["9000002", "9000007", "--same"], "could be GB-CHC-9000007 or GB-COH-09000007"),
        (["9000002", "GB-CHC-9000002", "--same"], "Both ids are"),
        (["9000002", "9000003", "--undo"], "Nothing has been decided"),
        (["9000002", "9000003"], "one of --same"),
    ],
)
def test_a_decision_that_is_unclear_records_nothing(linked, arguments, cause):
    result = linked("link", *arguments)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert linked.json("link") == []
