"""Every slip with a spend file or a publisher's name is caught, or can be undone."""

import json

import pytest

from ftc_assets.ingestion.collection.publishers import PublisherNames
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.publishers import known_publishers
from ftc_assets_tests.sources.spending.files import HEADER, as_csv, payment
from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.govuk import GovUk

pytestmark = pytest.mark.slow
TREASURY = {"only": True, "publishers": ("hm-treasury",)}


def spend(amount, month=4, supplier="Acme"):
    return as_csv([HEADER, payment(15, supplier, amount, month=month)])


def add(ftc, name, content, publisher="Fenshire Council", *options):
    result = ftc("add", "spending", saved(name, content), "--publisher", publisher, *options)
    assert result.exit_code == 0, result.output
    ftc.build("spending", offline=True, only=True)
    return result.stderr


def totals(ftc):
    return {
        row["publisher"]: row["total"] for row in ftc.sql("SELECT publisher, sum(amount) total FROM payment GROUP BY 1")
    }


def test_a_removed_file_stays_out_until_it_is_brought_back(ftc):
    add(ftc, "april.csv", spend(1))
    add(ftc, "april-revised.csv", spend(20))
    assert ftc("remove", "spending", "April-Revised.csv").exit_code == 0
    assert totals(ftc) == {"Fenshire Council": 1}
    assert ftc.column("SELECT supplier FROM supplier_match") == ["Acme"]
    ftc.build("spending", offline=True, only=True, fresh=True)
    removed = ftc.value("SELECT file_id FROM spending_file WHERE outcome = 'removed'")
    assert totals(ftc) == {"Fenshire Council": 1}
    assert "removed already" in ftc("remove", "spending", removed).stderr

    assert "is now back" in add(ftc, "april-revised.csv", spend(20))
    assert totals(ftc) == {"Fenshire Council": 20}
    assert ftc("remove", "spending", removed, "april.csv").exit_code == 0
    assert totals(ftc) == {}
    assert ftc.column("SELECT supplier FROM supplier_match") == []
    assert ftc("remove", "spending", "april.csv", "--undo").exit_code == 0
    assert totals(ftc) == {"Fenshire Council": 1}


def test_a_removed_download_is_not_loaded_again_even_from_a_new_address(ftc, publishers):
    govuk = GovUk(publishers)
    govuk.publish("2024", {"april.csv": spend(1), "may.csv": spend(20, 5)})
    ftc.build("spending", **TREASURY)
    assert ftc("remove", "spending", "may.csv").exit_code == 0
    govuk.publish("2024", {"april.csv": spend(1), "moved.csv": spend(20, 5)}, day=2)
    ftc.build("spending", fresh=True, **TREASURY)
    assert totals(ftc) == {"hm-treasury": 1}
    assert ftc("remove", "spending", "moved.csv", "--undo").exit_code == 0
    assert totals(ftc) == {"hm-treasury": 21}


def test_removing_says_what_it_cannot_find_or_tell_apart(ftc):
    add(ftc, "april.csv", spend(1))
    add(ftc, "april.csv", spend(20), "HMRC")
    assert "No stored spending file has" in ftc("remove", "spending", "may.csv").stderr
    assert "Give its id, or --publisher" in ftc("remove", "spending", "april.csv").stderr
    assert "ftc rollback ccni" in ftc("remove", "ccni", "april.csv").stderr
    assert ftc("remove", "spending", "april.csv", "--publisher", "hmrc").exit_code == 0
    assert totals(ftc) == {"Fenshire Council": 1}


def test_a_rollback_withdraws_what_the_last_load_brought(ftc):
    assert "no load to undo" in ftc("rollback", "spending").stderr
    add(ftc, "april.csv", spend(1))
    add(ftc, "may.csv", spend(20, 5))
    ftc("add", "spending", saved("june.csv", spend(300, 6)), "--publisher", "HMRC")
    add(ftc, "july.csv", spend(4000, 7))
    for options, expected in (((), 21), ((), 1), (("--undo",), 21), (("--undo",), 4321)):
        assert ftc("rollback", "spending", *options).exit_code == 0
        assert sum(totals(ftc).values()) == expected
    assert "no rollback to undo" in ftc("rollback", "spending", "--undo").stderr


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("HM Revenue & Custom", "HM Revenue & Customs"),
        ("Treasury", "HM Treasury"),
        ("Home Ofice", "Home Office"),
        ("Dept of Transport", "Department for Transport"),
        ("Fenshire", "Fenshire Borough Council"),
        ("Fenshrie Council", "Fenshire Borough Council"),
        ("Fenshire County Council", None),
        ("South Fen Council", None),
        ("Publisher 2", None),
        ("Council", None),
        ("Transport for the North", None),
    ],
)
def test_only_a_slip_is_taken_for_a_known_publisher(ftc, typed, meant):
    names = PublisherNames(
        known_publishers(Settings()), ["Fenshire Borough Council", "North Fen Council", "Publisher 1"]
    )
    assert names.find(typed) is None
    assert names.did_you_mean(typed) == (f"Did you mean {meant!r}?" if meant else "")


