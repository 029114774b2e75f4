"""The publishers' own files, fetched over loopback, against the corpus's expected values."""

import json
import os
import re
from pathlib import Path

import pytest

from ftc_assets.sources.classifications import steps as ukcat
from ftc_assets.sources.registers import ccew_extracts
from ftc_assets_tests.support.charities import URL
from ftc_assets_tests.support.corpus import expected, real_file, real_files
from ftc_assets_tests.support.filings import add

pytestmark = pytest.mark.slow
IN_HISTORY = "finance_year SEMI JOIN (FROM finance_return WHERE form = 'history') USING (org_id, year_end)"
REPORTS = "body_warning WHERE kind = 'regulator_report'"
REPORT = "regexp_extract(detail, 'published: ([^.]*)', 1)"
COMMISSIONS = {
    ("history", "rows"): f"count(*) FROM {IN_HISTORY}",
    ("history", "rows with no figures"): f"count(*) FROM {IN_HISTORY} WHERE income IS NULL",
    ("history", "rows with income 0"): f"count(*) FROM {IN_HISTORY} WHERE income = 0",
    ("history", "sum of total_gross_income"): f"sum(income) FROM {IN_HISTORY}",
    ("history", "sum of total_gross_expenditure"): f"sum(spending) FROM {IN_HISTORY}",
    ("history", "returns received after the due date"): f"count(*) FROM {IN_HISTORY} WHERE days_late > 0",
    ("history", "periods outside 358-372 days"): f"count(*) FROM {IN_HISTORY} WHERE days NOT BETWEEN 358 AND 372",
    ("history", "distinct (charity, period end)"): "count(*) FROM finance_year",
    ("parta", "rows"): "count(*) FROM finance_return WHERE form = 'part_a'",
    ("parta", "sum of income_from_government_grants"): "sum(government_grants) FROM finance_year",
    ("parta", "sum of income_from_government_contracts"): "sum(government_contracts) FROM finance_year",
    ("partb", "rows"): "count(consolidated) FROM finance_year",
    ("partb", "consolidated rows"): "count(*) FROM finance_year WHERE consolidated",
    ("policy", "rows of main charities"): "count(*) FROM charity_policy",
    ("event_history", "rows of main charities"): "count(*) FROM charity_event",
    ("report", "rows"): f"count(*) FROM {REPORTS}",
    ("report", "charities"): f"count(DISTINCT org_id) FROM {REPORTS}",
    ("report", "rows with an empty report_location"): f"count(*) FROM {REPORTS} AND url IS NULL",
}
OF_A_CHARITY = {
    "reports": f"list([{REPORT}, date::TEXT] ORDER BY detail) FROM {REPORTS} AND",
    "policies (main charity)": "list(policy ORDER BY policy) FROM charity_policy WHERE",
    "assets went to": "list(other_id) FROM charity_event WHERE event = 'Asset transfer out' AND",
}
OF_A_YEAR = {
    "period days": "days",
    "annual return days late": "days_late",
    "suppression_ind": "suppressed",
    "income_total_income_and_endowments": "income_and_endowments",
    "funds_total": "net_assets",
    "count_employees": "staff",
}
STATUS_WARNINGS = {"Submission Overdue": ["overdue"], "Submission Double Default": ["default"]}
OF_A_COMPANY = {
    "AccountCategory": "accounts_category",
    "accounts made up to": "accounts_made_up_to",
    "accounts overdue": "id IN (SELECT org_id FROM body_warning WHERE detail LIKE '%the accounts due%')",
    "outstanding charges": "charges_outstanding",
    "previous names, with the day each ended": "[[name, previous_names_until[n]::TEXT] FOR name, n IN previous_names]",
}


def spelt(value):
    return json.dumps(value) if isinstance(value, list) else "" if value is None else str(value)


def labelled(pattern):
    rows = [row for row in expected("finances") if re.search(pattern, row["file"])]
    assert rows
    return rows


def check(ftc, rows, query_for):
    """Asks all the questions at once, as opening the store costs more than any of them."""
    (answers,) = ftc.sql("SELECT " + ", ".join(f"(SELECT {query_for(row)}) AS a{n}" for n, row in enumerate(rows)))
    found = zip(rows, map(spelt, answers.values()), strict=True)
    assert [(row["id"], row["field"], row["value"], value) for row, value in found if value != row["value"]] == []


def of_a_year(row):
    org_id, year_end = row["id"].split("@")
    column = OF_A_YEAR.get(row["field"], row["field"].replace(" ", "_"))
    return f"{column} FROM finance_year WHERE org_id = '{org_id}' AND year_end = '{year_end}'"


