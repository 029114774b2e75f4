"""The protocol, step by step as OpenRefine goes through it."""

import json
from urllib.parse import quote

import pytest
from jsonschema import ValidationError

from ftc_assets.web.reconciliation.protocol import MAX_BATCH
from ftc_assets_tests.support.website import Site, csv_rows, valid, validator

GIVING_TOGETHER, TAYBANK = "GB-CHC-9000001", "GB-SC-SC990001"
ENDPOINTS = ["/reconcile", "/reconcile/", "/reconcile/all", "/reconcile/registered-charity", "/api/v1/reconcile"]


def ids(candidates):
    return [candidate["id"] for candidate in candidates]


def test_the_schemas_refuse_a_bad_reply():
    with pytest.raises(ValidationError):
        validator("data-extension-response").validate({"meta": [], "rows": {"a": {"b": [{"date": "2024-03-31"}]}}})


@pytest.mark.parametrize("endpoint", ENDPOINTS)
def test_every_address_in_the_manifest_answers_another_site(site, endpoint):
    reply = site.get(endpoint, headers={"Origin": "http://127.0.0.1:3333"})
    manifest = valid(reply, "manifest")
    assert manifest["versions"] == ["0.2"]
    assert reply.headers["access-control-allow-origin"] == "*"
    for kind, plural, prefix in [
        ("entity", "entities", "giv"),
        ("type", "types", "char"),
        ("property", "properties", "inc"),
    ]:
        url = "{service_url}{service_path}".format(**manifest["suggest"][kind])
        assert valid(site.get(url, params={"prefix": prefix}), f"suggest-{plural}-response")["result"]
    url = "{service_url}{service_path}".format(**manifest["extend"]["propose_properties"])
    assert valid(site.get(url), "data-extension-property-proposal")["properties"]
    for template in (manifest["view"]["url"], manifest["preview"]["url"]):
        assert site.page(template.replace("{{id}}", quote(GIVING_TOGETHER))).h1.text == "GIVING TOGETHER"


def test_a_browser_may_post_from_another_site(site):
    asked = {"Origin": "http://127.0.0.1:3333", "Access-Control-Request-Method": "POST"}
    assert site.options("/reconcile", headers=asked).status_code == 200


def test_only_the_preview_may_be_framed(site):
    assert "frame-ancestors" not in site.get(f"/orgid/{GIVING_TOGETHER}/preview").headers["content-security-policy"]
    assert "frame-ancestors 'none'" in site.get(f"/orgid/{GIVING_TOGETHER}").headers["content-security-policy"]


def test_guessing_types_finds_them_on_every_candidate(site):
    answers = site.reconcile(*({"query": name, "limit": 3} for name in ["Harbour Rescue", "Kestrel Digital Services"]))
    assert all(0 < len(candidates) <= 3 for candidates in answers)
    assert all(len(candidate["type"]) > 1 for candidates in answers for candidate in candidates)
    assert {"id": "registered-charity", "name": "Registered Charity"} in answers[0][0]["type"]


def test_every_key_gets_a_list_even_if_it_is_empty(site):
    only_a_postcode = {"properties": [{"pid": "postalCode", "v": "SP1 9ZB"}]}
    assert site.reconcile("", "REDACTED", "x" * 100_000, "\0", only_a_postcode) == [[]] * 5


@pytest.mark.parametrize("value", ["SP1 9ZB", 12, 1.5, True, {"id": "x", "name": "y"}, ["SP1 9ZB", 3], []])
def test_a_property_may_have_any_kind_of_value(site, value):
    query = {"query": "Giving Together", "type": "registered-charity", "type_strict": "should"}
    (candidates,) = site.reconcile({**query, "properties": [{"pid": "postalCode", "v": value}]})
    assert candidates[0]["id"] == GIVING_TOGETHER


def test_only_the_top_candidate_is_matched_and_its_name_is_plain(site):
    (candidates,) = site.reconcile("Northgate Youth Theatre")
    assert [candidate["match"] for candidate in candidates] == [True] + [False] * (len(candidates) - 1)
    assert [one["score"] for one in candidates] == sorted((one["score"] for one in candidates), reverse=True)
    assert candidates[0]["name"] == "NORTHGATE YOUTH THEATRE"
    assert candidates[0]["id"] in candidates[0]["description"]


