"""Pages say things as a reader would, lead on to the next question, and survive a mistake."""

import io
import re

import openpyxl
import pyarrow as pa
import pytest

from ftc_assets.schema.groups import GROUP_MEMBER
from ftc_assets.schema.matching import SUPPLIER_MATCH
from ftc_assets.schema.spending import SPENDING_PUBLISHER
from ftc_assets.storage.draft import Draft
from ftc_assets_tests.support.identity import company, publish, record
from ftc_assets_tests.support.website import Site


def store_rows(ftc, table, *rows):
    ftc.store.update(table.name, lambda _: Draft("invented", tables={table: [pa.Table.from_pylist(rows, table.arrow)]}))


@pytest.mark.parametrize("url", ["/orgid/09900202", "/orgid/09900203", "/contracts", "/groups/09900202", "/sources"])
def test_no_iso_date_or_backtick_is_shown(site, url):
    assert re.findall(r"\d{4}-\d\d-\d\d|`", site.text(url)) == []


def test_a_subjects_section_labels_each_value_and_links_its_ids(sample, site):
    child, owner = sample.sql("SELECT child_id, owner_id FROM ownership WHERE owner_id IS NOT NULL")[0].values()
    assert site.page(f"/orgid/{child}").select_one("#owners + *").a["href"] == f"/orgid/{owner}"
    page = site.page("/orgid/09900202")
    assert "Made up to 31 Mar 2026" in page.select_one("#company_accounts + dl").get_text(" ", strip=True)
    assert page.select_one("#pay_gap + div td[data-label='Year']").text.isdigit()


@pytest.mark.parametrize("path", ["/payments", "/comparison", "/groups", "/groups/09900202", "/grants", "/contracts"])
def test_a_mistake_leaves_the_form_as_it_was_typed(site, path):
    page = site.page(path, 400, text="rent", min="lots")
    assert "'lots'" in page.select_one("[role=alert]").text
    assert [page.select_one(f"form [name={name}]")["value"] for name in ("text", "min")] == ["rent", "lots"]


def test_an_unknown_charity_leaves_the_form_for_funders(site):
    assert site.page("/funders", 404, body="nobody").select_one("form [name=body]")["value"] == "nobody"


def test_a_charitys_page_leads_to_its_likely_funders(site):
    assert site.page("/orgid/9000001").select("aside [href='/funders?body=GB-CHC-9000001']")


def test_a_publishers_register_page_leads_to_what_it_paid(ftc):
    publish(ftc, companies=[company("00000001", "Fen Board")])
    store_rows(ftc, SPENDING_PUBLISHER, {"publisher": "fen", "name": "Fen Board", "org_id": "GB-COH-00000001"})
    assert Site(ftc).page("/orgid/GB-COH-00000001").select("aside [href='/spending/fen']")


def test_names_that_await_review_are_told_beside_a_bodys_payments(ftc):
    publish(ftc, companies=[company("00000001", "Acme Ltd")])
    store_rows(ftc, SPENDING_PUBLISHER, {"publisher": "fen", "name": "Fen Board"})
    store_rows(ftc, SUPPLIER_MATCH, {"supplier": "AKME LTD", "match_id": "GB-COH-00000001", "match_status": "review"})
    assert "AKME LTD" in ftc("payments", "GB-COH-00000001").stderr
    assert "AKME LTD" in Site(ftc).page("/payments", body="GB-COH-00000001").select_one(".notice").text


def test_a_search_that_finds_bodies_still_leads_to_suppliers_of_that_name(site):
    assert "WESSEX GIVERS" in site.text(site.page("/", q="wessex").aside.a["href"])


def test_the_home_pages_sum_over_publishers_leaves_out_transfers(site):
    assert "Purchases by" in site.page("/").select(".figures dt")[-1].text


def test_a_company_in_liquidation_is_not_tagged_as_sound(ftc):
    publish(ftc, companies=[company("00000001", "Sinking Ltd", status="Liquidation", active=True)])
    tag = Site(ftc).page("/orgid/GB-COH-00000001").select_one(".tags .tag")
    assert (tag.text, tag["class"]) == ("Liquidation", ["tag", "warn"])
    assert ftc("show", "00000001").stdout.startswith("Sinking Ltd (GB-COH-00000001), liquidation\n")


def test_a_member_of_a_group_has_a_page_though_no_register_has_it(ftc):
    top = {"org_id": "GB-COH-00000001", "name": "Hull Holdings Ltd", "depth": 0, "position": 0, "below": 0}
    store_rows(ftc, GROUP_MEMBER, top | dict.fromkeys(("top_id", "body_id"), top["org_id"]))
    assert Site(ftc).page("/orgid/GB-COH-00000001").h1.text == "Hull Holdings Ltd"
    assert ftc("show", "00000001").stdout.startswith("Hull Holdings Ltd (GB-COH-00000001), in no loaded register")


def test_a_records_id_is_no_link_to_raw_json(site):
    links = site.page("/orgid/9000001").select("main a[href$='.json']")
    assert {link.text for link in links} == {"JSON"}


def test_companies_house_goes_by_its_own_name(site):
    assert site.page("/sources").select_one("#companies a").text == "Companies House"


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("/?q=harbour", "organisations-harbour"),
        ("/grants?body=9000002&by=year", "by-year"),
        ("/groups/09900202?", "group-of-calder-bridge-engineering-plc"),
    ],
)
def test_a_download_is_named_for_its_question_and_has_columns_that_fit(site, url, name):
    reply = site.get(f"{url}&filetype=xlsx")
    assert reply.headers["Content-Disposition"].endswith(f'{name}.xlsx"')
    widths = openpyxl.load_workbook(io.BytesIO(reply.content)).active.column_dimensions.values()
    assert len({column.width for column in widths}) > 1


def test_a_number_that_fits_several_bodies_lists_each_with_its_standing(ftc):
    charity = record("GB-CHC-900001", "Harbour Rescue", active=False)
    publish(ftc, [charity], companies=[company("00900001", "KESTREL JOINERY LTD", status="Liquidation")])
    listed = [
        (one.a.text, one.select_one(".tag").text) for one in Site(ftc).page("/orgid/900001").select(".results li")
    ]
    assert listed == [("Harbour Rescue", "Closed"), ("KESTREL JOINERY LTD", "Liquidation")]
