import io
import tempfile
import zipfile

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ftc_assets.web import downloads
from ftc_assets.web.labels import web_address
from ftc_assets.web.pages import uploads
from ftc_assets.web.safety import MAX_BODY_MB
from ftc_assets_tests.web.awkward import ACCENTED, FORMULA, SCRIPT


def contents(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*")}


@pytest.mark.parametrize(
    "url", ["/?q=wardens", "/orgid/GB-NIC-109911", "/orgid/GB-NIC-109911/preview", "/spending", "/payments"]
)
def test_a_publishers_markup_stays_text(awkward, url):
    page = awkward.page(url)
    assert SCRIPT in page.text
    assert not page.select("script:not([src]), img, b, [href^='javascript']")


@pytest.mark.parametrize("url", ["javascript:alert(1)", " JaVaScRiPt:alert(1)//http://", "data:text/html,x", "//x"])
def test_only_a_web_address_becomes_a_link(url):
    assert web_address(url) is None


@pytest.mark.parametrize("url", ["/payments?", "/?q=&", "/totals?by=supplier&"])
def test_names_stay_text_and_keep_their_accents_in_a_spreadsheet(awkward, url):
    content = awkward.get(f"{url}filetype=csv").content
    assert content.startswith("\N{BYTE ORDER MARK}".encode())
    assert {f"'{FORMULA}", ACCENTED} <= {cell for row in awkward.rows(f"{url}filetype=csv") for cell in row.values()}
    sheet = openpyxl.load_workbook(io.BytesIO(awkward.get(f"{url}filetype=xlsx").content)).active
    assert {FORMULA, ACCENTED} <= {cell.value for row in sheet for cell in row if cell.data_type == "s"}


def test_contact_details_are_not_served(sample, site):
    records = sample.sql("FROM organisation WHERE id IN ('GB-CHC-9000001', 'GB-NIC-109901', 'GB-COH-09900101')")
    private = {record[name] for record in records for name in ("telephone", "email", "streetAddress")} - {None}
    assert len(private) >= 4
    every_property = [one["id"] for one in site.get("/reconcile/extend/propose").json()["properties"]]
    served = [site.get("/orgid/all.csv").text, str(site.extend([one["id"] for one in records], *every_property))]
    for url in (
        "/orgid/{}",
        "/orgid/{}.json",
        "/orgid/{}/canonical.json",
        "/orgid/{}/preview",
        "/api/v1/organisations/{}",
    ):
        served += [site.get(url.format(record["id"])).text for record in records]
    assert [detail for detail in private if detail in "".join(served)] == []


@settings(max_examples=8)
@given(st.text(max_size=30))
@example("'\"; DROP VIEW payment; --")
@example("a\0b")
@example("9" * 40)
@example("%_\\$x")
def test_no_text_in_an_address_is_a_server_error(awkward, text):
    for url, names in {
        "/": ["q", "postcode"],
        "/api/v1/organisations": ["orgtype", "source", "location"],
        "/api/v1/payments": ["supplier", "publisher"],
        "/api/v1/totals": ["body"],
        "/api/v1/funding": ["q"],
    }.items():
        assert awkward.get(url, params=dict.fromkeys(names, text)).status_code in (200, 400, 404)


def test_an_upload_keeps_its_rows_and_leaves_nothing_behind(sample, site, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = contents(sample.home)
    content = "Our grants\nRef;Name;Postcode\n007;Harbour Rescue;\n=1+1;Tŷ Gobaith Môn;\n".encode("utf-16")
    reply = site.upload(content, "../../our list.csv", column=" name", postcode_column="postcode")
    assert [line.split(";")[:4] for line in reply.content.decode("utf-8-sig").splitlines()] == [
        ["Our grants"],
        ["Ref", "Name", "Postcode", "match_id"],
        ["007", "Harbour Rescue", "", "GB-CHC-9000004"],
        ["=1+1", "Tŷ Gobaith Môn", "", "GB-CHC-9000002"],
    ]
    assert "our-list-matched.csv" in reply.headers["content-disposition"]
    assert (contents(tmp_path), contents(sample.home)) == ({}, before)


def packed(size):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("names.csv", b"\n" * size)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "names.csv is empty"),
        (b"%PDF-1.7", "is a PDF"),
        (b"PAR1", "is Parquet"),
        (b"Names,Town\nA,B", "did you mean &#39;Names&#39;"),
        (b"Name\n" + b"A\n" * (uploads.MAX_ROWS + 1), "limit of 20,000 rows"),
        (packed(2**20 + 1), "unpacks to more than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_upload_that_cannot_be_matched_gets_the_form_back_with_the_cause(site, content, cause, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UNPACKED_MB", 1)
    reply = site.upload(content)
    assert reply.status_code == 400
    assert cause in reply.text
    assert 'value="Name"' in reply.text


def test_a_body_past_the_limit_is_refused_whether_or_not_it_states_its_length(site):
    content = b"x" * (MAX_BODY_MB * 2**20 + 1)
    assert site.upload(content).status_code == 413
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert site.post("/reconcile", content=iter([b"queries=", content]), headers=form).status_code == 413


def test_a_list_too_long_for_a_workbook_is_refused_but_streams_as_csv(site, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_WORKBOOK_ROWS", 10)
    assert "Choose CSV" in site.text("/payments?filetype=xlsx", 413)
    assert len(site.rows("/payments?filetype=csv")) > 10


@pytest.mark.slow
def test_another_site_can_read_register_records_but_no_payment(site):
    def is_shared(url):
        return "access-control-allow-origin" in site.get(url, headers={"Origin": "http://127.0.0.1:3333"}).headers

    assert all(map(is_shared, ["/orgid/9000001.json", "/charity/9000001.json", "/orgid/source/ccew.csv"]))
    assert not any(map(is_shared, ["/orgid/9000001", "/payments", "/api/v1/payments", "/api/v1/organisations/9000001"]))
