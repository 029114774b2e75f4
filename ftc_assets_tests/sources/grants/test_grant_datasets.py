"""The registry's datasets over time, and counting each grant once."""

import pyarrow.parquet as pq
import pytest

from ftc_assets.sources.grants.registry import REGISTRY_URL
from ftc_assets.sources.grants.tables import GRANT_LINE
from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.grants import address_of, as_csv, entry, grant, list_datasets, publish


@pytest.fixture
def amounts(ftc):
    def after_a_run(**options):
        ftc.build("grants", only=True, **options)
        return ftc.column("SELECT amount FROM grant_award ORDER BY 1")

    return after_a_run


def test_a_dataset_keeps_its_licence_and_goes_when_it_is_withdrawn(ftc, publishers, amounts):
    publish(publishers, Ant=[grant(1, 10)], Bee=[grant(2, 20)])
    assert amounts() == [10, 20]
    list_datasets(publishers, entry("Bee", "Bee", license_name="CC BY-SA 4.0"))
    assert amounts() == [20]
    terms = ftc.sql("SELECT publisher, licence, source_url FROM grant_award")
    assert terms == [{"publisher": "Bee", "licence": "CC BY-SA 4.0", "source_url": address_of("Bee")}]


@pytest.mark.slow
def test_a_bad_download_leaves_the_last_good_copy_and_holds_no_other_back(ftc, publishers, amounts, caplog):
    publish(publishers, Ant=[grant(1, 10)], Bee=[grant(2, 20)])
    amounts()
    publishers.serve(address_of("Bee"), as_csv(grant(3, 30)))
    for answer in ({"content": "<html>Oops</html>"}, {"content": "data_redirect_url\nhttp://a\n"}, {"status": 404}):
        publishers.serve(address_of("Ant"), **answer)
        assert amounts() == [10, 30]
    assert "Ant, from Ant, is an HTML page" in caplog.text
    list_datasets(publishers, entry("Ant", "Ant", url=address_of("moved")), entry("Bee", "Bee"))
    assert amounts() == amounts(fresh=True) == [10, 30]
    assert ftc.column("SELECT file FROM grant_file WHERE outcome = 'not_fetched'") == ["moved"]
    publishers.serve(address_of("moved"), as_csv(grant(4, 40)))
    assert amounts() == [30, 40]
    assert ftc.column("SELECT outcome FROM grant_file") == ["read", "read"]


@pytest.mark.slow
def test_a_broken_registry_withdraws_nothing(ftc, publishers, amounts):
    publish(publishers, Ant=[grant(1, 10)], **{f"P{number}": [] for number in range(22)})
    amounts()
    for content in ("[]", "<html>Down</html>", '{"error": 1}'):
        publishers.serve(REGISTRY_URL, content)
        assert REGISTRY_URL in ftc.attempt("grants", only=True)[0]
    list_datasets(publishers, entry("P1", "P1"), entry("Ant", distribution=[]))
    assert "--force" in ftc.attempt("grants", only=True)[0]
    assert amounts(force=True) == [10]


@pytest.mark.slow
def test_a_changed_dataset_rewrites_no_other_and_can_be_rolled_back(ftc, publishers, amounts):
    def pieces():
        return {file.key for file in ftc.store.manifest().files_of(GRANT_LINE)}

    publish(publishers, Ant=[grant(1, 10), grant(3, 5)], Bee=[grant(2, 20)])
    amounts()
    before = pieces()
    publishers.serve(address_of("Ant"), as_csv(grant(1, 11)))
    assert amounts() == [11, 20]
    assert len(before & pieces()) == 1
    assert ftc("rollback", "grants").exit_code == 0
    assert amounts() == [5, 10, 20]


def test_a_grant_in_two_files_counts_once_from_the_one_with_later_dates(ftc, publishers, amounts):
    later = grant(2, 20, more={"Award Date": "2024-09-01"})
    publish(publishers, Ant=[grant(1, 10), grant(1, 12), grant(3, 30)], Gatherer=[grant(1, 11), later, later])
    assert amounts() == [11, 20, 30]
    assert ftc.store.manifest().dataset("grants/parsed").load.records == 3


