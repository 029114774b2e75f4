"""Publishers beyond the departments: naming them, following them, and what is said when they cannot be read."""

import json
from collections import Counter

from ftc_assets import clock
from ftc_assets.ingestion.collection.publishers import PublisherNames, plain
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.publishers import choose_publishers, known_publishers
from ftc_assets_tests.support.govuk import GovUk

CHALLENGE = "<html><title>Just a moment...</title></html>"


def shipped(name, **settings):
    return PublisherNames(known_publishers(Settings(**settings))).find(name)


def offer(publishers, url, month):
    file = f"{url.split('/')[0]}//{url.split('/')[2]}/{month:%Y%m}.csv"
    publishers.serve(url, f'<a href="{file}">{month:%B %Y}</a>')
    publishers.serve(file, f"Date,Supplier,Amount\n{month:%F},{url},700\n")


def states(ftc):
    return {row["publisher"]: row["state"] for row in ftc.sql("FROM spending_publisher")}


def test_each_group_has_members_and_no_name_or_org_id_means_two_publishers():
    everyone = known_publishers(Settings())
    names = PublisherNames(everyone)
    groups = ["departments", "councils", "NHS", "police", "agencies", "devolved"]
    assert sum(len(choose_publishers(names, [group])) for group in groups) == len(everyone)
    assert choose_publishers(names, []) == choose_publishers(names, ["departments"])
    assert max(Counter(name for one in everyone for name in set(map(plain, one.names))).values()) == 1
    assert all(one.pages or one.organisations for one in everyone)


def test_a_body_under_its_everyday_name_is_taken_to_be_close_to_its_listed_one():
    names = PublisherNames(known_publishers(Settings()))
    assert "Bromley" in names.did_you_mean("Bromley Council")
    assert names.id_of("Durham PCC") == "durham-police-and-crime-commissioner"


def test_a_body_is_fetched_only_once_named_and_from_then_on_until_it_is_dropped(ftc, publishers):
    govuk, council = GovUk(publishers), shipped("Chelmsford City Council")
    govuk.publish("hmt", {"april.csv": "Date,Supplier,Amount\n3/4/2024,Acme,1\n"})
    govuk.publish("dvla", {"may.csv": "Date,Supplier,Amount\n3/5/2024,Acme,20\n"}, organisation=shipped("DVLA").id)
    offer(publishers, council.pages[0], clock.now())
    ftc.build("spending", only=True, publishers=(council.org_id, "dvla"))
    publishers.requests.clear()
    ftc.build("spending", only=True)
    assert publishers.asked_for(council.pages[0])
    assert not publishers.asked_for("leeds")
    paid = ftc.sql("SELECT org_id, amount FROM payment JOIN spending_publisher USING (publisher) ORDER BY amount")
    assert [row["org_id"] for row in paid] == ["GB-GOR-D15", shipped("DVLA").org_id, council.org_id]

    ftc("follow", council.name, "--undo")
    followed = {row["publisher"] for row in json.loads(ftc("publishers", "--format", "json").stdout) if row["followed"]}
    assert (council.id in followed, shipped("DVLA").id in followed) == (False, True)


def test_a_publisher_in_trouble_is_shown_as_such_and_fails_nothing(ftc, publishers):
    on_own_sites = [one for one in known_publishers(Settings()) if one.kind == "police" and len(one.pages) == 1]
    ok, quiet, blocked, walled_files, moved, failing = on_own_sites[:6]
    offer(publishers, ok.pages[0], clock.now())
    offer(publishers, quiet.pages[0], clock.now().replace(2020, 1, 1))
    publishers.serve(blocked.pages[0], CHALLENGE)
    publishers.serve(walled_files.pages[0], '<a href="https://files.example/a.csv">May 2024</a>')
    publishers.serve("https://files.example/a.csv", status=403)
    publishers.serve(failing.pages[0], status=500)

    ftc.build("spending", only=True, publishers=tuple(one.id for one in on_own_sites[:6]))

    assert states(ftc) == {
        ok.id: "ok",
        quiet.id: "quiet",
        blocked.id: "blocked",
        walled_files.id: "blocked",
        moved.id: "moved",
        failing.id: "failing",
    }
    status = ftc("status").stdout
    assert f"1 publisher quiet: {quiet.name}" in status
    assert "2 publishers blocked" in status


def test_when_nobody_answers_the_publishers_are_shown_and_no_load_is(ftc, publishers):
    council = shipped("Chelmsford City Council")
    publishers.serve(council.pages[0], CHALLENGE, status=403)
    assert "is blocked" in ftc.attempt("spending", only=True, publishers=(council.id,))[0]
    assert states(ftc) == {council.id: "blocked"}
    assert ftc.store.manifest().dataset("spending/payments").load is None
    assert f"1 publisher blocked: {council.name}" in ftc("status").stdout


def test_any_registered_body_can_be_given_a_page(ftc, publishers):
    publishers.serve_sample("ccew")
    ftc.build("ccew", only=True)
    offer(publishers, "https://trust.example/spend", clock.now())
    ftc("follow", "9000001", "https://trust.example/spend")
    ftc.build("spending", only=True, publishers=("GB-CHC-9000001",))
    name = ftc.value("SELECT name FROM organisation WHERE id = 'GB-CHC-9000001'")
    assert ftc.sql("SELECT org_id, name FROM payment JOIN spending_publisher USING (publisher)") == [
        {"org_id": "GB-CHC-9000001", "name": name}
    ]


def test_a_users_entry_for_a_listed_body_keeps_its_id_and_gains_the_org_id(tmp_path):
    own = tmp_path / "own.toml"
    own.write_text('[leeds]\nname = "Leeds City Council"\npages = ["https://leeds.example/"]')
    leeds = shipped("leeds-city-council", FTC_SPENDING_PUBLISHERS=str(own))
    assert (leeds.id, leeds.pages, leeds.is_on_request) == ("leeds", ("https://leeds.example/",), False)
    assert leeds.org_id == shipped("leeds-city-council").org_id


def test_a_name_near_a_listed_body_that_is_not_in_use_is_stored_with_a_hint(ftc, tmp_path):
    (file := tmp_path / "may.csv").write_text("Date,Supplier,Amount\n3/5/2024,Acme,20\n")
    answer = ftc("add", "spending", str(file), "--publisher", "Bexley")
    assert 'ftc merge spending "Bexley" london-borough-of-bexley' in answer.stdout + answer.stderr


def test_the_plan_for_all_councils_is_in_gigabytes(ftc):
    assert " GB, and" in ftc("run", "spending", "--publisher", "councils", "--dry-run").stdout