def test_namesakes_are_not_matched_but_a_postcode_or_number_parts_them(awkward):
    name = "Rathlin Puffin Wardens"
    tie, by_postcode, by_number = awkward.reconcile(
        name,
        {"query": name, "properties": [{"pid": "postalCode", "v": "bt40 9zb"}]},
        {"query": name, "properties": [{"pid": "charityNumber", "v": 109915}]},
    )
    assert set(ids(tie[:2])) == {"GB-NIC-109915", "GB-NIC-109916"}
    assert not any(candidate["match"] for candidate in tie)
    assert (by_postcode[0]["id"], by_postcode[0]["match"]) == ("GB-NIC-109916", True)
    assert (by_number[0]["id"], by_number[0]["match"]) == ("GB-NIC-109915", True)


def test_a_number_that_contradicts_the_name_is_left_to_a_person(site):
    (candidates,) = site.reconcile({"query": "Giving Together", "properties": [{"pid": "org_id", "v": TAYBANK}]})
    assert set(ids(candidates[:2])) == {GIVING_TOGETHER, TAYBANK}
    assert not any(candidate["match"] for candidate in candidates)


def test_an_id_finds_its_body_as_a_query_a_property_or_a_prefix(site):
    answers = site.reconcile("GB-COH-09900101", {"properties": [{"pid": "companyNumber", "v": 9900101}]})
    assert [ids(candidates) for candidates in answers] == [[GIVING_TOGETHER]] * 2
    assert ids(site.result("/reconcile/suggest/entity", prefix="GB-COH-09900101")) == [GIVING_TOGETHER]


def test_a_type_in_the_query_or_the_address_narrows_the_candidates(site):
    scottish, name = "registered-charity-scotland", "Taybank Arts"
    assert ids(site.reconcile({"query": name, "type": [scottish]})[0])[0] == TAYBANK
    assert ids(site.reconcile(name, url=f"/reconcile/registered-charity-northern-ireland+{scottish}")[0])[0] == TAYBANK
    assert TAYBANK not in ids(site.reconcile(name, url="/reconcile/registered-charity-northern-ireland")[0])
    assert site.result(f"/reconcile/{scottish}/suggest/entity", prefix="giving") == []
    assert site.reconcile({"query": name, "type": "unicorn"}) == [[]]
    assert site.get("/reconcile/unicorn").status_code == 404


def test_an_answer_does_not_depend_on_its_batch(site):
    queries = ["Harbour Rescue", {"query": "Trust", "limit": 40}, {"query": "Northgate Youth Theatre", "limit": 1}]
    assert site.reconcile(*queries) == [site.reconcile(query)[0] for query in queries]


def test_a_script_may_send_its_queries_by_get(site):
    reply = site.get("/reconcile", params={"queries": json.dumps({"q0": {"query": "Giving Together"}})})
    assert valid(reply, "reconciliation-result-batch")["q0"]["result"][0]["id"] == GIVING_TOGETHER


def test_the_advertised_batch_is_taken_and_one_past_the_limit_is_refused(site):
    assert len(site.reconcile(*["Giving Together"] * site.get("/reconcile").json()["batchSize"])) == 100
    too_many = {str(number): {"query": "x"} for number in range(MAX_BATCH + 1)}
    assert site.post("/reconcile", data={"queries": json.dumps(too_many)}).status_code == 413
    assert (
        site.post("/reconcile", data={"extend": json.dumps({"ids": [*too_many], "properties": []})}).status_code == 413
    )


@pytest.mark.parametrize(
    "form",
    [{}, {"queries": ""}, {"queries": "{"}, {"queries": "[]"}, {"queries": '{"q0": {"limit": -1}}'}, {"extend": "{}"}],
)
def test_a_malformed_request_is_told_what_is_wrong(site, form):
    reply = site.post("/reconcile", data=form)
    assert reply.status_code == 400
    assert next(iter(form), "queries") in reply.json()["error"]
    assert reply.headers["access-control-allow-origin"] == "*"


def test_a_cursor_skips_suggestions(site):
    every = site.result("/reconcile/suggest/entity", prefix="trust")
    assert site.result("/reconcile/suggest/entity", prefix="trust", cursor=2)[:1] == [every[2]]


