import threading
from itertools import pairwise

import pytest

from ftc_assets.errors import FetchError, UnreachableError
from ftc_assets.fetching.gate import Gate
from ftc_assets.fetching.lanes import JOBS_PER_HOST, Lanes
from ftc_assets.settings import Settings
from ftc_assets_tests.support.networks import dead_port
from ftc_assets_tests.support.publishers import Answer


@pytest.mark.parametrize("listening", [True, False])
def test_a_dead_host_is_given_up_once(client, listening):
    with dead_port(listening) as url:
        http = client(FTC_MIRROR=url, FTC_HTTP_TIMEOUT="0.05", FTC_HTTP_RETRIES="1")
        with pytest.raises(UnreachableError, match="could not be fetched"):
            http.get("https://dead.example/1.csv")
        with pytest.raises(UnreachableError, match=r"was not requested, because dead\.example has failed"):
            http.get("https://dead.example/2.csv")
        with pytest.raises(UnreachableError, match="could not be fetched"):
            http.get("https://other.example/1.csv")


def test_a_link_that_hangs_costs_one_wait_and_only_three_in_a_row_cost_the_host(client, publishers):
    released = threading.Event()
    publishers.serve("https://busy.example/good")
    publishers.serve("https://busy.example/hangs", lambda _: released.wait() and Answer())
    http = client(FTC_HTTP_RETRIES="3")
    for hangs in (0, 2, 3):
        assert http.get("https://busy.example/good").ok
        http._settings = http._settings.model_copy(update={"http_timeout": 0.05})
        for _ in range(hangs):
            with pytest.raises(UnreachableError, match="timed out"):
                http.get("https://busy.example/hangs")
        http._settings = http._settings.model_copy(update={"http_timeout": None})
    with pytest.raises(UnreachableError, match="was not requested"):
        http.get("https://busy.example/good")
    released.set()
    assert len(publishers.asked_for("hangs")) <= 5


def test_a_pause_of_hours_is_not_waited_for(client, publishers):
    publishers.serve("https://busy.example/", status=429, headers={"Retry-After": 7200})
    with pytest.raises(FetchError, match="429"):
        client(FTC_HTTP_RETRIES="3").get("https://busy.example/")
    assert len(publishers.requests) == 1


def test_data_gov_uk_gets_four_requests_a_second_under_all_its_names(monkeypatch):
    monkeypatch.setattr("ftc_assets.fetching.hosts.time.monotonic", lambda: 100.0)
    gate = Gate(Settings.load())
    names = ["data.gov.uk", "www.data.gov.uk", "ckan.publishing.service.gov.uk"] * 4
    waits = [gate.host(f"https://{name}/").take_turn() for name in names]
    assert all(later - earlier >= 1 for earlier, later in pairwise(waits[::4]))
    assert waits[:4] == [0] * 4
    assert [gate.host("https://other.example/").take_turn() for _ in range(8)] == [0] * 8


def test_a_stuck_host_holds_up_no_other(client):
    released = threading.Event()
    with Lanes(client()) as lanes:
        stuck = [lanes.submit("https://slow.example/", released.wait, 30) for _ in range(100)]
        assert lanes.submit("https://quick.example/", str.upper, "done").result(30) == "DONE"
        assert sum(job.running() for job in stuck) <= JOBS_PER_HOST
        released.set()
    assert all(job.result(0) for job in stuck)


def test_an_error_drops_the_jobs_that_have_not_begun(client):
    http = client()

    def interrupted():
        with Lanes(http) as lanes:
            jobs.extend(lanes.submit("https://slow.example/", http._gate.closed.wait, 30) for _ in range(100))
            raise KeyboardInterrupt

    jobs = []
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert sum(job.cancelled() for job in jobs) >= 100 - JOBS_PER_HOST
    assert all(job.done() for job in jobs)
