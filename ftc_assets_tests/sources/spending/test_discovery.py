import json
import signal
import threading
from datetime import date

import pytest

from ftc_assets.ingestion.collection.publishers import PublisherNames
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.publishers import choose_publishers, known_publishers
from ftc_assets.sources.spending.titles import announces_return
from ftc_assets_tests.sources.spending.files import HEADER, as_csv, as_ods, payment
from ftc_assets_tests.support.govuk import ASSETS, GovUk
from ftc_assets_tests.support.publishers import Answer

TREASURY = {"only": True, "publishers": ("hm-treasury",)}


@pytest.fixture
def govuk(publishers):
    return GovUk(publishers)


def month(number, amount=100):
    return as_csv([HEADER, payment(15, "Acme", amount, month=number)])


def outcomes(ftc):
    return {row["file"]: row["outcome"] for row in ftc.sql("FROM spending_file")}


def total(ftc):
    return ftc.value("SELECT sum(amount) FROM payment")


@pytest.mark.slow
def test_every_listed_file_is_accounted_for(ftc, govuk):
    april = [HEADER, payment(15, "Acme", 100)]
    govuk.publish(
        "april", {"april-2024.csv": as_csv(april), "april-2024.ods": as_ods(april), "gpc-april.csv": month(4, 7)}
    )
    govuk.publish("gifts", {"gifts.csv": month(4, 7)}, title="Ministers' gifts and hospitality")
    govuk.publish("may", {"may-2024.csv": None, "cards.csv": None, "extra.csv": "Date,Merchant,Amount\n1/5/24,Shop,7"})
    govuk.publish("june", {"june-2024.csv": "<html>Sorry</html>", "july-2024.csv": "Nil return"})
    govuk.publish("august", {"august-2024.csv": month(8, 7)}, withdrawn_notice={"explanation": "Wrong"})
    moved = govuk.publish("moved", {"GPC_25k_september.csv": month(9, 20)}, organisation=None)
    govuk.content("/old", "redirect", redirects=[{"path": "/old", "destination": "/was/moved?from=old"}])
    govuk.content("/was/moved", "redirect", redirects=[{"path": "/was", "type": "prefix", "destination": moved[:-6]}])
    govuk.content("/loop", "redirect", redirects=[{"path": "/loop", "destination": "/loop"}])
    govuk.content("/gone", "gone", details={"explanation": "Published in error", "alternative_path": ""})
    documents = [{"base_path": path} for path in ("/old", "/loop", "/gone", "/unknown")]
    govuk.content("/government/collections/25000-spend", "document_collection", links={"documents": documents})

    ftc.build("spending", **TREASURY)

    assert outcomes(ftc) == {
        "april-2024.csv": "duplicate",
        "april-2024.ods": "payments",
        "gpc-april.csv": "not_spending",
        "may-2024.csv": "missing",
        "cards.csv": "not_spending",
        "extra.csv": "not_spending",
        "june-2024.csv": "not_spending",
        "july-2024.csv": "nil",
        "august-2024.csv": "missing",
        "GPC_25k_september.csv": "payments",
    }
    assert total(ftc) == 120
    assert ftc.column("SELECT file FROM superseded_payment") == ["april-2024.csv"]
    assert ftc.value("SELECT url FROM payment JOIN spending_file USING (file_id) WHERE amount = 100").startswith(ASSETS)
    statuses = ["payments", "missing", "unreadable", "nil", "missing", "payments"]
    assert ftc.sql("SELECT month, status FROM spending_coverage ORDER BY month") == [
        {"month": date(2024, number, 1), "status": status} for number, status in enumerate(statuses, 4)
    ]
    assert "6 publisher-months: 2 missing, 2 payments, 1 nil, 1 unreadable" in ftc("status").stdout


def test_a_later_run_fetches_only_what_is_new_or_changed(ftc, govuk, publishers, caplog):
    govuk.publish("2023", {"old.csv": month(3, 1)})
    govuk.publish("2024", {"april.csv": month(4, 20)})
    ftc.build("spending", **TREASURY)
    govuk.publish("2024", {"april.csv": month(4, 20), "may.csv": month(5, 300)}, day=2)
    publishers.requests.clear()

    with caplog.at_level("INFO", "ftc_assets"):
        ftc.build("spending", **TREASURY)

    assert [request.url for request in publishers.asked_for(ASSETS)] == [f"{ASSETS}/may.csv"]
    assert not publishers.asked_for("/publications/2023")
    assert "parsed 1;" in caplog.text
    assert total(ftc) == 321

    govuk.publish("2024", {"april.csv": month(4, 50), "may.csv": month(5, 300)}, day=3)
    ftc.build("spending", **TREASURY)
    assert total(ftc) == 351


