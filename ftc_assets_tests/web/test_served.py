"""`ftc serve` on a real port, visited by Chromium and by another project's reconciliation client."""

import os
import shutil
import socket

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from reconciler import reconcile

from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.website import served

pytestmark = pytest.mark.slow
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
OFF_THE_NETWORK = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def address(sample, tmp_path_factory):
    """A server writes its copies into the store, so it gets one of its own."""
    own = Ftc(shutil.copytree(sample.home, tmp_path_factory.mktemp("served") / "store"))
    own.env["FTC_SAMPLE"] = "1"
    with served(own) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFF_THE_NETWORK)


@pytest.fixture
def visit(browser, address):
    """Opens a page. A script error, or anything that the security policy blocks, fails the test."""
    complaints, pages = [], []

    def opened(url, **options):
        pages.append(page := browser.new_page(base_url=address, **options))
        page.on("console", lambda message: complaints.append(message.text) if message.type == "error" else None)
        page.on("pageerror", complaints.append)
        page.goto(url)
        return page

    yield opened
    for page in pages:
        page.close()
    assert [text for text in map(str, complaints) if "status of 400" not in text] == []


def test_without_script_a_search_leads_to_a_body_and_a_payment_to_its_source(visit):
    page = visit("/", java_script_enabled=False)
    page.get_by_label("Name, number or id").fill("wessex givers")
    page.get_by_role("button", name="Search").click()
    page.get_by_role("link", name="GIVING TOGETHER").click()
    payment = page.get_by_role("row").filter(has=page.get_by_role("link", name="Row")).first
    amount = payment.get_by_text("£").inner_text()
    payment.get_by_role("link", name="Row").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("dcl-november-2026.csv")
    expect(page.locator("tr[aria-current]")).to_contain_text(amount)
    expect(page.get_by_role("link", name="/dcl-november-2026.csv")).to_be_visible()


def test_a_suggestion_can_be_chosen_from_the_keyboard(visit):
    page = visit("/")
    box = page.get_by_role("combobox", name="Name, number or id")
    box.fill("ty gob")
    expect(page.get_by_role("listbox").get_by_role("option")).to_contain_text(["TŶ GOBAITH MÔN"])
    box.press("ArrowDown")
    box.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("TŶ GOBAITH MÔN")


def test_typing_on_after_a_suggestion_searches_for_what_was_typed(visit):
    page = visit("/")
    box = page.get_by_role("combobox", name="Name, number or id")
    box.fill("harbour")
    expect(page.get_by_role("listbox")).to_be_visible()
    box.press("ArrowDown")
    page.route("**/suggest/**", lambda _: None)
    box.press_sequentially(" singers")
    box.press("Enter")
    expect(page).to_have_title("harbour singers · ftc-assets")


def test_an_upload_keeps_its_file_after_a_mistake_and_ends_with_a_count(visit):
    page = visit("/match")
    content = b"Our grants\nRef,Grantee\n1,St Aldhelms Hospice\n2,Zzyzx\n"
    page.locator("[type=file]").set_input_files({"name": "ours.csv", "mimeType": "text/csv", "buffer": content})
    heading, button = page.get_by_label("Heading of the names"), page.get_by_role("button", name="Match and download")
    heading.fill("Who")
    button.click()
    expect(page.get_by_role("alert")).to_contain_text("its columns are Ref, Grantee")
    heading.fill("Grantee")
    with page.expect_download() as download:
        button.click()
    assert "GB-CHC-9000006" in download.value.path().read_text("utf-8")
    expect(page.get_by_role("status")).to_contain_text("1 matched, 0 to review and 1 not found")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_bodys_ids_and_what_its_total_covers_are_on_a_phones_first_screen(visit):
    page = visit("/orgid/9000001", viewport={"width": 390, "height": 844})
    expect(page.locator(".ids")).to_be_in_viewport()
    expect(page.locator("#coverage")).to_be_in_viewport()


def test_a_workbook_goes_up_and_comes_down_matched(visit, tmp_path):
    pd.DataFrame({"Grantee": ["St Aldhelms Hospice", "Zzyzx"]}).to_excel(tmp_path / "grants.xlsx", index=False)
    page = visit("/match", java_script_enabled=False)
    page.locator("[type=file]").set_input_files(tmp_path / "grants.xlsx")
    page.get_by_label("Heading of the names").fill("Grantee")
    page.get_by_label("Download as").select_option("Excel")
    with page.expect_download() as download:
        page.get_by_role("button", name="Match and download").click()
    download.value.save_as(download.value.suggested_filename)
    rows = [row[:2] for row in openpyxl.load_workbook("grants-matched.xlsx").active.values]
    assert rows == [("Grantee", "match_id"), ("St Aldhelms Hospice", "GB-CHC-9000006"), ("Zzyzx", None)]


def test_no_page_or_table_is_wider_than_a_phone(visit):
    page = visit("/", viewport={"width": 360, "height": 700})
    for url in (
        "/?q=trust",
        "/orgid/9000001",
        "/orgid/09900202",
        "/groups/09900202",
        "/contracts",
        "/spending",
        "/spending/heritage-standards-office",
        "/sources",
        "/api",
        "/funding/changes",
    ):
        page.goto(url)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, url
        overflowing = "all => all.filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.innerText)"
        assert page.eval_on_selector_all(".scroll", overflowing) == [], url


def test_the_reconciler_package_matches_a_column(address):
    grants = pd.DataFrame({"name": ["Wessex Givers", "Taybank Arts"], "postcode": ["SP1 9ZB", ""]})
    matched = reconcile(
        grants["name"],
        type_id="registered-charity",
        property_mapping={"postalCode": grants["postcode"]},
        reconciliation_endpoint=f"{address}/reconcile",
    )
    assert list(matched["id"]) == ["GB-CHC-9000001", "GB-SC-SC990001"]
    assert matched["match"].all()


def test_a_port_in_use_is_explained(sample):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = sample("serve", "--port", taken.getsockname()[1])
    assert result.exit_code == 1
    assert "Cannot listen on 127.0.0.1" in result.stderr
