"""The spending report, as `ftc report` writes it."""

import csv
from collections import Counter
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
from bs4 import BeautifulSoup

from ftc_assets.catalogue import TABLES
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.step import Options
from ftc_assets.report.step import REPORT
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets_tests.support.driver import Ftc

DIVISIONS = ("quarter", "department", "supplier", "type", "region", "size", "sic-section", "department-and-sic-section")
STORED = {stored.name: stored for table in TABLES.values() for stored in table.stored_as}
HOSTILE = "=<script>alert(1)</script> $x^$ 字 & </svg>"


@dataclass
class Report:
    folder: Path

    @classmethod
    def of(cls, ftc, folder):
        result = ftc("report", "--output", folder)
        assert result.exit_code == 0, result.output
        return cls(Path(folder))

    @property
    def page(self):
        return BeautifulSoup((self.folder / "report.html").read_text("utf-8"), "lxml")

    @property
    def text(self):
        return " ".join(self.page.body.get_text().split())

    def rows(self, name):
        with (self.folder / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def sums(self, name, by="currency", currency=None):
        sums = Counter()
        for row in self.rows(name):
            if currency in (None, row["currency"]):
                sums[row[by]] += Decimal(row["amount"])
        return dict(sums)


def publish(ftc, **tables):
    pieces = {STORED[name]: [pa.Table.from_pylist(rows, STORED[name].arrow)] for name, rows in tables.items()}
    ftc.store.update("invented", lambda _: Draft("", tables=pieces))


def line(supplier, amount, currency="GBP", month=date(2024, 4, 1)):
    return {"publisher": "fen", "supplier": supplier, "amount": Decimal(amount), "currency": currency, "month": month}


def officer(company, person, **details):
    return {"company_id": company, "person_id": person, "is_person": True, "birth_year": 1970, **details}


@pytest.fixture(scope="module")
def of_sample(sample, tmp_path_factory):
    return Report.of(sample, tmp_path_factory.mktemp("report"))


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Two currencies, credits, missing values, a company in three sections and a name full of markup."""
    folder = tmp_path_factory.mktemp("awkward")
    ftc = Ftc(folder / "store")
    matches = {"Ash": "A", "Birch": "B", "Cedar": "C"}
    sic_codes = {"A": ["41100", "41201", "62012", "86900"], "B": ["99999", "7487"], "C": ["01110", "85100"]}
    publish(
        ftc,
        payment_line=[
            *(line("Ash", "100.00"), line("Ash", "50000.00", "USD"), line("Birch", "7.00"), line("Cedar", "-0.03")),
            *(line(HOSTILE, "30000.00"), line(None, "5.00", month=None), line("Doubt", "1.00", month=date(2924, 1, 1))),
        ],
        spending_file=[{"publisher": "fen", "outcome": "payments"}],
        spending_publisher=[{"publisher": "fen", "name": HOSTILE}],
        supplier_match=[
            *({"supplier": name, "match_id": id, "match_status": "matched"} for name, id in matches.items()),
            {"supplier": "Doubt", "match_id": "A", "match_status": "review"},
        ],
        company=[{"id": "A"}],
        supplier_company=[
            {"match_id": id, "company_id": id, "name": id, "sic_codes": codes, "officers_lookup": lookup}
            for (id, codes), lookup in zip(sic_codes.items(), ["found", "found", "failed"], strict=True)
        ],
        company_officer=[
            officer("A", "both", nationality="English", role="director"),
            officer("A", "both", nationality="English", role="secretary"),
            officer("B", "both", nationality="BRITISH"),
            *(officer(company, "left", ended=date(2020, 1, 1)) for company in "AB"),
            *(officer(company, "firm", is_person=False) for company in "AB"),
            *(officer(company, "namesake", birth_year=None) for company in "AB"),
        ],
    )
    return Report.of(ftc, folder / "report")


@pytest.mark.parametrize("division", DIVISIONS)
def test_every_division_adds_up_to_what_ftc_sql_gives(sample, of_sample, awkward, division):
    totals = sample.sql("SELECT currency, sum(amount) AS amount FROM payment GROUP BY currency")
    assert of_sample.sums(f"spend-by-{division}") == {row["currency"]: row["amount"] for row in totals}
    assert awkward.sums(f"spend-by-{division}") == {"GBP": Decimal("30112.97"), "USD": 50_000}


def test_the_samples_report_has_every_section_and_says_that_it_is_invented(of_sample):
    (notice,) = of_sample.page.select(".absent")
    assert "invented" in notice.text
    assert len(of_sample.page.select("svg")) == 19


def test_the_page_loads_nothing_and_links_only_to_its_own_tables(of_sample):
    page = of_sample.page
    assert not page.select("script, link, img, image, iframe, [src]")
    assert "url(" not in str(page)
    files = {link["href"] for link in page.select("a") if not link["href"].startswith("#")}
    assert files == {file.name for file in of_sample.folder.glob("*.csv")}


def test_gaps_stand_beside_the_totals(sample, of_sample):
    (gap,) = sample.sql("FROM spending_coverage WHERE status IN ('missing', 'unreadable')")
    assert "1 gap" in of_sample.page.select_one(".tiles").text
    assert [row["publisher"] for row in of_sample.rows("spend-by-department") if row["gaps"] != "0"] == [
        gap["publisher"]
    ]
    assert of_sample.rows("coverage")[0]["gap_months"] == f"{gap['month']:%Y-%m}"


def test_currencies_are_never_added_together(awkward):
    assert "£30,112.97 in 6 payments" in awkward.text
    assert "USD 50,000.00 in 1 payment" in awkward.text


def test_a_company_in_several_sections_is_split_among_them_to_the_penny(awkward):
    sections = awkward.sums("spend-by-sic-section", "sic_section", "GBP")
    expected = {"F": "33.34", "J": "33.33", "Q": "33.33", "A": "-0.02", "P": "-0.01", "": "30013.00"}
    assert sections == {letter: Decimal(amount) for letter, amount in expected.items()}


def test_payments_with_no_date_or_a_far_off_one_are_counted_but_not_drawn(awkward):
    assert "The chart leaves out 2 payments (£6.00)" in awkward.text


def test_publishers_text_stays_text(awkward):
    assert not awkward.page.select("script")
    assert HOSTILE in [text.text for text in awkward.page.select("svg text")]
    assert awkward.rows("spend-by-supplier")[0]["supplier"] == f"'{HOSTILE}"


def test_people_count_once_for_each_company_and_each_population_is_stated(awkward):
    counts = {row["nationality"]: row["people"] for row in awkward.rows("people-by-nationality")}
    assert counts == {"British": "2", "Not given": "2"}
    assert "Suppliers' officers: 4 people at 2 companies that were looked up, of 3 matched" in awkward.text
    assert "All companies' controlling persons: none have been fetched. Run ftc run ownership" in awkward.text


def test_only_serving_individuals_with_a_birth_date_link_suppliers(awkward):
    (pair,) = awkward.rows("shared-officers")
    assert (pair["id_a"], pair["pounds_to_a"], pair["id_b"], pair["shared_officers"]) == ("A", "100.00", "B", "1")


def test_sections_whose_data_was_not_fetched_say_how_to_fetch_it(ftc, awkward):
    assert "Run ftc run postcodes" in awkward.text
    Path("april.csv").write_text("Date,Supplier,Amount\n03/04/2024,Ash Ltd,30000\n")
    ftc("add", "spending", "april.csv", "--publisher", "fen")
    ftc.build("spending", only=True, offline=True)
    assert ftc("report").stdout.strip() == str(Path("report/report.html"))
    report = Report(Path("report"))
    assert "£30,000.00 in 1 payment" in report.text
    assert report.text.count("Run ftc run registers") == 7


@pytest.mark.slow
def test_a_bodys_region_comes_from_its_postcode_a_linked_record_or_its_own_area(ftc):
    records = {
        "Own": {"postalCode": "ZE1 9ZA"},
        "Bare": {},
        "Twin": {"postalCode": "ZE2 9ZB"},
        "Council": {"location": [{"id": "E10000901"}]},
        "Ulster": {"postalCode": "BT1 9ZE"},
        "Lost": {"postalCode": "ZE9 9ZZ"},
    }
    paid = {"Own": "1", "Bare": "20", "Council": "300", "Ulster": "4000", "Lost": "50000"}
    publish(
        ftc,
        spending_file=[{"publisher": "fen", "outcome": "payments"}],
        payment_line=[line(name, amount) for name, amount in paid.items()],
        supplier_match=[{"supplier": name, "match_id": name, "match_status": "matched"} for name in paid],
        register_record=[{"id": name, "stand_in": False, **fields} for name, fields in records.items()],
        linked_organisation=[{"org_id": name, "preferred_id": "Bare"} for name in ("Bare", "Twin")],
        listed_postcode=[
            {"postcode": "ZE1 9ZA", "region": "London"},
            {"postcode": "ZE2 9ZB", "region": "South West", "cty": "E10000901"},
        ],
    )
    regions = Report.of(ftc, "out").sums("spend-by-region", "region")
    unknown = "Matched, but its region is not known"
    assert regions == {"London": 1, "South West": 320, "Northern Ireland": 4000, unknown: 50_000}


@pytest.mark.slow
def test_a_store_with_only_nil_returns_has_a_report(ftc):
    publish(ftc, spending_file=[{"publisher": "fen", "outcome": "nil"}])
    assert "No payments" in Report.of(ftc, "out").text


def test_a_store_with_no_spending_says_what_to_run(ftc):
    result = ftc("report")
    assert (result.exit_code, Path("report").exists()) == (1, False)
    assert "ftc run spending" in result.output


@pytest.mark.slow
def test_the_asset_is_rebuilt_only_when_its_inputs_change_and_the_command_never_gives_a_stale_copy(ftc):
    def build():
        with ftc.environment():
            return run_step(REPORT, Settings.load(), Options())

    files = [{"publisher": "fen", "outcome": "payments"}]
    publish(ftc, spending_file=files, payment_line=[line("Ash", "1.00")])
    assert build().summary
    assert (build().summary, build().error) == (None, None)
    assert ftc("report", "--output", "mine.html").exit_code == 0
    stored = ftc.store.manifest().dataset(REPORT.name).files["report.html"]
    assert Path("mine.html").read_bytes() == ftc.store.local(stored).read_bytes()

    publish(ftc, spending_file=files, payment_line=[line("Ash", "2.00")])
    assert Report.of(ftc, "out").sums("totals") == {"GBP": 2}
    assert build().summary


@pytest.mark.slow
def test_a_report_replaces_an_earlier_one_and_never_the_users_own_files(ftc):
    publish(ftc, spending_file=[{"publisher": "fen", "outcome": "payments"}], payment_line=[line("Ash", "1.00")])
    with ftc.environment():
        run_step(REPORT, Settings.load(), Options())
    own = {Path("totals.csv"): "\ufeffmy,totals\n", Path("report.html"): "<p>My report</p>"}
    for file, text in own.items():
        file.write_text(text, "utf-8")

    for output in ("autumn.html", "autumn.html", "out", "out"):
        assert ftc("report", "-o", output).exit_code == 0
    assert "is not an earlier report" in ftc("report", "-o", ".").stderr
    assert {file: file.read_text("utf-8") for file in own} == own
    assert 'href="autumn-tables/totals.csv"' in Path("autumn.html").read_text("utf-8")
    assert sorted(map(str, Path().rglob("totals.csv"))) == ["autumn-tables/totals.csv", "out/totals.csv", "totals.csv"]
