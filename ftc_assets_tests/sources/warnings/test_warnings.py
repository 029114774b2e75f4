import csv
import re
from datetime import date

import pytest

from ftc_assets_tests.support.charities import as_csv
from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.filings import add, companies, extract, history, period, registered
from ftc_assets_tests.support.website import Site


def kinds(ftc):
    rows = ftc.sql(
        "SELECT right(org_id, 1)::INTEGER AS n, list(kind ORDER BY kind) AS kinds FROM body_warning GROUP BY n"
    )
    return {row["n"]: row["kinds"] for row in rows}


def reports(numbers, **cells):
    report = {"report_name": "STATEMENT OF INQUIRY", "date_published": "2022-04-25", **cells}
    return extract("charity_published_report", *({"registered_charity_number": 9000000 + n, **report} for n in numbers))


@pytest.mark.slow
def test_a_report_needs_no_register_and_goes_when_it_is_withdrawn(ftc):
    add(ftc, "ccew_finances", reports([1, 2], report_location=" HTTPS://WWW.GOV.UK/NEWS/AN-INQUIRY"))
    assert ftc.sql("FROM body_warning")[0] == {
        "org_id": "GB-CHC-9000001",
        "kind": "regulator_report",
        "detail": "The Charity Commission published: STATEMENT OF INQUIRY. "
        "Opening an inquiry is not a finding of fault.",
        "date": date(2022, 4, 25),
        "url": "https://www.gov.uk/news/an-inquiry",
        "source": "ccew_finances",
    }
    assert "STATEMENT OF INQUIRY" in ftc("show", "9000001").stdout
    assert "STATEMENT OF INQUIRY" in Site(ftc).text("/orgid/GB-CHC-9000001")
    add(ftc, "ccew_finances", reports([2], report_location=""))
    assert kinds(ftc) == {2: ["regulator_report"]}
    assert [row["kind"] for row in ftc.parse("ccew_finances", reports([2]))] == ["regulator_report"]


def test_vetting_says_which_sources_of_warnings_it_lacked(ftc):
    add(ftc, "ccew", extract("charity", registered(9000001)), only=False)
    result = ftc("match", saved("list.csv", "Name\n9000001\n"), "--column", "Name", "--add", "warnings")
    (caveat,) = (line for line in result.stderr.splitlines() if line.startswith("Warnings may be missing"))
    assert set(re.findall(r"\w+(?=[,.])", caveat.partition(":")[2])) == {"oscr", "ccni", "companies", "ccew_finances"}


def test_a_list_that_has_lost_most_of_its_reports_is_held_back(ftc):
    add(ftc, "ccew_finances", reports(range(100)))
    ftc("add", "ccew_finances", reports(range(10)))
    assert "shrank from 100 records to 10" in ftc.attempt("ccew_finances", only=True, offline=True)[0]


def test_qualified_accounts_are_dated_by_their_year_unless_that_is_suppressed(ftc):
    years = period(2019, 9, accounts_qualified=True), period(2020, accounts_qualified=True, suppression_ind=True)
    add(ftc, "ccew_finances", history(*years, period(2021, 9)))
    assert ftc.column("SELECT (kind, date) FROM body_warning") == [("qualified_accounts", date(2019, 3, 31))]


def test_the_registers_states_are_warnings_but_a_late_or_removed_charity_has_none(ftc):
    states = [
        {"charity_reporting_status": "Submission Overdue"},
        {"charity_reporting_status": "Submission Double Default", "charity_insolvent": True},
        {"charity_in_administration": True, "cio_is_dissolved": True},
        {"charity_reporting_status": "Submission Received Late", "charity_insolvent": False},
        {"charity_reporting_status": "Submission Overdue", "charity_registration_status": "Removed"},
    ]
    add(ftc, "ccew", extract("charity", *(registered(9000001 + n, **cells) for n, cells in enumerate(states))))
    assert kinds(ftc) == {1: ["overdue"], 2: ["default", "insolvent"], 3: ["insolvent", "strike_off"]}
    assert set(ftc.column("SELECT date FROM body_warning")) == {date(2024, 9, 10)}


def test_many_charities_filing_at_a_deadline_hold_nothing_back(ftc):
    for status, warnings in (("Submission Overdue", 100), ("Submission Received Late", 0)):
        add(ftc, "ccew", extract("charity", *(registered(n, charity_reporting_status=status) for n in range(1, 101))))
        assert ftc.value("SELECT count(*) FROM body_warning") == warnings


def test_scotlands_register_gives_warnings(ftc):
    states = [("A", "Not Submitted"), ("B (subject to insolvency proceedings)", "Active"), ("C", "Not Monitored")]
    rows = [
        {"Charity Number": f"SC99000{n}", "Charity Name": name, "Charity Status": status, "Postcode": ""}
        for n, (name, status) in enumerate(states, 1)
    ]
    add(ftc, "oscr", saved("CharityExport-01-Sep-2024.csv", as_csv(rows)))
    assert kinds(ftc) == {1: ["overdue"], 2: ["insolvent"]}


@pytest.mark.slow
def test_a_company_is_judged_on_its_files_day_and_loses_its_warnings_when_they_go(ftc):
    rows = [
        {"Accounts.NextDueDate": "31/08/2024", "ConfStmtNextDueDate": "30/08/2024"},
        {"CompanyStatus": "Active - Proposal to Strike off"},
        {"CompanyStatus": "In Administration"},
        {"Accounts.NextDueDate": "01/09/2024", "Returns.NextDueDate": "13/01/2016"},
        {"Mortgages.NumMortOutstanding": "4", "Accounts.AccountCategory": "DORMANT"},
    ]
    add(ftc, "companies", companies(*rows), only=False)
    assert kinds(ftc) == {1: ["overdue", "overdue"], 2: ["strike_off"], 3: ["insolvent"]}
    assert ftc.value("SELECT warnings FROM body WHERE id = 'GB-COH-09900002'") == "strike_off"

    rows[:3] = dict.fromkeys(rows[0], "31/08/2025"), {}, {"CompanyNumber": "09900009"}
    add(ftc, "companies", companies(*rows, day="2024-10-01"), only=False)
    assert kinds(ftc) == {4: ["overdue"]}


@pytest.mark.slow
def test_a_payment_is_flagged_only_inside_the_dormant_year_or_the_first(ftc):
    dormant = {"Accounts.AccountCategory": "DORMANT", "Accounts.LastMadeUpDate": "14/04/2024"}
    rows = [
        dormant,
        dormant | {"Accounts.LastMadeUpDate": "13/04/2024"},
        dormant | {"Accounts.LastMadeUpDate": "14/04/2025"},
        {"SICCode.SicText_1": "99999 - Dormant Company"},
        {"IncorporationDate": "15/04/2023"},
        {"IncorporationDate": "14/04/2023"},
    ]
    file = companies(*rows)
    add(ftc, "companies", file)
    names = [row["CompanyName"] for row in csv.DictReader(file.read_text().splitlines())]
    spend = as_csv([{"Date": "14/04/2024", "Supplier": name, "Amount": "30000.00"} for name in names])
    assert ftc("add", "spending", saved("april-2024.csv", spend), "--publisher", "Odds Office").exit_code == 0
    ftc.build("companies", "spending", offline=True)
    assert ftc.value("SELECT count(*) FROM supplier_match WHERE match_status = 'matched'") == len(rows)
    assert kinds(ftc) == {1: ["paid_while_dormant"], 5: ["paid_when_new"]}
    assert "1 payment of £30,000" in ftc.value("SELECT detail FROM body_warning WHERE kind = 'paid_when_new'")
