"""Search takes names and ids as people type them, and says what it could not do."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.ids import is_only_an_id, possible_ids
from ftc_assets.matching.matcher.answers import Query
from ftc_assets.matching.stored import open_matcher
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.identity import company, index_names, publish, record, relink
from ftc_assets_tests.support.website import Site

RECORDS = [
    record("GB-CHC-9000001", "Giving Together", alternateName=["Wessex Givers"], spider="ccew"),
    record("GB-CHC-9000002", "St Orwin's Pre-School"),
    record("GB-CHC-9000003", "1st Fenby Co-operative Band"),
    record("GB-CHC-9000004", "Saint Aldric`s Playgroup"),
    *(record(f"GB-CHC-900010{n}", f"Capital Ring {n}", latestIncome=5_000_000) for n in range(3)),
    record("GB-CHC-9000005", "Fenby Arts", latestIncome=900),
    record("GB-LAE-FEN", "Borough of Fenby Marsh", organisationType=["Local Authority"]),
    record("GB-NHS-RZ9", "Fenshire Hospitals NHS Trust"),
    record("GB-NHS-RZZ", "Marshland Ambulance NHS Trust"),
    record("GB-SHPE-4599", "Quay Homes"),
    record("GB-NIC-109903", "Lough Singers"),
    record("GB-SC-SC990003", "Glen Pipers"),
]
COMPANIES = [
    company("09900401", "CAPITA WIDGETS LTD"),
    company("IP000CUS", "ORWIN CREDIT UNION LIMITED"),
    company("R0000999", "OLD LINEN COMPANY LIMITED"),
]
IDS = {
    **dict.fromkeys(("charity 9000001", "Registered charity no. 9000001", "9000001-1"), "GB-CHC-9000001"),
    **dict.fromkeys(("SCO990003", "GB-CHC-SC990003", "sc 990003"), "GB-SC-SC990003"),
    **dict.fromkeys(("Charity Commission no 9000001.", "GB–CHC–9000001", "\u200b9,000,001"), "GB-CHC-9000001"),
    **dict.fromkeys(
        ("Co. Reg. No. 09900401", "'09900401", "http://localhost/orgid/GB-COH-09900401"), "GB-COH-09900401"
    ),
    "OSCR: SC990003 (Scotland)": "GB-SC-SC990003",
    "RZZ": "GB-NHS-RZZ",
    "rz9": "GB-NHS-RZ9",
    "4599": "GB-SHPE-4599",
    "NIC-109903": "GB-NIC-109903",
    "IP000CUS": "GB-COH-IP000CUS",
    "R0000999": "GB-COH-R0000999",
    "Company No: 9900401": "GB-COH-09900401",
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    ftc = Ftc(tmp_path_factory.mktemp("forgiving"))
    publish(ftc, RECORDS, companies=COMPANIES)
    relink(ftc, index=True)
    index_names(ftc)
    return ftc


def found(ftc, *arguments):
    return [hit["id"] for hit in ftc.json("search", *arguments)]


@pytest.mark.parametrize(
    ("text", "org_id"),
    [
        *((text, "GB-CHC-9000002") for text in ("Saint Orwin", "orwins preschool", "saint orwin's pre school")),
        *((text, "GB-CHC-9000003") for text in ("First Fenby", "cooperative")),
        *((text, "GB-CHC-9000004") for text in ("st aldric's", "aldrics play group")),
    ],
)
def test_everyday_variants_are_the_same_words(store, text, org_id):
    assert found(store, text) == [org_id]


def test_variants_are_found_before_there_is_an_index(ftc):
    publish(ftc, RECORDS)
    assert found(ftc, "preschool") == found(ftc, "9000002", "--active") == ["GB-CHC-9000002"]


def test_a_slip_gives_the_nearest_name_and_says_so(store):
    (hit,) = store.json("search", "wesex givers")
    assert (hit["id"], hit["matched_name"]) == ("GB-CHC-9000001", "Wessex Givers")
    assert "These are the nearest" in store("search", "wesex givers").stderr
    assert found(store, "wesex givers", "--closed") == found(store, "zzyzx quorn") == []


def test_the_site_and_the_api_forgive_and_refuse_as_the_command_does(store):
    site = Site(store)
    assert "These are the nearest" in site.text("/", q="wesex givers")
    reply = site.get("/api/v1/organisations", params={"q": "wesex givers"}).json()
    assert ([hit["id"] for hit in reply["result"]], reply["approximate"]) == (["GB-CHC-9000001"], True)
    assert "not loaded" in reply["warning"]
    assert site.get("/api/v1/organisations", params={"source": "ccw"}).status_code == 400
    assert "Did you mean ccew" in site.text("/", 400, source="ccw")


def test_whole_words_and_large_bodies_come_first(store):
    assert found(store, "capita")[0] == "GB-COH-09900401"
    assert found(store, "fenby")[:2] == ["GB-LAE-FEN", "GB-CHC-9000005"]


@pytest.mark.parametrize(("typed", "org_id"), IDS.items())
def test_show_search_and_match_take_the_same_ids(store, typed, org_id):
    (answer,) = open_matcher(store.store).match([Query(typed)])
    assert [body["id"] for body in store.json("show", typed)] == found(store, typed) == [answer.best.id] == [org_id]


def test_a_word_that_is_also_a_code_is_not_matched_unreviewed(store):
    assert open_matcher(store.store).match([Query("RZZ")])[0].status == "review"


@given(st.integers(10_000, 9_999_999), st.sampled_from(["{}", "{}.0", "Charity No. {}", "gb-chc-{:08}", "{}-2"]))
def test_a_charitys_number_survives_any_spelling(number, form):
    assert f"GB-CHC-{number}" in possible_ids(form.format(number))
    assert is_only_an_id(form.format(number))


@pytest.mark.parametrize("name", ["3663", "O2", "Company 3", "Charity Bank", "Co-op-Bakeries Ltd", "The 1975"])
def test_a_name_is_not_taken_for_an_id(name):
    assert not is_only_an_id(name)


def test_filters_apply_to_an_id_too(store):
    assert found(store, "9000001", "--source", "ccew") == ["GB-CHC-9000001"]
    assert found(store, "9000001", "--source", "oscr") == found(store, "09900401", "--closed") == []


@pytest.mark.parametrize(
    ("option", "value", "hint"),
    [("--source", "ccw", "ccew"), ("--type", "local autority", "local-authority"), ("--area", "Leeds", "GSS code")],
)
def test_an_unknown_filter_value_is_refused(store, option, value, hint):
    result = store("search", "fenby", option, value)
    assert (result.exit_code, hint in result.stderr) == (1, True)


@pytest.mark.parametrize("address", ["/orgid/{}", "/api/v1/organisations/{}", "/api/v1/payments?body={}"])
def test_the_site_answers_an_unknown_id_with_the_registers_that_are_not_loaded(store, address):
    reply = Site(store).get(address.format("GB-SC-SC990099"))
    assert (reply.status_code, "not loaded" in reply.text) == (404, True)


def test_an_answer_names_a_register_that_failed_or_was_wanted(ftc):
    publish(ftc, RECORDS)
    assert not ftc("search", "fenby").stderr
    assert "oscr not loaded" in ftc("search", "fenby", "--source", "oscr").stderr
    assert ftc.attempt("ccni", only=True)
    assert "ccni failed to load" in ftc("search", "fenby").stderr
    assert "ccni failed to load" in " ".join(ftc("show", "NIC100001").stderr.split())


@pytest.mark.parametrize("name", ["Company 360 Ltd", "No 100", "Wales 2020", "House 12345 Lettings"])
def test_a_name_that_begins_like_a_labelled_number_is_still_a_name(name):
    assert not is_only_an_id(name)


def test_a_company_number_that_begins_with_no_keeps_its_letters():
    assert {possible_ids(text)[0] for text in ("NO000123", "no 000123", "Company NO000123")} == {"GB-COH-NO000123"}


@pytest.mark.parametrize(
    ("option", "typed", "plain"),
    [("--area", "Yorkshire & the Humber", "E12000003"), ("--postcode", ".ls1-9zb", "LS1 9ZB")],
)
def test_a_filter_takes_everyday_punctuation(sample, option, typed, plain):
    assert found(sample, option, typed) == found(sample, option, plain)
