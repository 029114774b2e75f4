import subprocess
import sys
import threading
from dataclasses import replace
from unittest import mock

import pytest

from ftc_assets.fetching import client
from ftc_assets.sources.foerderdatenbank.site import LIST_URL, ROOT
from ftc_assets_tests.sources.foerderdatenbank.invented import CHALLENGE, Programme, list_page, list_url, several
from ftc_assets_tests.support.publishers import Answer

PROGRAMMES = several(25)
DOWNLOAD = """
from ftc_assets.sources.foerderdatenbank.steps import STEPS
from ftc_assets.pipeline.attempt import Options
from ftc_assets.pipeline.attempt import Settings
from ftc_assets.pipeline.attempt import run_step
run_step(STEPS[0], Settings.load(), Options())
"""


@pytest.mark.slow
def test_a_list_that_shifts_retires_only_what_its_own_url_denies(site):
    site.pages(PROGRAMMES).run()
    skipped, gone, moved, failing, garbled, *rest = PROGRAMMES
    target = Programme("Bund/elsewhere")
    listed = [failing, garbled, target, *rest, rest[0]]
    site.pages([skipped, target, *rest], listed, totals=[24, 47, 24])
    site.publishers.serve(moved.url, status=301, headers={"Location": target.url})
    site.publishers.serve(failing.url, status=503)
    site.publishers.serve(garbled.url, "<html><body>Wartung</body></html>")
    site.run()
    assert site.ftc.column("SELECT url FROM funding_programme WHERE deleted ORDER BY url") == [gone.url, moved.url]
    assert site.versions == 26
    assert "HTTP 503" in site.ftc.value("SELECT min(reason) FROM rejected_row")


def test_a_list_that_falls_short_of_its_total_fails_and_is_walked_again(site):
    assert "the list gave 20 of its 2,488" in site.pages(PROGRAMMES[:20], totals=["2.488"] * 2).fails()
    assert site.count() == 0
    site.pages(PROGRAMMES).run()
    assert site.count() == 25


@pytest.mark.parametrize("url", [list_url(2), PROGRAMMES[12].url])
@pytest.mark.parametrize(
    "answer", [{"content": CHALLENGE}, {"status": 302, "headers": {"Location": "https://validate.perfdrive.com/?a"}}]
)
def test_a_challenge_ends_the_run_at_once(site, url, answer):
    site.pages(PROGRAMMES).publishers.serve(url, **answer)
    assert "challenge page" in site.fails()
    assert site.publishers.requests[-1].url == url
    assert site.count() == 0


def test_a_crawl_pauses_when_the_site_is_down(site):
    site.pages(PROGRAMMES).publishers.serve(f"{ROOT}FDB/Content/*", status=503)
    assert "the crawl has paused" in site.fails()


def test_a_list_that_leads_in_a_circle_or_off_the_site_is_not_followed(site):
    (programme,) = several(1)
    site.pages([programme])
    site.publishers.serve(LIST_URL, list_page([programme.url, "https://elsewhere.example/a.html"], 2, LIST_URL))
    site.run()
    assert [request.url for request in site.publishers.requests] == [f"{ROOT}robots.txt", LIST_URL, programme.url]


def test_robots_txt_is_obeyed(site):
    site.pages(PROGRAMMES[:2]).publishers.serve(f"{ROOT}robots.txt", "User-agent: *\nDisallow: /SiteGlobals/")
    assert "disallowed by the site's robots.txt" in site.fails()
    site.publishers.serve(f"{ROOT}robots.txt", "User-agent: *\nCrawl-delay: 30\nDisallow: /FDB/SiteGlobals/")
    with mock.patch.object(client.Client, "pace") as pace:
        site.run()
    pace.assert_called_once_with(ROOT, 1, 30)
    assert site.publishers.requests[-1].headers["User-Agent"].startswith("ftc-assets/")


@pytest.mark.slow
def test_a_killed_crawl_resumes_and_the_next_starts_afresh(site):
    reached, killed = threading.Event(), threading.Event()

    def hang(_):
        reached.set()
        killed.wait(60)
        return Answer()

    site.pages(PROGRAMMES).publishers.serve(PROGRAMMES[20].url, hang)
    with site.ftc.environment(), subprocess.Popen([sys.executable, "-c", DOWNLOAD]) as process:
        try:
            assert reached.wait(120)
        finally:
            process.kill()
            killed.set()
    site.publishers.requests.clear()
    site.pages(PROGRAMMES).run()
    assert [request.url for request in site.publishers.requests[1:]] == [p.url for p in PROGRAMMES[20:]]
    assert site.count() == 25

    site.pages([replace(PROGRAMMES[0], title="Anders"), *PROGRAMMES[1:]]).run()
    assert site.row(PROGRAMMES[0])["title"] == "Anders"
