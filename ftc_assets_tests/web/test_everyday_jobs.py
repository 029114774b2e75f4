"""Lists, downloads and uploads at their edges, and a body's changes."""

import codecs
import io
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import Barrier

import openpyxl
import pytest
import time_machine
from fastapi import HTTPException, Response

from ftc_assets.queries.bodies import bodies_by_id
from ftc_assets.web import upload_jobs
from ftc_assets.web.pages import uploads
from ftc_assets_tests.support.identity import publish, record
from ftc_assets_tests.support.registers import edited
from ftc_assets_tests.support.website import Site, csv_rows


@pytest.mark.parametrize(
    ("url", "first"), [("/?q=zzzz", "id"), ("/funding?q=zzzz", "id_url"), ("/funding/changes?since=2999-01-01", "at")]
)
def test_an_empty_list_downloads_as_its_headings(site, url, first):
    (line,) = site.get(f"{url}&filetype=csv").content.decode("utf-8-sig").splitlines()
    workbook = openpyxl.load_workbook(io.BytesIO(site.get(f"{url}&filetype=xlsx").content))
    assert list(workbook.active.values) == [tuple(line.split(","))]
    assert line.startswith(f"{first},")


def test_a_page_past_the_end_gives_the_last_or_says_so(site):
    assert site.text("/?q=harbour&page=5") == site.text("/?q=harbour")
    assert site.text("/funding?page=50") == site.text("/funding")
    assert "The list ends before page 50" in site.text("/payments?page=50")


@pytest.mark.slow
def test_a_registers_download_has_the_records_that_its_row_counts(site):
    rows = [row for row in site.page("/sources").select("tbody tr") if row.select_one("td.number a")]
    assert {"companies", "ccew", "casc"} <= {row["id"] for row in rows}
    for row in rows:
        reply = site.get(row.select_one("td.number a")["href"])
        records = csv_rows(reply)
        assert reply.content.startswith(codecs.BOM_UTF8)
        assert f"{len(records):,}" == next(row.select_one("td.number").stripped_strings), row["id"]
        assert not {"email", "telephone", "streetAddress", "street_address"} & records[0].keys()
        assert not any(cell.startswith("[") for record in records for cell in record.values())
    link = site.page("/sources").select_one("#companies th a[href$='.csv']")
    assert link.text == f"CSV of all {len(site.rows(link['href']))} companies"
    assert site.get("/sources/spending.csv").status_code == 404


def test_a_stale_source_says_when_it_is_due_and_what_to_run(awkward):
    with time_machine.travel(datetime.now(UTC) + timedelta(days=400)):
        notice = awkward.page("/sources").select_one("#ccni .notice")
    assert "It is due every" in notice.text
    assert notice.code.text == "ftc run ccni"


@pytest.mark.slow
def test_a_bodys_changes_have_old_and_new_values_but_no_contact_details(ftc):
    altered = [("Lagan Valley Mediation", "Lagan Talks"), ("264000", "301500"), ("028 9649 6001", "028 9649 6002")]
    for changes in ([], altered):
        assert ftc("add", "ccni", edited("ccni/charitydetails.csv", *changes)).exit_code == 0
        ftc.build("ccni", only=True, offline=True, force=True)
    site = Site(ftc)
    text = site.text("/orgid/GB-NIC-109901")
    assert "Name Was Lagan Valley Mediation Now Lagan Talks" in text
    assert "Income Was £264,000 Now £301,500" in text
    assert "Telephone Changed; not shown" in text
    printed = " ".join(ftc("show", "GB-NIC-109901").stdout.split())
    assert "latestIncome 264000 301500" in printed.replace(",", "")
    listed = " ".join(ftc("changes", "--since", "2020-01-01").stdout.split())
    assert "changed name Lagan Valley Mediation Lagan Talks" in listed
    *_, change = ftc.json("changes", "--since", "2020-01-01")
    assert {"field": "latestIncome", "before": "264000", "after": "301500"} in change["differences"]
    assert [one["field"] for one in change["differences"]] == change["fields"]
    assert "9649" not in text + printed + listed + str(change) + site.get("/api/v1/organisations/GB-NIC-109901").text


def test_every_name_that_search_knows_is_among_the_bodys_names(site):
    with site.app.state.editions.current.cursor() as database:
        known = dict(
            database.sql("SELECT id, names FROM body_entry UNION ALL SELECT id, names FROM company_entry").fetchall()
        )
        bodies = bodies_by_id(database, known)
    shown = {(org_id, row["name"].casefold()) for org_id, body in bodies.items() for row in body.names}
    assert {(org_id, name.casefold()) for org_id, names in known.items() for name in names} - shown == set()


def test_bodies_that_share_a_number_are_told_apart_by_type_town_and_status(ftc):
    charity = record("GB-CHC-990004", "Meadow", organisationTypePrimary="Charity", addressLocality="Deal")
    school = record("GB-EDU-990004", "Meadow", organisationTypePrimary="School", addressLocality="Ely", active=False)
    publish(ftc, [charity, school])
    text = Site(ftc).text("/orgid/990004")
    assert "Meadow GB-CHC-990004 · Charity · Deal" in text
    assert "Meadow Closed GB-EDU-990004 · School · Ely" in text


def test_every_type_is_on_the_menu(sample, site):
    offered = {option.text for option in site.page("/").select("[name=orgtype] option")}
    assert set(sample.column("SELECT DISTINCT organisationTypePrimary FROM organisation")) <= offered


def test_an_upload_reports_its_progress_and_gives_the_same_rows_in_parts(site, monkeypatch):
    content, seen, answer_rows = b"Name\nHarbour Rescue\nZzyzx\nTaybank Arts\n", [], uploads.answer_rows
    whole = site.upload(content)

    def watched(*arguments):
        seen.append(site.get("/match/progress/abc").json())
        return answer_rows(*arguments)

    monkeypatch.setattr(uploads, "ROWS_TOGETHER", 2)
    monkeypatch.setattr(uploads, "answer_rows", watched)
    assert site.upload(content, ticket="abc").content == whole.content
    assert seen == [{"rows": 3, "done": 0}, {"rows": 3, "done": 2}]


def test_five_clicks_make_one_job_and_a_file_past_the_limit_must_wait(monkeypatch):
    clicks, started = 5, []
    all_waiting = Barrier(clicks + 1, timeout=30)
    result = upload_jobs.Future.result

    def waiting(future):
        if not future.done():
            all_waiting.wait()
        return result(future)

    def work(job):
        started.append(job)
        all_waiting.wait()
        checked.wait()
        return Response("matched")

    jobs, checked = upload_jobs.UploadJobs(), Barrier(2, timeout=30)
    monkeypatch.setattr(upload_jobs, "MAX_AT_ONCE", 1)
    monkeypatch.setattr(upload_jobs.Future, "result", waiting)
    with ThreadPoolExecutor(clicks) as pool:
        replies = [pool.submit(jobs.run, "ticket", "file", work) for _ in range(clicks)]
        all_waiting.wait()
        with pytest.raises(HTTPException, match="Other spreadsheets"):
            jobs.run("ticket", "another file", work)
        checked.wait()
    assert [reply.result().body for reply in replies] == [b"matched"] * clicks
    assert len(started) == 1
    assert jobs.with_ticket("ticket") is None
