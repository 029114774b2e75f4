from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ftc_assets_tests.support.charities import as_csv, charity
from ftc_assets_tests.support.damage import HARMLESS_CHANGES
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.filings import add, companies, extract, history, part_a, part_b, period, registered
from ftc_assets_tests.support.publishers import main_reply

CCEW = "ccew_finances"


def by_year(ftc, column):
    return {row["y"]: row["v"] for row in ftc.sql(f"SELECT year(year_end) AS y, {column} AS v FROM finance_year")}


def shown(ftc, org_id="GB-CHC-9000001"):
    return ftc.json("show", org_id)[0]["sections"]["finances"]


def scottish(*years):
    headings = ("Year End", "Most recent year income", "Date annual return received", "Donations and legacies income")
    common = {"Charity Number": "SC990001", "Most recent year expenditure": "5", "Number of Staff": "1 to 5"}
    return saved("five.csv", as_csv([common | dict(zip(headings, year, strict=True)) for year in years]))


def test_a_year_stays_whole_after_each_file_has_stopped_serving_it(ftc):
    first = period(2019, 100, income_from_government_grants=7, date_accounts_received="2019-10-02")
    add(ftc, CCEW, history(first, period(2020, 200)), part_a(first))
    add(ftc, CCEW, history(period(2020, 250), period(2021, 300, date_accounts_received="")), part_a(first))
    add(ftc, CCEW, part_a(period(2021, 300)))
    assert by_year(ftc, "income") == {2019: 100, 2020: 250, 2021: 300}
    assert by_year(ftc, "(government_grants, accounts_received)")[2019] == (7, date(2019, 10, 2))


def test_an_unfiled_year_is_not_zero_and_erases_nothing_but_a_suppressed_one_is_hidden(ftc):
    filed = [period(2019, 100, funds_total=9), period(2020, 200, funds_total=9)]
    add(ftc, CCEW, history(*filed, period(2021, 0), period(2022)), part_a(*filed), part_b(*filed))
    add(ftc, CCEW, history(period(2019), period(2020, suppression_ind=True), period(2021, 0), period(2022)))
    assert by_year(ftc, "[income, net_assets]") == {2019: [100, 9], 2020: [None] * 2, 2021: [0, None], 2022: [None] * 2}


@pytest.mark.slow
@settings(max_examples=6)
@given(
    st.lists(
        st.dictionaries(st.integers(2018, 2021), st.sampled_from(["", 0, 5, 9]), min_size=1), min_size=2, max_size=3
    )
)
def test_each_year_has_the_last_figure_that_any_load_gave(tmp_path_factory, loads):
    ftc, expected = Ftc(tmp_path_factory.mktemp("years") / "store"), {}
    for incomes in loads:
        add(ftc, CCEW, history(*(period(year, income) for year, income in incomes.items())), force=True)
        expected |= {year: expected.get(year) if income == "" else income for year, income in incomes.items()}
    assert by_year(ftc, "income") == expected


def test_an_empty_government_amount_is_zero_only_if_the_charity_said_that_it_had_none(ftc):
    flags = {2017: "", 2018: False, 2019: True}
    add(ftc, CCEW, part_a(*(period(y, 9, charity_receives_govt_funding_grants=flag) for y, flag in flags.items())))
    assert by_year(ftc, "government_grants") == {2017: None, 2018: 0, 2019: None}


def test_a_return_without_the_older_questions_still_gives_its_amounts(ftc):
    add(ftc, CCEW, part_a(period(2024, 90, income_from_government_grants=30, a_new_question="Yes")))
    assert by_year(ftc, "[government_grants, government_contracts]") == {2024: [30, None]}


def test_part_b_keeps_endowments_and_pension_gains_apart_and_marks_group_accounts(ftc):
    gains = {"gain_loss_pension_fund": 1, "gain_loss_revaluation_fixed_investment": 2}
    year = period(2019, 548, income_total_income_and_endowments=1106, consolidated_accounts=True, **gains)
    add(ftc, CCEW, history(year), part_b(year))
    assert by_year(ftc, "(income, income_and_endowments, revaluation_gain, consolidated)") == {
        2019: (548, 1106, 2, True)
    }


def test_growth_leaves_out_a_period_that_is_not_a_year_and_a_moved_year_end_leaves_no_gap(ftc):
    add(ftc, "ccew", extract("charity", registered(9000001)))
    years = [period(2018, 100), period(2019, 110)]
    add(ftc, CCEW, history(*years, period(2020)))
    long = period(2020, 200, fin_period_end_date="2020-08-31")
    add(
        ftc,
        CCEW,
        history(*years, long, period(2021, 90, fin_period_start_date="2020-09-01", fin_period_end_date="2021-08-31")),
    )
    assert [(year["income"], year["days"], year["income_growth"]) for year in shown(ftc)] == [
        (100, 365, None),
        (110, 365, 10.0),
        (200, 519, None),
        (90, 365, None),
    ]


