from datetime import datetime

import pytest

from ftc_assets import clock
from ftc_assets.fetching.sample import SAMPLE_FOLDER
from ftc_assets.sources.registers import nhsods
from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.publishers import main_reply
from ftc_assets_tests.support.registers import edited, links, records


def test_the_first_row_is_an_organisation_and_codes_keep_their_zeros(ftc):
    bodies = records(ftc, "nhsods", "etr.csv", "eccg.csv")
    trust = bodies["GB-NHS-RZ1"]
    assert (trust["streetAddress"], trust["addressLocality"], trust["addressCountry"]) == ("MOOR ROAD", "ILKLEY", None)
    assert bodies["GB-NHS-00Z"]["organisationType"] == ["Health", "Clinical Commissioning Group"]
    assert bodies["GB-NHS-09Z"]["organisationType"] == ["Health", "Sub-ICB Location"]


@pytest.mark.parametrize(
    ("roles", "kind"),
    [("RO80|RO76", "GP Practice"), ("4", "GP Practice"), ("RO760", "Prescribing Setting"), ("", "Prescribing Setting")],
)
def test_only_rows_with_the_role_are_gp_practices(ftc, roles, kind):
    body = records(ftc, "nhsods", edited("nhsods/epraccur.csv", ("RO80|RO87", roles)))["GB-NHS-Z99003"]
    assert body["organisationType"] == ["Health", kind]


def test_the_close_date_outranks_the_status(ftc):
    bodies = records(ftc, "nhsods", "epraccur.csv").values()
    assert [(body["active"], body["status"], body["parent"]) for body in bodies] == [
        (True, "Active", "GB-NHS-09Z"),
        (False, "Closed", "GB-NHS-09Z"),
        (True, "Dormant", "GB-NHS-RZ1"),
    ]


@pytest.mark.slow
def test_a_close_date_is_judged_by_the_day_of_the_files_and_not_of_the_run(ftc, publishers, monkeypatch):
    publishers.serve_sample("nhsods")
    ftc.build("nhsods", only=True)
    monkeypatch.setattr(clock, "now", lambda: datetime(2100, 1, 1))
    ftc.build("nhsods", only=True, fresh=True)
    assert ftc.organisation("GB-NHS-RZ5")["active"]
    publishers.serve(main_reply("nhsods").url, edited("nhsods/etr.csv", ("MOOR ROAD", "MOOR LANE")))
    ftc.build("nhsods", only=True, fresh=True, force=True)
    assert not ftc.organisation("GB-NHS-RZ5")["active"]


@pytest.mark.slow
def test_all_reports_are_read_and_one_that_is_withdrawn_keeps_its_records(ftc, publishers):
    publishers.serve_sample("nhsods")
    ftc.build("nhsods", only=True)
    assert links(ftc) == {"GB-NHS-RZ2 successor GB-NHS-RZ1", "GB-NHS-00Z successor GB-NHS-09Z"}
    publishers.serve(nhsods.REPORT_URL.format("wlhb"), '{"error": "no such report"}', status=400)
    ftc.build("nhsods", only=True, fresh=True)
    assert ftc.value("SELECT count(DISTINCT organisationType) FROM register_record WHERE active") == 9


@pytest.mark.parametrize(("report", "kind"), [("epraccur", "GP Practice"), ("eccg", "Sub-ICB Location")])
def test_a_renamed_report_is_known_by_its_content(ftc, report, kind):
    file = edited(f"nhsods/{report}.csv").rename("download.csv")
    assert ftc.parse("nhsods", file)[0]["organisationType"] == ["Health", kind]


def test_a_mixed_report_in_another_layout_holds_nothing_back(ftc):
    odd = saved("niorg.csv", "ZT001,BELFAST HEALTH AND SOCIAL CARE TRUST,BT9 9ZZ\n")
    result = ftc("parse", "nhsods", SAMPLE_FOLDER / "nhsods/etr.csv", odd)
    assert (result.exit_code, "GB-NHS-RZ1" in result.stdout) == (0, True)
    assert "niorg is not laid out like the other reports" in result.stderr
