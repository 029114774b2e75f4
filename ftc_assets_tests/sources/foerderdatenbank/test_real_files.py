import json
import re
from datetime import UTC, datetime
from html import unescape

import pytest

from benchmarks.real_files import CORPUS
from ftc_assets.fetching.sample import SampleReply
from ftc_assets.sources.foerderdatenbank.pages import read_list
from ftc_assets.sources.foerderdatenbank.programme import checksum
from ftc_assets.sources.foerderdatenbank.site import EXPORT_URL, LIST_URL, id_hash_of, id_url_of
from ftc_assets_tests.sources.foerderdatenbank.invented import list_page
from ftc_assets_tests.support.corpus import real_file

pytestmark = pytest.mark.slow
FOLDER = CORPUS / "foerderdatenbank"


@pytest.fixture(scope="module")
def expected():
    return json.loads(real_file("foerderdatenbank/expected.json").read_text("utf-8"))


def assert_as_expected(rows, cases):
    by_id = {row["id_hash"]: row for row in rows}
    assert len(by_id) == len(cases)
    for case in cases.values():
        row = by_id[case["fields"]["id_hash"]]
        assert {name: row[name] for name in case["fields"]} == case["fields"]
        assert row["status_note"] == case["status_note"]
        for column, phrases in case["text_contains"].items():
            assert (row[column] is None) == (phrases is None)
            text = " ".join(unescape(re.sub(r"<[^>]*>", "", row[column] or "")).split())
            assert [phrase for phrase in phrases or [] if phrase not in text] == []


def test_the_export_gives_every_expected_value(site, expected):
    site.publishers.serve(EXPORT_URL, SampleReply(EXPORT_URL, FOLDER / "export", zip=True).body())
    site.run()
    assert_as_expected(site.ftc.sql("FROM funding_programme"), expected["export"])
    for case in expected["export"].values():
        (row,) = site.ftc.sql("FROM funding_programme WHERE url = $url", url=case["fields"]["url"])
        assert re.findall(r'href="([^"]*)"', row["legal_basis"]) == case["legal_basis_links"]
        assert row["funding_level"] == case["funding_level"]
        assert row["date_of_issue"].replace(tzinfo=UTC) == datetime.fromisoformat(case["date_of_issue"])


def test_the_crawl_gives_every_expected_value(site, expected):
    site.pages([])
    urls = {case["fields"]["url"]: FOLDER / file for file, case in expected["html"].items()}
    site.publishers.serve(LIST_URL, list_page(urls, len(urls)))
    for url, file in urls.items():
        site.publishers.serve(url, file)
    site.run()
    assert_as_expected(site.ftc.sql("FROM funding_programme"), expected["html"])


def test_saved_pages_and_an_unzipped_export_parse_to_every_expected_value(ftc, expected):
    assert_as_expected(ftc.parse("foerderdatenbank", *(FOLDER / file for file in expected["html"])), expected["html"])
    assert_as_expected(ftc.parse("foerderdatenbank", *FOLDER.glob("export/**/*.xml")), expected["export"])


def test_the_list_page_gives_its_total_cards_and_next_page(expected):
    ((file, case),) = expected["list"].items()
    page = read_list((FOLDER / file).read_text("utf-8"))
    assert (page.total, page.next_url) == (case["hits_count"], case["next_url"])
    assert page.urls == [card["url"] for card in case["cards"]]


def test_ids_and_the_checksum_follow_the_old_scrapers_rules(expected):
    for case in [*expected["id_vectors"], *expected["list"]["html/list_page_1.html"]["cards"]]:
        assert (id_url_of(case["url"]), id_hash_of(case["url"])) == (case["id_url"], case["id_hash"])
    vector = expected["seed_checksum_vector"]
    assert checksum(vector["made_up_input"]) == vector["checksum"]