@pytest.mark.parametrize("kind", ["", "Organization", "registered-charity", "anything"])
def test_properties_are_proposed_for_any_type_or_none(site, kind):
    proposal = valid(site.get(f"/reconcile/extend/propose?type={kind}&limit=3"), "data-extension-property-proposal")
    assert (proposal["type"], len(proposal["properties"])) == (kind, 3)


def test_every_requested_column_is_in_meta_and_in_every_row_in_order(site):
    offered = ids(site.get("/reconcile/propose_properties").json()["properties"])
    wanted = ["vocab-unknown", *reversed(offered)]
    answer = site.extend(
        [*site.get(f"/orgid/{GIVING_TOGETHER}.json").json()["orgIDs"], "GB-EDU-990001", "nonsense"], *wanted
    )
    assert ids(answer["meta"]) == wanted
    assert [list(row) for row in answer["rows"].values()] == [wanted] * 4
    assert answer["rows"]["GB-COH-09900101"]["charityNumber"] == [{"str": "9000001"}]
    assert answer["rows"][GIVING_TOGETHER]["region"] == [{"str": "South West"}]


def test_money_is_a_float_a_boolean_is_text_and_a_date_has_a_time(awkward):
    assert awkward.extend(["GB-NIC-109917"], "latestIncome", "active", "latestIncomeDate")["rows"]["GB-NIC-109917"] == {
        "latestIncome": [{"float": 3e9}],
        "active": [{"str": "true"}],
        "latestIncomeDate": [{"date": "2026-03-31T00:00:00Z"}],
    }


def test_columns_may_be_asked_for_in_a_multipart_form(site):
    query = json.dumps({"ids": [GIVING_TOGETHER], "properties": [{"id": "name"}]})
    answer = valid(site.post("/reconcile", files={"extend": (None, query)}), "data-extension-response")
    assert answer["rows"] == {GIVING_TOGETHER: {"name": [{"str": "GIVING TOGETHER"}]}}


def test_no_data_an_unknown_id_and_a_failure_look_different(sample_copy):
    site = Site(sample_copy)
    rows = site.extend(["GB-EDU-990001", "GB-EDU-1"], "latestIncome", "lookup")["rows"]
    assert rows["GB-EDU-990001"] == {"latestIncome": [], "lookup": [{"str": "found"}]}
    assert rows["GB-EDU-1"] == {"latestIncome": [], "lookup": [{"str": "unknown id"}]}
    for file in sample_copy.home.rglob("*.parquet"):
        file.unlink()
    failed = site.post("/reconcile", data={"extend": '{"ids": ["GB-COH-01"], "properties": [{"id": "lookup"}]}'})
    assert (failed.status_code, failed.json()["success"]) == (503, False)


@pytest.mark.slow
def test_the_command_the_upload_and_the_service_agree_and_obey_a_decision(sample_copy, tmp_path):
    assert sample_copy("review", "Harbour Rescue", "--accept", TAYBANK).exit_code == 0
    assert sample_copy("review", "Taybank Arts", "--reject").exit_code == 0
    site, names = Site(sample_copy), sample_copy.column("SELECT supplier FROM supplier ORDER BY 1")
    (tmp_path / "names.csv").write_text("\n".join(["Name", *names]), encoding="utf-8")
    sample_copy("match", "names.csv", "--column", "Name", "--output", "matched.csv")
    uploaded = site.upload((tmp_path / "names.csv").read_bytes())
    assert uploaded.content == (tmp_path / "matched.csv").read_bytes()

    rows = [row for row in csv_rows(uploaded) if row["match_status"] == "matched"]
    answers = zip(names, site.reconcile(*names), strict=True)
    matched = {name: (one["id"], one["score"]) for name, candidates in answers for one in candidates if one["match"]}
    assert matched == {row["Name"]: (row["match_id"], float(row["match_score"])) for row in rows}
    assert matched["Harbour Rescue"][0] == TAYBANK
    assert "Taybank Arts" not in matched


def test_each_kind_of_suggestion_has_the_flyout_that_openrefine_asks_for(site):
    def flyout(kind, chosen):
        service = site.get("/reconcile").json()["suggest"][kind]
        return site.get(service["service_url"] + service["flyout_service_path"].replace("${id}", chosen)).json()["html"]

    assert 'src="http://testserver/orgid/%22%3E/preview"' in flyout("entity", "%22%3E")
    assert flyout("property", "postalCode") == flyout("type", "registered-charity") == ""
    assert "does not help to match" in flyout("property", "url")