def of_the_commission(row):
    if "@" in row["id"]:
        return of_a_year(row)
    if row["id"] != "*":
        return f"{OF_A_CHARITY[row['field']]} org_id = '{row['id']}'"
    if row["field"].startswith("rows: "):
        return f"count(*) FROM {REPORTS} AND {REPORT} = '{row['field'][6:]}'"
    return COMMISSIONS[re.search("event_history|history|parta|partb|policy|report", row["file"])[0], row["field"]]


def test_the_commissions_files(ftc, publishers):
    for file in real_files("ccew/*.zip"):
        publishers.serve(f"{ccew_extracts.DATA}/txt/{file.name}", file)
    ftc.build("ccew", "ccew_finances", only=True)
    check(ftc, labelled(r"^\.\./ccew/publicextract\.charity_"), of_the_commission)
    for row in labelled(r"\.charity\.zip"):
        query = "SELECT kind FROM body_warning WHERE org_id = $id AND source = 'ccew'"
        assert ftc.column(query, id=row["id"]) == STATUS_WARNINGS.get(row["value"], [])
    assert not ftc.sql("FROM area_of_operation WHERE area_type != 'Country' AND area_codes IS NULL")

    reports = "publicextract.charity_published_report"
    publishers.serve(f"{ccew_extracts.DATA}/json/{reports}.zip", real_file(f"finances/{reports}-2024-09-10.zip"))
    ftc.build("ccew_finances", only=True, fresh=True)
    check(ftc, labelled("2024-09-10"), of_the_commission)
    assert not ftc.sql("FROM rejected_row")


def test_northern_irelands_file(ftc, publishers):
    def query_for(row):
        if row["field"] == "status":
            return f"'{row['value']}' FROM body_warning WHERE kind = 'overdue' AND org_id = '{row['id'][:13]}'"
        counts = {
            "overdue": "count(*) FROM body_warning",
            "rows with a breakdown": "count(net_assets) FROM finance_year",
        }
        return counts.get(row["field"]) or of_a_year(row)

    publishers.serve(URL, real_file("ccni/charitydetails_test.csv"))
    ftc.build("ccni", only=True)
    check(ftc, labelled("ccni"), query_for)


def test_companies_houses_files(ftc, tmp_path):
    def query_for(row):
        field = row["field"]
        if row["id"] != "*":
            return f"{OF_A_COMPANY[field]} FROM company WHERE id = '{row['id']}'"
        if "overdue" in field:
            words = field.replace("overdue on", "due then, as of")
            return f"count(*) FROM body_warning WHERE detail LIKE '%the {words}.'"
        category = f"coalesce(accounts_category, '(empty)') = '{field.partition(': ')[2]}'"
        return f"count(*) FROM company WHERE {'charges_outstanding > 0' if 'charges' in field else category}"

    for file in {row["file"] for row in labelled("BasicCompanyData")}:
        ftc.env["FTC_HOME"] = str(tmp_path / Path(file).stem)
        add(ftc, "companies", real_file(os.path.normpath(f"finances/{file}")), force=True)
        ftc.build(shared=True, only=True, offline=True)
        check(ftc, labelled(re.escape(file)), query_for)


def test_the_classification_projects_files(ftc, publishers):
    publishers.serve_sample("ukcat")
    for name in ("ukcat.csv", "icnptso.csv"):
        publishers.serve(f"{ukcat.DATA}/{name}", real_file(f"extras/{name}"))
    publishers.serve(
        f"{ukcat.DATA}/charities_active-icnptso.csv", real_file("extras/charities_active-icnptso-2021.csv")
    )
    publishers.serve(f"{ukcat.DATA}/charities_inactive-icnptso.csv", real_file("extras/cics-icnptso.csv"))
    ftc.build("ukcat", only=True)

    def query_for(row):
        if row["field"] == "icnptso_code":
            return f"code FROM classification WHERE org_id = '{row['org_id']}'"
        return f"label FROM classification_code WHERE code = '{row['org_id']}'"

    check(ftc, [{**row, "id": row["org_id"]} for row in expected("extras") if "gap" not in row["file"]], query_for)
    assert ftc.column("SELECT count(*) FROM classification_code GROUP BY scheme ORDER BY scheme") == [127, 254]
    assert ftc.value("SELECT count(*) FROM classification WHERE scheme = 'icnptso'") == 2471 + 621
    assert not ftc.sql("FROM classification_code WHERE parent_code NOT IN (SELECT code FROM classification_code)")
