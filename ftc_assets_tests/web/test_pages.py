import shutil
import time
from datetime import UTC, datetime, timedelta
from urllib.parse import urljoin, urlsplit

import pytest
import time_machine
from bs4 import BeautifulSoup

from ftc_assets.web import editions
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.website import Site


def found(site, **parameters):
    return [code.text for code in site.page("/", **parameters).select(".results code")]


@pytest.mark.slow
def test_one_link_of_each_kind_leads_to_a_sound_page_that_needs_no_other_host(site):
    waiting, kinds = ["/", "/?q=trust"], set()
    while waiting:
        reply = site.get(url := waiting.pop())
        assert reply.status_code == 200, url
        if not reply.headers["content-type"].startswith("text/html"):
            continue
        assert reply.headers["content-security-policy"].startswith("default-src 'none'")
        page = BeautifulSoup(reply.text, "lxml")
        assert len(page.select("h1")) == 1
        assert not page.select("[style], style, script:not([src^='/static/']), link:not([href^='/static/']), img")
        for field in page.select("input:not([type=hidden]), select"):
            assert field.find_parent("label") or field.get("aria-label"), url
        for link in (urlsplit(urljoin(url, tag["href"])) for tag in page.select("[href]")):
            parts = (link.path or "/").split("/")
            kind = (parts[1], len(parts), "." in link.path, *sorted(p.split("=")[0] for p in link.query.split("&")))
            if not link.netloc and kind not in kinds:
                kinds.add(kind)
                waiting.append(f"{link.path}?{link.query}")
    assert {"orgid", "spending", "files", "payments", "totals", "funding", "match", "api"} <= {k[0] for k in kinds}


def test_filters_narrow_a_search_and_blank_ones_do_not(site):
    english, irish = "GB-CHC-9000004", "GB-NIC-109905"
    assert {english, irish} <= set(found(site, q="harbour", orgtype="", source="", location="", postcode="", active=""))
    assert found(site, q="harbour", source="ccni") == [irish]
    assert found(site, q="harbour", orgtype="registered-charity-northern-ireland") == [irish]
    assert {english, irish} & set(found(site, q="harbour", location="E92000001")) == {english}
    assert "GB-CHC-9000009" in set(found(site, q="northgate", active="False")) - set(found(site, q="", active="True"))
    assert "is not a postcode" in site.text("/", 400, postcode="12345")


def test_an_area_on_a_bodys_page_leads_to_its_neighbours(site):
    link = site.page("/orgid/GB-CHC-9000001").find("a", string="Wiltshire")["href"]
    assert site.page(link).select_one("[name=location] [selected]").text == "Wiltshire"


def test_pages_of_a_list_add_up_to_its_download(site):
    url, seen = "/payments", []
    while url:
        page = site.page(url)
        seen += [link["href"] for link in page.select("td a[href^='/files/']")]
        url = (following := page.select_one("[rel=next]")) and urljoin(url, following["href"])
    assert seen == [f"/files/{row['file_id']}?row={row['row']}" for row in site.rows("/payments?filetype=csv")]
    assert [row["id"] for row in site.rows("/?q=trust&filetype=csv")] == found(site, q="trust")


def test_a_bodys_page_has_its_records_links_areas_and_changes(site):
    text = site.text("/orgid/gb-chc-9000001")
    for expected in ("GB-COH-09900101", "Why these ids are one body", "South West", "First seen", "WESSEX GIVERS"):
        assert expected in text
    assert "Part of PENNINE LEARNING TRUST" in site.text("/orgid/GB-EDU-990002")


def test_a_departments_page_shows_its_gaps(site):
    months = [cell["title"] for cell in site.page("/spending/heritage-standards-office").select(".calendar .month")]
    assert {"Jul 2026: Read", "Aug 2026: Nil return", "Sep 2026: Missing"} <= set(months)