def test_a_row_that_cannot_be_read_is_set_aside_and_its_year_stays(ftc):
    add(ftc, CCEW, history(period(2019, 100), period(2020, 200)))
    add(ftc, CCEW, history(period(2019, total_gross_income="lots"), period(2020, 250)))
    assert by_year(ftc, "income") == {2019: 100, 2020: 250}
    assert ftc.value("SELECT reason FROM rejected_row") == "total_gross_income is not a sum of money: 'lots'"


def test_scotland_has_no_figures_without_a_return_and_keeps_the_later_of_two(ftc):
    years = [
        ("31/03/2020", "10", "01/06/2020", "0"),
        ("31/03/2021", "20", "01/06/2021", "4"),
        ("31/03/2021", "21", "13/07/2021", "4"),
        ("31/03/2022", "0", "", "0"),
        ("31/03/2023", "40", "13/02/2023", "4"),
        ("", "0", "", "0"),
    ]
    add(ftc, "oscr_finances", scottish(*years))
    add(ftc, "oscr_finances", scottish(("31/03/2020", "0", "", "0"), *years[1:]))
    assert by_year(ftc, "[income, donations]") == {2020: [10, None], 2021: [21, 4], 2022: [None, None], 2023: [40, 4]}
    assert not ftc.sql("FROM rejected_row")


@pytest.mark.slow
def test_a_cross_border_charity_counts_once(ftc):
    add(ftc, "ccew", extract("charity", registered(9000001)))
    register = {"Charity Number": "SC990001", "Charity Name": "Both", "Charity Status": "Active", "Postcode": ""}
    add(ftc, "oscr", saved("CharityExport-01-Sep-2024.csv", as_csv([register])))
    add(ftc, CCEW, history(period(2020, 100), period(2021)))
    add(ftc, "oscr_finances", scottish(*((f"31/03/{year}", "101", "13/12/2021", "") for year in (2020, 2021))))
    assert ftc("link", "GB-CHC-9000001", "GB-SC-SC990001", "--same").exit_code == 0
    assert ftc.column("SELECT income FROM finance_year ORDER BY year_end") == [100, 101]
    assert [year["income"] for year in shown(ftc, "GB-SC-SC990001")] == [100, 101]


@pytest.mark.slow
def test_northern_irelands_one_period_accumulates_and_its_zeros_are_unknown(ftc):
    def load(year, income, status="Registered", in_full="0"):
        cells = {
            "Total_spending": income,
            "Total_income_and_endowments": in_full,
            "Total_net_assets_and_liabilities": "0",
        }
        row = charity(1, Financial_period_end=f"31 March {year}", Total_income=income, Status=status, **cells)
        add(ftc, "ccni", saved("charitydetails.csv", as_csv([row])))

    load(2020, "500")
    load(2020, "0")
    load(2021, "0")
    load(2022, "0", "Received: on time")
    load(2023, "300000", in_full="300000")
    assert by_year(ftc, "[income, net_assets]") == {
        2020: [500, None],
        2021: [None] * 2,
        2022: [0, None],
        2023: [300000, 0],
    }


def test_a_company_has_a_size_only_where_its_accounts_give_one_and_an_odd_date_does_not_lose_it(ftc):
    kinds = {"MICRO ENTITY": "micro", "TOTAL EXEMPTION FULL": "small", "MEDIUM": "medium"}
    kinds |= dict.fromkeys(("FULL", "GROUP", "DORMANT", "AUDIT EXEMPTION SUBSIDIARY", "NO ACCOUNTS FILED", ""))
    add(ftc, "companies", companies(*({"Accounts.AccountCategory": k, "Accounts.NextDueDate": "soon"} for k in kinds)))
    assert ftc.column("SELECT size_proxy FROM body ORDER BY id") == list(kinds.values())


def test_each_former_name_has_the_day_that_it_ended(ftc):
    names = {f"PreviousName_{n}.CompanyName": name for n, name in ((1, "B &AMP; B LTD"), (2, "A LTD"), (4, "Z LTD"))}
    add(
        ftc,
        "companies",
        companies(names | {"PreviousName_1.CONDATE": "22/04/2016", "PreviousName_4.CONDATE": "23/06/2010"}),
    )
    assert ftc.json("show", "09900001")[0]["names"][1:] == [
        {"name": "B & B LTD", "until": "2016-04-22"},
        {"name": "A LTD", "until": None},
        {"name": "Z LTD", "until": "2010-06-23"},
    ]


@pytest.mark.parametrize("source", ["oscr_finances", "ukcat"])
def test_a_file_that_was_saved_again_gives_the_same_rows(ftc, source):
    original = main_reply(source).file
    expected = ftc.parse(source, original)
    for case, change in HARMLESS_CHANGES.items():
        again = ftc.parse(source, saved("saved.csv", change(original.read_bytes())))
        assert sorted(again, key=str) == sorted(expected, key=str), case
