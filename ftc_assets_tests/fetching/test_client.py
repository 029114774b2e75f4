import time
from unittest import mock

import pytest

from ftc_assets.errors import FetchError
from ftc_assets_tests.support.publishers import Answer, in_turn

URL = "https://publisher.example/data.csv"


def test_it_says_who_it_is(client, publishers):
    publishers.serve(URL)
    client().get(URL)
    assert publishers.requests[0].headers["User-Agent"].startswith("ftc-assets/")


def test_a_key_in_a_header_does_not_follow_a_redirect_to_another_host(client, publishers):
    publishers.serve(URL, status=302, headers={"Location": "https://publisher.example/moved.csv"})
    publishers.serve("https://publisher.example/moved.csv", status=302, headers={"Location": "https://cdn.example/a"})
    publishers.serve("https://cdn.example/a")
    client().get(URL, headers={"X-Key": "secret"})
    assert [request.headers["X-Key"] for request in publishers.requests] == ["secret", "secret", None]
    assert publishers.requests[-1].headers["User-Agent"].startswith("ftc-assets/")


def test_no_login_from_netrc_is_sent(client, publishers, tmp_path, monkeypatch):
    (tmp_path / "logins").write_text("default login pat password invented\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "logins"))
    publishers.serve(URL)
    client().get(URL)
    assert publishers.requests[0].headers["Authorization"] is None


def test_a_file_that_a_portal_is_still_making_is_waited_for_and_is_no_wall(client, publishers):
    pending = Answer(b'{"status": "Pending"}', 202, headers={"Content-Type": "application/json; charset=utf-8"})
    publishers.serve(URL, in_turn(pending, Answer(b"ok"), pending, pending))
    patient = client(FTC_HTTP_RETRIES="1")
    with mock.patch.object(patient._gate.closed, "wait", return_value=False):
        assert patient.get(URL).text == "ok"
        with pytest.raises(FetchError, match="still being made"):
            patient.get(URL)


def test_a_link_is_relative_to_where_the_page_has_moved(client, publishers):
    publishers.serve(URL, status=301, headers={"Location": "https://publisher.example/new/page"})
    publishers.serve("https://publisher.example/new/page", '<a href="file.csv">File</a>')
    assert list(client().links(URL)) == ["https://publisher.example/new/file.csv"]


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_it_waits_as_long_as_retry_after_asks(client, publishers, method):
    publishers.serve(URL, in_turn(Answer(status=429, headers={"Retry-After": 42}), Answer(b"ok")), method)
    patient = client(FTC_HTTP_RETRIES="1")
    with mock.patch.object(patient._gate.closed, "wait", return_value=False) as wait:
        assert patient.request(method, URL).text == "ok"
    assert 30 < wait.call_args.args[0] <= 42


def test_a_dropped_download_is_tried_again_from_the_start(client, publishers, tmp_path):
    publishers.serve(URL, in_turn(Answer(b"whole file", hang_up_after=5), Answer(b"whole file")))
    client(FTC_HTTP_RETRIES="1").download(URL, tmp_path / "file")
    assert (tmp_path / "file").read_text() == "whole file"


def test_a_silent_publisher_times_out(client, publishers):
    publishers.serve(URL, lambda _: time.sleep(0.3) or Answer())
    with pytest.raises(FetchError, match="timed out"):
        client(FTC_HTTP_TIMEOUT="0.05").get(URL)


def test_requests_to_a_host_are_paced(client, publishers):
    publishers.serve(URL)
    paced, started = client(), time.monotonic()
    paced.pace(URL, 1, 0.1)
    for _ in range(4):
        paced.get(URL)
    assert time.monotonic() - started >= 0.29


def test_a_download_past_the_limit_is_refused(client, publishers, tmp_path):
    publishers.serve(URL, b"x" * 2**21)
    with pytest.raises(FetchError, match="larger than the limit of 1 MB"):
        client().download(URL, tmp_path / "file", limit=2**20)


def test_robots_txt_is_obeyed_only_when_switched_on(client, publishers):
    publishers.serve(URL)
    publishers.serve("https://publisher.example/robots.txt", "User-agent: *\nDisallow: /data")
    assert client().get(URL).ok
    with pytest.raises(FetchError, match="disallowed"):
        client(FTC_OBEY_ROBOTS="1").get(URL)


@pytest.mark.parametrize("location", ["https://publisher.example/moved", "/moved", "moved", "/publisher.example/moved"])
def test_redirects_stay_on_the_mirror(client, publishers, location):
    publishers.serve(URL, status=302, headers={"Location": location})
    publishers.serve("https://publisher.example/moved", "here")
    reply = client().get(URL)
    assert (reply.text, reply.url) == ("here", "https://publisher.example/moved")


def test_keys_and_passwords_never_reach_a_message_a_table_or_a_log(ftc, publishers):
    ftc.env |= {"FTC_MIRROR": "http://user:hunter2-secret@127.0.0.1:9", "FTC_CH_API_KEY": "key-that-is-secret"}
    with mock.patch("ftc_assets.ingestion.snapshots.Downloader", side_effect=ValueError(list(ftc.env.values()))):
        result = ftc("run", "ccni", "--only")
    assert "http://***@127.0.0.1:9" in result.output
    assert "secret" not in result.output + str(ftc.sql("FROM scrape"))
    leaks = [file for file in ftc.home.rglob("*") if file.is_file() and b"-secret" in file.read_bytes()]
    assert leaks == []