@pytest.mark.slow
def test_a_file_that_takes_anothers_place_replaces_it_and_one_beside_it_adds(ftc, govuk):
    govuk.publish("2024", {"april.csv": month(4, 50), "may.csv": month(5, 301)}, day=9)
    ftc.build("spending", **TREASURY)
    unrecognisable = as_csv([HEADER, payment(2, "Brill", 4000)])
    govuk.publish("2024", {"spend.csv": unrecognisable, "may.csv": month(5, 301)}, day=10)
    ftc.build("spending", **TREASURY)
    assert total(ftc) == 4301

    govuk.publish("2024", {"spend.csv": unrecognisable, "b.csv": month(4, 50_000)}, day=11)
    ftc.build("spending", **TREASURY)
    govuk.publish("2024", {"b.csv": month(4, 50_000)}, day=12)
    ftc.build("spending", **TREASURY)
    assert total(ftc) == 54_301


def test_a_full_recheck_finds_silent_changes_and_keeps_files_that_have_gone(ftc, govuk, publishers):
    path = govuk.publish("2024", {"april.csv": month(4, 20), "may.csv": month(5, 300)})
    ftc.build("spending", **TREASURY)
    publishers.serve(f"https://www.gov.uk/api/content{path}", status=410)
    publishers.serve(f"{ASSETS}/april.csv", status=404)
    publishers.serve(f"{ASSETS}/may.csv", month(5, 400))

    ftc.build("spending", fresh=True, **TREASURY)

    assert total(ftc) == 420
    assert "404" in ftc.value("SELECT notes[1] FROM spending_file WHERE file = 'april.csv' AND outcome = 'payments'")


def test_one_publishers_failure_leaves_the_others_and_its_own_payments_alone(ftc, govuk, publishers):
    both = {"only": True, "publishers": ("HM Treasury", "ofsted")}
    govuk.publish("hmt", {"hmt.csv": month(4, 1)})
    ftc.build("spending", **both)
    govuk.publish("ofsted", {"ofsted.csv": month(4, 20)}, organisation="ofsted")
    publishers.serve("https://www.gov.uk/api/search.json?filter_organisations=hm-treasury&*", status=500)

    (error,) = ftc.attempt("spending", **both)

    assert "hm-treasury" in error
    assert "500" in error
    assert total(ftc) == 21


def test_a_page_that_two_departments_share_counts_once(ftc, govuk):
    for organisation in ("attorney-generals-office", "government-legal-department"):
        govuk.publish("shared", {"april.csv": month(4)}, organisation=organisation)
    ftc.build("spending", only=True, publishers=("ago", "gld"))
    assert total(ftc) == 100


@pytest.mark.slow
def test_a_killed_run_resumes(ftc, govuk, publishers):
    govuk.publish("2024", {"april.csv": month(4, 1), "may.csv": month(5, 20)})
    saved, killed = threading.Event(), threading.Event()
    publishers.serve(f"{ASSETS}/may.csv", lambda _: killed.wait(60) and Answer(month(5, 20)))
    run = ftc.spawn("run", "spending", "--only", "--publisher", "hmt")
    while run.poll() is None and not ftc.store.manifest().dataset("spending/files").files:
        saved.wait(0.1)
    run.send_signal(signal.SIGKILL)
    run.communicate()
    killed.set()

    ftc.build("spending", **TREASURY)

    assert total(ftc) == 21
    assert len(publishers.asked_for("april.csv")) == 1


def test_files_are_fetched_while_the_listing_goes_on(ftc, govuk, publishers):
    govuk.publish("2024", {"april.csv": month(4)})
    fetched, waited = threading.Event(), []
    publishers.serve(f"{ASSETS}/april.csv", lambda _: fetched.set() or Answer(month(4)))
    slow_search = "https://www.gov.uk/api/search.json?filter_organisations=ofsted&*"
    publishers.serve(slow_search, lambda _: waited.append(fetched.wait(60)) or Answer(b'{"results": [], "total": 0}'))
    ftc.build("spending", only=True, publishers=("ofsted", "hmt"))
    assert (set(waited), total(ftc)) == ({True}, 100)


def test_a_full_recheck_brings_back_a_kept_file_that_was_lost(ftc, govuk):
    govuk.publish("2024", {"april.csv": month(4)})
    ftc.build("spending", **TREASURY)
    ftc.store.folder.delete(ftc.store.folder.keys("kept"))
    ftc.build("spending", fresh=True, **TREASURY)
    assert total(ftc) == 100


