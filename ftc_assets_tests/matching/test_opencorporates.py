import json
from datetime import date
from urllib.parse import parse_qs

import pytest

from ftc_assets.matching.matcher.answers import Candidate
from ftc_assets.matching.parties import opencorporates
from ftc_assets.matching.parties.steps import MATCHES, OPINIONS
from ftc_assets_tests.support.publishers import Answer

LANTERNS = "Ormskirk Lantern Hire"


def asked_name(request):
    return json.loads(parse_qs(request.body.decode())["queries"][0])["q0"]["query"]


def serve(publishers, score):
    found = [{"id": "/companies/gb/07700001", "name": "ORMSKIRK LANTERNS LTD", "score": score, "match": False}]
    publishers.serve(
        opencorporates.URL,
        lambda request: Answer(json.dumps({"q0": {"result": found * (asked_name(request) == LANTERNS)}}).encode()),
        "POST",
    )


def ask(books):
    books.env["FTC_OPENCORPORATES_TOKEN"] = "token-for-tests"
    return books.rerun(OPINIONS, MATCHES)["opencorporates"].error


def test_only_unplaced_bodies_names_are_sent_and_only_once(books, publishers):
    serve(publishers, 85)
    assert ask(books) is None
    ask(books)
    assert list(map(asked_name, publishers.requests)) == ["Thornbury Rail", "Kestrel Digital", LANTERNS]
    assert "api_token=token-for-tests" in publishers.requests[0].url
    assert books.verdict(LANTERNS) == ("matched", "GB-COH-07700001", "opencorporates")


def test_a_service_that_takes_no_batches_is_asked_one_query_at_a_time(books, publishers):
    publishers.serve(opencorporates.URL, method="POST", status=405)
    publishers.serve(opencorporates.URL, '{"result": [{"id": "/companies/gb/07700001", "name": "O", "score": 85}]}')
    assert ask(books) is None
    assert books.verdict(LANTERNS) == ("matched", "GB-COH-07700001", "opencorporates")


def test_in_manual_mode_a_middling_score_goes_to_a_person(books, publishers):
    serve(publishers, 50)
    books.env["FTC_MATCH_MODE"] = "manual_verification"
    ask(books)
    assert books.verdict(LANTERNS) == ("review", "GB-COH-07700001", "opencorporates")
    books("review", LANTERNS, "--accept", "GB-COH-07700001")
    assert books.verdict(LANTERNS) == ("matched", "GB-COH-07700001", "person")


@pytest.mark.parametrize(("status", "requests"), [(401, 1), (429, 1), (404, 6), (200, 3)])
def test_a_refusal_or_nonsense_is_a_failure_that_hides_the_token(books, publishers, status, requests):
    publishers.serve(opencorporates.URL, "<html>", "POST", status=status)
    books.env["FTC_HTTP_RETRIES"] = "3"
    error = ask(books)
    assert "failed, and will be tried again" in error
    assert "token-for-tests" not in error + str(books.sql("FROM second_opinion"))
    assert len(publishers.requests) == requests
    assert books.verdict(LANTERNS) == ("none", None, "matcher")


@pytest.mark.parametrize(
    ("scores", "safe", "manual"),
    [
        ([71], "matched", "matched"),
        ([70], None, "review"),
        ([80, 70], "matched", "matched"),
        ([80, 71], None, "matched"),
        ([20], None, "review"),
        ([19], None, None),
    ],
)
def test_scores_are_judged_by_centgovspends_rules(scores, safe, manual):
    results = [{"id": f"GB-COH-0770000{n}", "name": "A", "score": score} for n, score in enumerate(scores)]
    verdicts = [
        opencorporates.verdict(results, mode, None, {}.get) for mode in ("automated_safe", "manual_verification")
    ]
    assert [verdict and verdict.match_status for verdict in verdicts] == [safe, manual]


def test_a_company_formed_after_the_payment_is_not_taken_on_its_word():
    bodies = {"GB-COH-07700001": Candidate("GB-COH-07700001", "A", 1, "", (), None, date(2021, 1, 1))}
    results = [{"id": "GB-COH-07700001", "name": "A", "score": 99}]
    assert opencorporates.verdict(results, "automated_safe", date(2020, 1, 1), bodies.get) is None
