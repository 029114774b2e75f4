import base64
import json
import time
from urllib.parse import parse_qs, urlsplit

import pyarrow as pa
import pytest

from ftc_assets.matching.parties import companies_house
from ftc_assets.matching.parties.steps import DETAILS, PEOPLE, SNAPSHOT
from ftc_assets.schema.matching import REGISTER_CONTROLLER_COUNT
from ftc_assets.storage.draft import Draft
from ftc_assets_tests.support.corpus import real_file
from ftc_assets_tests.support.ownership import offer_snapshot
from ftc_assets_tests.support.publishers import Answer

KESTREL = f"{companies_house.API}/company/09900201"
CONTROL = "persons-with-significant-control"
BORN = {"date_of_birth": {"year": 1970, "month": 4}, "nationality": "British", "country_of_residence": "Wales"}
OFFICER = {"name": "ZANDERWICK, Imogen Ruth", "officer_role": "director", "address": {"premises": "Tern Lodge"}, **BORN}
CONTROLLER = {
    "kind": "individual-person-with-significant-control",
    "name": "Ms Imogen Zanderwick",
    "name_elements": {"forename": "Imogen", "surname": "Zanderwick"},
    **BORN,
}


def paged(items, size=2):
    def answer(request):
        start = int(parse_qs(urlsplit(request.url).query)["start_index"][0])
        return Answer(json.dumps({"items": items[start : start + size], "total_results": len(items)}).encode())

    return answer


def ask(books, **options):
    books.env["FTC_CH_API_KEY"] = "key-for-tests"
    return books.rerun(PEOPLE, DETAILS, **options)["companies_house"].error


def outcomes(books):
    rows = books.sql("SELECT number, officers_lookup, controllers_lookup FROM supplier_company")
    return {row["number"]: (row["officers_lookup"], row["controllers_lookup"]) for row in rows}


@pytest.mark.slow
def test_lists_are_paged_kept_without_names_and_not_asked_for_twice(books, publishers):
    publishers.serve(f"{KESTREL}/officers", paged([OFFICER] * 5))
    publishers.serve(f"{KESTREL}/{CONTROL}", paged([CONTROLLER]))
    assert ask(books) is None
    assert publishers.requests[0].headers["Authorization"] == f"Basic {base64.b64encode(b'key-for-tests:').decode()}"
    assert outcomes(books) == {"09900201": ("found", "found"), "09900202": ("empty", "empty")}
    assert (
        books.column("SELECT person_id FROM company_officer")
        == [books.value("SELECT person_id FROM company_controller")] * 5
    )
    stored = str(books.sql("FROM people_lookup")).lower()
    assert "1970" in stored
    assert not any(secret in stored for secret in ("zanderwick", "imogen", "tern lodge"))
    publishers.requests.clear()
    ask(books)
    ask(books, fresh=True, offline=True)
    assert not publishers.requests


@pytest.mark.slow
def test_a_failure_is_not_an_empty_list_keeps_the_last_answer_and_is_tried_again(books, publishers):
    publishers.serve(f"{KESTREL}/officers", paged([OFFICER]))
    ask(books)
    publishers.serve(f"{KESTREL}/officers", status=500)
    assert "HTTP 500" in ask(books, fresh=True)
    assert outcomes(books)["09900201"] == ("failed", "empty")
    assert len(books.sql("FROM company_officer")) == 1
    publishers.requests.clear()
    publishers.serve(f"{KESTREL}/officers", paged([]))
    assert ask(books) is None
    assert len(publishers.requests) == 1
    assert outcomes(books)["09900201"] == ("empty", "empty")


@pytest.mark.parametrize("status", [401, 403])
def test_a_refused_key_stops_at_the_first_request(books, publishers, status):
    publishers.serve(f"{companies_house.API}/*", status=status)
    error = ask(books)
    assert "FTC_CH_API_KEY" in error
    assert "key-for-tests" not in error
    assert len(publishers.requests) == 1


