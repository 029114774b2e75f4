import json
import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
import requests
import time_machine
from bson import Decimal128
from pymongo import MongoClient

from ftc_assets.errors import ServerError
from ftc_assets.schema.organisations import ORGANISATION, REGISTER_RECORD
from ftc_assets.schema.spending import PAYMENT, PAYMENT_LINE
from ftc_assets.servers.search import SearchServer
from ftc_assets.settings import Settings
from ftc_assets_tests.support.publishers import Answer

both = pytest.mark.parametrize("kind", ["search", "mongo"])
search = pytest.mark.parametrize("kind", ["search"])
mongo = pytest.mark.parametrize("kind", ["mongo"])

LONDON = {"id": "postcode-lat-long", "latitude": 51.5, "longitude": -0.1}
BODIES = [
    {"id": "A", "name": "The Café Trust", "latestIncome": 1000, "organisationType": ["Charity"], "location": [LONDON]},
    {"id": "B", "name": "Hill School", "alternateName": ["Old Cafeteria College"], "organisationType": ["School"]},
]


def ask(copy, method, path, body=None):
    reply = requests.request(method, f"{copy.env['ES_URL']}/{copy.env['ES_INDEX']}{path}", json=body)
    assert reply.ok, reply.text
    return reply.json()


@pytest.fixture
def database(copy, kind):
    if kind != "mongo":
        yield None
        return
    with MongoClient(copy.env["MONGO_URI"]) as client:
        yield client[copy.env["MONGO_DB"]]


@pytest.fixture
def use_function(copy, tmp_path, monkeypatch):
    def use(expression):
        module = f"shaping_{copy.env.get('ES_INDEX') or copy.env['MONGO_DB']}_{len(expression)}"
        (tmp_path / f"{module}.py").write_text(f"def shape(table, document):\n    return {expression}\n")
        monkeypatch.syspath_prepend(tmp_path)
        copy.ftc.env |= dict.fromkeys(["ES_DOCUMENT_FUNCTION", "MONGO_DOCUMENT_FUNCTION"], f"{module}:shape")

    return use


def names_on(copy, database):
    if database is not None:
        return database.list_collection_names()
    return list(requests.get(f"{copy.env['ES_URL']}/*{copy.env['ES_INDEX']}*").json())


@search
def test_organisations_are_found_by_any_word_by_kind_and_by_place(copy):
    copy.hold(REGISTER_RECORD, *BODIES)
    copy.publish(ORGANISATION)

    def suggested(kind):
        completion = {"field": "complete_names", "contexts": {"organisationType": [kind]}}
        answer = ask(copy, "POST", "/_search", {"suggest": {"s": {"prefix": "cafe", "completion": completion}}})
        return [(option["_id"], option["_score"]) for option in answer["suggest"]["s"][0]["options"]]

    assert suggested("all") == [("A", 7), ("B", 1)]
    assert suggested("School") == [("B", 1)]
    near = {"geo_distance": {"distance": "5km", "geo.location": {"lat": 51.51, "lon": -0.11}}}
    (hit,) = ask(copy, "POST", "/_search", {"query": near})["hits"]["hits"]
    assert (hit["_id"], hit["_source"]["type"], "id" in hit["_source"]) == ("A", "organisation", False)


@search
def test_one_refused_document_fails_the_load_and_leaves_the_old_index(copy, use_function):
    copy.hold(REGISTER_RECORD, *BODIES)
    copy.publish(ORGANISATION)
    use_function("{'latestIncome': 'plenty' if document['_id'] == 'B' else 1}")
    with pytest.raises(ServerError, match=r"refused 1 of a batch, such as B: .*latestIncome"):
        copy.publish(ORGANISATION)
    assert copy.on_server(ORGANISATION) == copy.in_store(ORGANISATION)
    assert len(names_on(copy, None)) == 1


def test_items_that_a_busy_server_turns_away_are_sent_again(ftc, publishers):
    def answer(request):
        ids = [json.loads(line)["index"]["_id"] for line in request.body.splitlines()[::2]]
        busy = {"status": 429, "error": {"reason": "busy"}}
        items = [{"index": busy if position else {"status": 201}} for position, _ in enumerate(ids)]
        return Answer(json.dumps({"items": items}).encode())

    publishers.serve("https://load/_bulk*", answer, "POST")
    ftc.env["ES_URL"] = publishers.url
    with ftc.environment(), SearchServer.open(Settings.load()) as server:
        server._send("load", [f'{{"index":{{"_id":"{key}"}}}}\n{{}}\n' for key in "AB"])
    assert [re.findall(rb'"_id":"(\w)"', request.body) for request in publishers.requests] == [[b"A", b"B"], [b"B"]]