@pytest.mark.parametrize("url", ["/nowhere", "/orgid/GB-CHC-1", "/spending/navy", "/files/0", "/funding/0"])
def test_what_does_not_exist_is_not_found(site, url):
    assert site.page(url, 404).h1.text == "Not found"


def test_an_empty_store_is_served_with_what_to_run_and_stays_empty(ftc):
    site = Site(ftc)
    for url in ("/", "/?q=harbour", "/spending", "/payments", "/funding", "/match", "/sources"):
        assert "ftc run" in site.text(url), url
    assert site.get("/reconcile").json()["versions"] == ["0.2"]
    for reply in (
        site.post("/reconcile", data={"queries": '{"q0": {"query": "A"}}'}),
        site.get("/orgid/source/ccew.csv"),
    ):
        assert reply.status_code == 503
        assert "ftc run" in reply.text
    assert not ftc.home.exists()


@pytest.mark.slow
def test_new_data_shows_without_a_restart_and_a_damaged_manifest_changes_nothing(ftc, publishers, monkeypatch, caplog):
    def wait_until(condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    monkeypatch.setattr(editions, "SECONDS_BETWEEN_LOOKS", 0.05)
    publishers.serve_sample("ccni")
    with Site(ftc) as site:
        assert found(site, q="lagan") == []
        ftc.build("ccni", only=True, force=True)
        wait_until(lambda: found(site, q="lagan") == ["GB-NIC-109901"])
        assert "ftc run spending" in site.text("/orgid/GB-NIC-109901")
        (ftc.home / "manifest.json").write_text("{")
        wait_until(lambda: "damaged" in caplog.text)
        assert found(site, q="lagan") == ["GB-NIC-109901"]


def test_a_source_that_has_long_failed_shows_as_stale_with_its_true_date(awkward_ftc, publishers, tmp_path):
    ftc = Ftc(shutil.copytree(awkward_ftc.home, tmp_path / "copy"), publishers.url)
    added = ftc.json("status")
    with time_machine.travel(datetime.now(UTC) + timedelta(days=400)):
        assert ftc.attempt("ccni", only=True)
        site = Site(ftc)
        row = site.page("/sources").select_one("#ccni").text
        status = next(one for one in site.result("/api/v1/sources") if one["source"] == "ccni")
    assert all(word in row for word in ("Stale", "Failed", "404"))
    before = next(one for one in added if one["source"] == "ccni")
    assert [status[name] for name in ("records", "data_date", "origin")] == [7, before["data_date"], before["origin"]]


def test_the_manual_describes_every_route_of_the_api(site):
    described = {code.text for code in site.page("/api").select(".route h3 code")}
    assert described == set(site.get("/openapi.json").json()["paths"]) >= {"/reconcile", "/orgid/{org_id}.json"}


@pytest.mark.slow
def test_the_indexed_copies_give_the_same_pages(sample_copy, site, tmp_path):
    with Site(sample_copy) as faster:
        assert faster.app.state.editions.settled.wait(120)
        assert len(list(tmp_path.rglob("*.duckdb"))) > 10
        for url in ("/?q=kestrel", "/orgid/9000001", "/spending/heritage-standards-office", "/funding?q=foerder"):
            assert faster.text(url) == site.text(url)


def test_a_programme_is_found_and_shown_with_its_credit_and_no_contact_details(sample, site):
    programme = sample.sql("FROM funding_programme WHERE contact_info_email IS NOT NULL AND NOT deleted LIMIT 1")[0]
    (link, *_) = site.page("/funding", q=programme["title"], funding_type=programme["funding_type"][0]).select(
        ".results a"
    )
    text = site.text(link["href"])
    assert programme["title"] in text
    assert " ".join(programme["license_info"].split()) in text
    served = text + str(site.result(f"/api/v1/funding/{programme['id_hash']}"))
    assert not any(programme[f"contact_info_{part}"] in served for part in ("email", "phone", "street"))