@pytest.mark.parametrize(
    ("older", "newer", "title", "count"),
    [("A", "B", "Roof", 1), ("AB", "C", "Roof", 2), ("AB", "B", "Roof", 2), ("A", "B", "Drains", 2)],
)
def test_a_grant_that_was_given_another_id_counts_once(publishers, amounts, older, newer, title, count):
    def grants(ids, title):
        return [grant(1, 10, more={"Identifier": f"360G-ant-{one}", "Title": title}) for one in ids]

    later = grant(2, 20, more={"Award Date": "2024-09-01"})
    publish(publishers, Ant=grants(older, "Roof"), Gatherer=[*grants(newer, title), later])
    assert amounts() == [*[10] * count, 20]


def test_two_funders_grants_with_one_id_both_count(publishers, amounts):
    first = {"Identifier": "1"}
    publish(publishers, Ant=[grant(amount=10, more=first)], Bee=[grant(amount=10, funder="Bee Fund", more=first)])
    assert amounts() == [10, 10]


def test_further_payments_count_but_a_row_repeated_for_another_place_does_not(publishers, amounts):
    places = [grant(1, 10, more={"Beneficiary Location:Name": place}) for place in ("Ely", "March")]
    publish(publishers, Ant=[*places, *(grant(2, 20, more={"Year": year}) for year in (2023, 2024))])
    assert amounts() == [10, 20, 20]


def test_the_governments_instalments_are_not_merged_across_years(ftc, publishers, amounts):
    titles = ["Register 2022 to 2023", "Register 2023 to 2024", "Corrected register 2023-24"]
    list_datasets(publishers, *map(entry, titles))
    for title in titles:
        publishers.serve(address_of(title), as_csv(grant(more={"Identifier": "360G-cabinetoffice-1", title: ""})))
    assert amounts() == [100, 100]
    assert ftc.column("SELECT register_year FROM grant_award ORDER BY 1") == ["2022-23", "2023-24"]


@pytest.mark.slow
def test_an_added_file_is_credited_to_its_funders_and_can_be_removed(ftc, amounts):
    assert ftc("add", "grants", saved("mine.csv", as_csv(grant(1, 10)))).exit_code == 0
    assert amounts(offline=True) == [10]
    assert ftc.sql("SELECT publisher, licence FROM grant_award") == [{"publisher": "Ant Fund", "licence": None}]
    assert ftc("remove", "grants", "mine.csv").exit_code == 0
    assert amounts(offline=True) == []


def test_no_stored_file_has_an_individuals_details(ftc, publishers, amounts):
    person = {"Recipient Ind:Name": "Jo Bloggs", "Description": "Jo Bloggs is ill"}
    publish(publishers, Ant=[grant(1, 10, name="", more=person)], Bee=[])
    publishers.serve(address_of("Bee"), "Name,Address\nJo Bloggs,1 Bloggs Row\n")
    added = as_csv(
        grant(2, 20, name="Mrs Jo Bloggs"), grant(3, 30, more={"Recipient Org:Street Address": "Bloggs Row"})
    )
    assert ftc("add", "grants", saved("mine.csv", added)).exit_code == 0
    assert amounts() == [10, 20, 30]
    kept = [pq.ParquetFile(ftc.store.local(key)) for key in ftc.store.folder.keys("kept")]
    assert len(kept) == 3
    assert "Bloggs" not in str([(file.read().to_pylist(), file.metadata.metadata) for file in kept])


def test_a_file_that_changes_only_in_what_is_not_read_is_stored_once(ftc, publishers, amounts):
    for made in ("09:00", "09:01"):
        publish(publishers, Ant=[grant(1, 10, more={"Exported at": made})])
        assert amounts() == [10]
    assert len(list(ftc.store.folder.keys("kept"))) == 1
