"""Pages, downloads, the API and the commands give one answer."""

import csv
import io
from collections import Counter
from decimal import Decimal
from importlib.resources import files

import openpyxl
import pytest

from ftc_assets_tests.support.website import Site

GIVING_TOGETHER = "GB-CHC-9000001"


def added_up(rows):
    totals = Counter()
    for row in rows:
        totals[row["currency"]] += Decimal(str(row["amount"]))
    return dict(totals)


def from_sql(ftc, condition="true"):
    return added_up(
        ftc.json("sql", f"SELECT currency, sum(amount) AS amount FROM payment WHERE {condition} GROUP BY 1")
    )


@pytest.fixture(params=[("sample", "site"), ("awkward_ftc", "awkward")], ids=["sample", "awkward"])
def ftc_and_site(request):
    return map(request.getfixturevalue, request.param)


def test_the_total_is_the_same_everywhere(ftc_and_site, tmp_path):
    ftc, site = ftc_and_site
    expected = from_sql(ftc)
    ftc("export", "payment", "payments.csv")
    with (tmp_path / "payments.csv").open(encoding="utf-8-sig") as exported:
        assert added_up(csv.DictReader(exported)) == expected
    assert site.totals("/spending") == site.totals("/payments") == expected
    assert added_up(site.rows("/payments?filetype=csv")) == expected
    assert added_up(site.result("/api/v1/payments?limit=1000")) == expected
    for grouping in ("publisher", "supplier", "year", "quarter", "month"):
        assert added_up(site.rows("/totals", by=grouping, filetype="csv")) == expected
        assert added_up(site.result("/api/v1/totals", by=grouping)) == expected
    names, *rows = openpyxl.load_workbook(io.BytesIO(site.get("/payments?filetype=xlsx").content)).active.values
    assert added_up(dict(zip(names, row, strict=True)) for row in rows) == expected


@pytest.mark.slow
def test_the_report_has_the_total_that_the_pages_show(sample, site, tmp_path):
    assert sample("report").exit_code == 0
    (report,) = tmp_path.rglob("*.html")
    assert site.page("/spending").select_one("[data-total]").text in report.read_text(encoding="utf-8")


@pytest.mark.slow
def test_each_department_and_file_page_has_its_own_total(sample, site):
    for publisher in sample.column("SELECT DISTINCT publisher FROM payment"):
        assert site.totals(f"/spending/{publisher}") == from_sql(sample, f"publisher = '{publisher}'")
    revised = sample.value("SELECT file_id FROM spending_file WHERE file = 'dcr-june-2026-revised.csv'")
    assert site.totals(f"/files/{revised}") == from_sql(sample, f"file_id = '{revised}'")


@pytest.mark.slow
@pytest.mark.parametrize("org_id", [GIVING_TOGETHER, "GB-COH-09900101", "9900101"])
def test_any_of_a_bodys_ids_gives_the_payments_under_all_its_names(sample, site, org_id):
    expected = from_sql(sample, "supplier IN ('GIVING TOGETHER', 'WESSEX GIVERS')")
    assert site.totals(f"/orgid/{org_id}") == site.totals("/payments", body=org_id) == expected
    assert added_up(site.rows("/payments", body=org_id, filetype="csv")) == expected
    assert added_up(sample.json("payments", org_id)) == added_up(sample.json("show", org_id)[0]["paid"]) == expected
    assert site.extend([org_id], "governmentPayments")["rows"][org_id] == {
        "governmentPayments": [{"float": float(expected["GBP"])}]
    }


def test_other_currencies_are_never_added_to_pounds(awkward, awkward_ftc):
    expected = {"GBP": 30_000, "USD": 50_000}
    assert awkward.totals("/orgid/GB-NIC-109914") == expected
    assert "80,000" not in awkward.text("/orgid/GB-NIC-109914")
    assert "£30,000.00 in 1 payment and USD 50,000.00" in awkward_ftc("payments", "NIC109914").stderr
    assert awkward.extend(["NIC109914"], "governmentPayments")["rows"]["NIC109914"]["governmentPayments"] == [
        {"float": 30_000}
    ]


def test_a_chart_tells_a_credit_from_a_payment(awkward):
    pounds, dollars = awkward.page("/spending/Odds%2FEnds Office").select("figure")
    assert [bar["aria-label"] for bar in pounds.select("svg")] == ["£30,000.00", "−£27,000.25", "£54,000.10"]
    assert [bar.has_attr("class") for bar in pounds.select("rect")] == [False, True, False]
    assert [bar["aria-label"] for bar in dollars.select("svg")][:2] == ["Nothing published"] * 2


@pytest.mark.parametrize("name", ["Wessex Givers", "Giving Together"])
def test_a_renamed_body_has_one_id_by_every_route(sample, site, name):
    assert {
        site.page("/", q=name).select_one(".results code").text,
        site.result("/reconcile/suggest/entity", prefix=name)[0]["id"],
        site.reconcile(name)[0][0]["id"],
        site.result("/api/v1/organisations", q=name)[0]["id"],
        sample.json("search", name)[0]["id"],
    } == {GIVING_TOGETHER}


def test_a_name_is_spelt_the_same_in_every_output(site):
    company = "GB-COH-SC990501"
    assert {
        next(site.page(f"/orgid/{company}").select_one(f"th:has([href='/orgid/{company}.json'])").strings),
        site.get(f"/orgid/{company}.json").json()["name"],
        site.extend([company], "name")["rows"][company]["name"][0]["str"],
        *(row["name"] for row in site.rows("/orgid/source/companies.csv") if row["id"] == company),
    } == {"TAYBANK ARTS LTD."}


@pytest.mark.slow
def test_totals_stay_the_sum_of_the_published_rows_when_a_publisher_fails(ftc, publishers):
    ftc.env["FTC_SPENDING_PUBLISHERS"] = str(files("ftc_assets") / "sample/spending/publishers.toml")
    publishers.serve_sample("spending")
    ftc.build("spending", only=True, publishers=("hso",))
    site, first = Site(ftc), from_sql(ftc)
    publishers.serve("https://*data.gov.uk/*", status=500)
    assert ftc.attempt("spending", only=True, fresh=True, publishers=("hso", "dcl"))
    site.app.state.editions.refresh()
    assert site.totals("/spending/heritage-standards-office") == first
    assert site.totals("/spending") == added_up(site.rows("/payments?filetype=csv")) == from_sql(ftc) != first