@search
def test_users_own_aliases_follow_a_load(copy):
    copy.hold(REGISTER_RECORD, *BODIES)
    copy.publish(ORGANISATION)
    schools = {"filter": {"match": {"organisationType": "School"}}}
    (index,) = names_on(copy, None)
    requests.put(f"{copy.env['ES_URL']}/{index}/_alias/{copy.env['ES_INDEX']}-schools", json=schools)
    copy.publish(ORGANISATION, fresh=True)
    assert ask(copy, "GET", "-schools/_count")["count"] == 1
    assert len(names_on(copy, None)) == 1


@mongo
def test_mongo_has_real_dates_decimals_and_indexes_including_the_users(copy, database):
    copy.hold(PAYMENT_LINE, {"date": date(2026, 3, 1), "amount": Decimal("9999999999999999.99"), "entity": "A"})
    copy.publish(PAYMENT)
    database.payment.create_index([("entity", "text")], name="mine")
    copy.publish(PAYMENT, fresh=True)

    payment = database.payment.find_one()
    assert (payment["date"], payment["amount"]) == (datetime(2026, 3, 1), Decimal128("9999999999999999.99"))
    assert {"supplier_1", "month_1", "mine"} <= set(database.payment.index_information())
    assert copy.on_server(PAYMENT) == copy.in_store(PAYMENT)


@both
def test_a_users_function_shapes_and_chooses_the_documents(copy, use_function):
    copy.hold(REGISTER_RECORD, *BODIES)
    copy.publish(ORGANISATION)
    use_function("{'name': document['name'].upper(), 'status': table} if document['latestIncome'] else None")
    copy.publish(ORGANISATION)
    shaped = [("A", "THE CAFÉ TRUST", "organisation")]
    assert [(row["id"], row["name"], row["status"]) for row in copy.on_server(ORGANISATION)] == shaped

    for expression, cause in [("document['typo']", r"failed on [AB] with KeyError\('typo'\)"), ("None", "no document")]:
        use_function(expression)
        with pytest.raises(ServerError, match=cause):
            copy.publish(ORGANISATION)
    assert [row["id"] for row in copy.on_server(ORGANISATION)] == ["A"]


@both
def test_what_we_did_not_make_is_refused_or_set_aside(copy, kind, database):
    if kind == "mongo":
        database.organisation.insert_one({"_id": "theirs"})
    else:
        ask(copy, "PUT", "/_doc/theirs?refresh=true", {})
    copy.hold(REGISTER_RECORD, *BODIES)
    with pytest.raises(ServerError, match=r"ftc-assets did not make.*(ES_INDEX|MONGO_DB)") as refusal:
        copy.publish(ORGANISATION)
    assert [row["id"] for row in copy.on_server(ORGANISATION)] == ["theirs"]

    copy.ftc.env["FTC_TAKE_OVER"] = re.search(r"FTC_TAKE_OVER=([\w-]+)", str(refusal.value))[1]
    copy.publish(ORGANISATION)
    assert copy.on_server(ORGANISATION) == copy.in_store(ORGANISATION)
    kept = (
        database.organisation_before_ftc.find_one() if kind == "mongo" else ask(copy, "GET", "_before_ftc/_doc/theirs")
    )
    assert kept["_id"] == "theirs"
    if kind == "search":
        assert ask(copy, "PUT", "_before_ftc/_doc/another", {})["result"] == "created"


@both
def test_what_a_killed_load_left_is_deleted_a_day_later(copy, database, monkeypatch):
    copy.hold(REGISTER_RECORD, *BODIES)
    with copy.server() as server, time_machine.travel(datetime.now(UTC) - timedelta(days=2)):
        monkeypatch.setattr(server, "_swap", lambda *_: None)
        server.publish(ORGANISATION)
    (abandoned,) = names_on(copy, database)

    copy.publish(ORGANISATION)
    (kept,) = names_on(copy, database)
    assert kept != abandoned