def test_since_fetches_no_older_return(ftc, govuk, publishers):
    govuk.publish("2024", {"april-2024.csv": month(4, 1), "may-2024.csv": month(5, 20)})
    ftc.build("spending", since=date(2024, 5, 10), **TREASURY)
    assert (total(ftc), publishers.asked_for("april-2024.csv")) == (20, [])
    ftc.build("spending", **TREASURY)
    assert total(ftc) == 21


@pytest.mark.parametrize(
    ("status", "body"), [(202, ""), (200, ""), (403, "No"), (200, "<html><title>Just a moment...</title></html>")]
)
def test_a_wall_is_never_stored_as_a_file_and_is_asked_again(ftc, govuk, publishers, status, body):
    govuk.publish("2024", {"april.csv": month(4)})
    publishers.serve(f"{ASSETS}/april.csv", body, status=status)
    ftc.build("spending", **TREASURY)
    assert (outcomes(ftc), ftc.store.folder.keys("kept")) == ({"april.csv": "missing"}, [])
    assert len(publishers.asked_for("april.csv")) == 1
    publishers.serve(f"{ASSETS}/april.csv", month(4))
    ftc.build("spending", **TREASURY)
    assert total(ftc) == 100


def test_a_user_adds_a_publisher_without_programming(ftc, govuk, publishers, tmp_path):
    own = tmp_path / "publishers.toml"
    pages = ["https://fenshire.example/spend", "https://data.gov.uk/dataset/fen/spend", "https://data.gov.uk/dataset/x"]
    own.write_text(f"[fenshire]\npages = {json.dumps(pages)}")
    publishers.serve("https://data.gov.uk/api/action/package_show?id=x", '{"success": false}', status=403)
    ftc.env["FTC_SPENDING_PUBLISHERS"] = str(own)
    links = '<a href="docs/1.csv">April 2024</a> <a href="bins.csv">Bin days</a> <a href="mailto:a@b">Spend CSV</a>'
    publishers.serve("https://fenshire.example/spend", status=301, headers={"Location": "spend/"})
    publishers.serve("https://fenshire.example/spend/", f'{links} <a href="http://[broken">Old</a>')
    publishers.serve("https://fenshire.example/spend/docs/1.csv", month(4, 1))
    page = govuk.publish("may", {"may.csv": month(5, 20)}, organisation=None)
    elsewhere = [
        {"attachment_type": "external", "url": f"https://fenshire.example/{name}"} for name in ("6.csv", "faq")
    ]
    govuk.content("/june", "publication", details={"attachments": elsewhere})
    publishers.serve("https://fenshire.example/6.csv", month(6, 300))
    resources = [{"url": f"https://www.gov.uk{page}", "name": "May 2024"}, {"url": "https://gov.uk/june"}, {"url": ""}]
    dataset = json.dumps({"success": True, "result": {"resources": resources}})
    publishers.serve("https://data.gov.uk/api/action/package_show?id=fen", dataset)

    ftc.build("spending", only=True, publishers=("Fenshire",))

    assert outcomes(ftc) == {"1.csv": "payments", "may.csv": "payments", "6.csv": "payments"}
    assert "not a public dataset" in ftc.value("SELECT problems[1] FROM spending_publisher")
    own.write_text('[fenshire]\npage = "https://fenshire.example/spend"')
    assert "page: Extra inputs" in ftc.attempt("spending", only=True)[0]


def test_publishers_are_chosen_by_kind_or_by_any_of_their_names(ftc):
    departments = PublisherNames(one for one in known_publishers(Settings()) if one.is_department)
    kinds = [choose_publishers(departments, [kind]) for kind in ("ministerial", "nonministerial")]
    org_ids = {one.org_id for one in departments.publishers} - {None}
    assert len(departments.publishers) == len(kinds[0]) + len(kinds[1]) == len(org_ids)
    assert [one.org_id for one in choose_publishers(departments, ["HM Revenue and Customs", "HMRC"])] == ["GB-GOR-D25"]
    assert "There is no publisher 'tresury'" in ftc.attempt("spending", only=True, publishers=("tresury",))[0]


@pytest.mark.parametrize(
    ("title", "is_return"),
    [
        ("HMT: spending over £25,000, May 2024", True),
        ("DCMS transactions over £25K", True),
        ("MOD: spending over £25,000 and over £500 on a GPC", True),
        ("HMT: spending over £500 on an ePCS card", False),
        ("Prompt payment data", False),
        ("Staff earning over £25,000", False),
    ],
)
def test_a_search_result_is_judged_by_its_title(title, is_return):
    assert announces_return(title) == is_return


def test_a_run_in_which_every_page_is_gone_fails_rather_than_passing_for_a_quiet_day(ftc, publishers):
    (error,) = ftc.attempt("spending", only=True)
    assert "no file was found for any publisher" in error
    assert "404" in error
    assert ftc.store.manifest().dataset("spending/payments").load is None