def test_a_close_name_stores_nothing_and_a_new_one_is_announced(ftc):
    refused = ftc("add", "spending", saved("april.csv", spend(1)), "--publisher", "HM Revenue & Custom")
    assert (refused.exit_code, "Did you mean" in refused.stderr) == (1, True)
    assert "is hm-revenue-customs" in add(ftc, "april.csv", spend(1), "HM Revenue and Customs")
    assert "is home-office" in add(ftc, "a.csv", spend(20), "The Home Office")
    assert "is a new publisher" in add(ftc, "b.csv", spend(300), "Treasury", "--new-publisher")
    assert totals(ftc) == {"hm-revenue-customs": 1, "home-office": 20, "Treasury": 300}


def test_a_publisher_that_is_configured_later_is_the_same_one(ftc, publishers):
    add(ftc, "april.csv", spend(1))
    file_id = ftc.value("SELECT file_id FROM payment")
    pages = json.dumps(["https://fenshire.example/april.csv", "https://fenshire.example/may.csv"])
    ftc.env["FTC_SPENDING_PUBLISHERS"] = str(saved("own.toml", f"[fenshire-council]\npages = {pages}").absolute())
    publishers.serve("https://fenshire.example/april.csv", spend(1))
    publishers.serve("https://fenshire.example/may.csv", spend(20, 5))
    ftc.build("spending", only=True, publishers=("Fenshire Council",))
    assert totals(ftc) == {"fenshire-council": 21}
    assert ftc.column("SELECT publisher FROM spending_publisher") == ["fenshire-council"]
    assert file_id in ftc.column("SELECT file_id FROM spending_file")


def test_an_entry_under_a_departments_other_name_adds_to_that_department():
    own = saved("own.toml", '[hmrc]\npages = ["https://example.org/"]\n[dfe]\nname = "Department for the Economy"')
    names = PublisherNames(known_publishers(Settings(FTC_SPENDING_PUBLISHERS=str(own))))
    revenue = names.find("HMRC")
    assert (revenue.id, revenue.org_id, revenue.pages[-1]) == (
        "hm-revenue-customs",
        "GB-GOR-D25",
        "https://example.org/",
    )
    assert names.id_of("Department for the Economy") != names.id_of("Department for Education")


def test_the_same_bytes_under_two_publishers_count_once_but_each_has_its_nil_return(ftc):
    add(ftc, "april.csv", spend(1))
    assert "same bytes as april.csv" in add(ftc, "copy.csv", spend(1), "Marsh Agency")
    for publisher in ("Fenshire Council", "Marsh Agency"):
        add(ftc, "may-2024.csv", "Nil return", publisher)
    assert totals(ftc) == {"Fenshire Council": 1}
    assert "counts for Fenshire Council" in ftc.value("SELECT reason FROM spending_file WHERE outcome = 'duplicate'")
    assert ftc.value("SELECT count(*) FROM spending_coverage WHERE status = 'nil'") == 2
    ftc("remove", "spending", "april.csv")
    assert totals(ftc) == {"Marsh Agency": 1}


def test_twin_publishers_can_be_merged_and_parted(ftc):
    add(ftc, "april.csv", spend(1), "HM Revenue & Custom", "--new-publisher")
    add(ftc, "april-revised.csv", spend(20), "HMRC")
    assert "Did you mean" in ftc("merge", "spending", "HM Revenue & Custom", "Treasury").stderr
    assert ftc("merge", "spending", "hm revenue and custom", "HMRC").exit_code == 0
    assert "is hm-revenue-customs" in add(ftc, "may.csv", spend(300, 5), "HM Revenue & Custom")
    assert totals(ftc) == {"hm-revenue-customs": 320}
    assert ftc.column("SELECT publisher FROM spending_publisher") == ["hm-revenue-customs"]
    assert "one publisher already" in ftc("merge", "spending", "HMRC", "HM Revenue & Custom").stderr
    assert ftc("merge", "spending", "HM Revenue & Custom", "--undo").exit_code == 0
    assert totals(ftc) == {"HM Revenue & Custom": 1, "hm-revenue-customs": 320}


def test_unrelated_files_of_one_name_both_count_and_an_edited_one_replaces_its_original(ftc):
    lines = [payment(day, f"Firm {day}", day) for day in (1, 2, 3, 4)]
    add(ftc, "download.csv", as_csv([HEADER, *lines]))
    add(ftc, "download.csv", as_csv([HEADER, *(payment(day, f"Other {day}", 100) for day in (5, 6, 7, 8))]))
    assert totals(ftc) == {"Fenshire Council": 410}
    add(ftc, "download.csv", as_csv([HEADER, *lines[:2]]))
    assert totals(ftc) == {"Fenshire Council": 403}