def test_too_many_requests_means_waiting_for_the_window_to_end(books, publishers, monkeypatch):
    books.env["FTC_HTTP_RETRIES"] = "3"
    waits = []
    monkeypatch.setattr(companies_house.time, "sleep", waits.append)
    limited = Answer(status=429, headers={"X-Ratelimit-Reset": int(time.time()) + 100})
    publishers.serve(
        f"{KESTREL}/officers", lambda asked: paged([OFFICER])(asked) if max(waits, default=0) > 90 else limited
    )
    assert ask(books) is None
    assert 90 < max(waits) <= 101
    assert len(publishers.asked_for("09900201/officers")) == 2
    assert outcomes(books)["09900201"][0] == "found"


def test_an_interrupted_run_resumes(books, publishers, monkeypatch):
    real = companies_house._all_items

    def interrupted(run, url, key):
        if "09900202" in url:
            raise KeyboardInterrupt
        return real(run, url, key)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(companies_house, "_all_items", interrupted)
        ask(books)
    ask(books)
    assert (len(publishers.asked_for("09900201")), len(publishers.asked_for("09900202"))) == (2, 2)


@pytest.mark.slow
def test_the_snapshot_gives_counts_and_only_with_the_setting_each_companys_controllers(books, publishers):
    people = [("09900201", {}), ("07700001", {"ceased_on": "2020-01-01"}), ("07700002", {})]
    lines = [json.dumps({"company_number": number, "data": CONTROLLER | changes}) for number, changes in people]
    offer_snapshot(publishers, lines[:2], lines[2:])
    counted = [{"birth_year": 1970, "nationality": "British", "country_of_residence": "Wales", "people": 2}]
    books.build("ownership", only=True)
    books.rerun(SNAPSHOT, DETAILS)
    assert books.sql("FROM register_controller_count") == counted
    assert not books.sql("FROM register_controller")

    books.env["FTC_PSC_SNAPSHOT"] = "1"
    books.build("ownership", only=True, fresh=True)
    books.rerun(SNAPSHOT, DETAILS)
    assert books.sql("FROM register_controller_count") == counted
    assert books.column("SELECT company_id FROM company_controller") == ["GB-COH-09900201"]
    assert outcomes(books) == {"09900201": ("not_asked", "found"), "09900202": ("not_asked", "empty")}


def test_stored_counts_stand_until_ownership_is_loaded_and_are_then_replaced(books, publishers):
    stored = Draft("", tables={REGISTER_CONTROLLER_COUNT: [pa.table({"birth_year": [1950], "people": [7]})]})
    books.store.update(SNAPSHOT.name, lambda _: stored)
    books.rerun(SNAPSHOT, fresh=True)
    assert books.column("SELECT people FROM register_controller_count") == [7]
    offer_snapshot(publishers, [json.dumps({"company_number": "09900201", "data": CONTROLLER})])
    books.build("ownership", only=True)
    books.rerun(SNAPSHOT)
    assert books.column("SELECT people FROM register_controller_count") == [1]


def test_real_replies_are_read(books, publishers):
    publishers.serve(f"{KESTREL}/officers", real_file("companies_house_api/officers.json"))
    publishers.serve(f"{KESTREL}/{CONTROL}", real_file("companies_house_api/psc.json"))
    offer_snapshot(publishers, real_file("companies_house_api/psc_snapshot.txt").read_text().splitlines())
    books.env["FTC_PSC_SNAPSHOT"] = "1"
    books.build("ownership", only=True)
    books.rerun(SNAPSHOT)
    assert books.column("SELECT birth_year FROM register_controller WHERE is_person") == [1970]
    assert ask(books) is None
    counts = "SELECT [count(*), count(ended), count(*) FILTER (is_person)] FROM"
    assert books.value(f"{counts} company_officer") == [7, 4, 5]
    assert books.value(f"{counts} company_controller") == [5, 4, 4]
