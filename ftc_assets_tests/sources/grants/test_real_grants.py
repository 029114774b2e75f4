"""Funders' real files."""

from collections import Counter
from decimal import Decimal

import pytest

from ftc_assets_tests.support.corpus import expected, labels_of, names_in, real_file
from ftc_assets_tests.support.grants import entry, list_datasets

pytestmark = pytest.mark.slow
NOT_GRANTS = ("trafford-council-moved.csv", "registry-data-2021-04.json")


@pytest.mark.parametrize("file", names_in("grants"))
def test_a_real_file_gives_its_grants_totals_and_dates(ftc, file):
    path = real_file(f"grants/{file}")
    if file in NOT_GRANTS:
        result = ftc("parse", "grants", path)
        assert (result.exit_code, result.stdout) == (1, "")
        assert "is not a file of grants" in " ".join(result.stderr.split())
        return
    facts, grants, totals = labels_of("grants", file), ftc.parse("grants", path), Counter()
    for grant in grants:
        totals[grant["currency"]] += Decimal(str(grant["amount"]))
    days = sorted(grant["awarded"] for grant in grants) or [""]
    assert len(grants) == int(facts["grants"])
    assert "; ".join(f"{code} {total:.2f}" for code, total in sorted(totals.items())) == facts["total_by_currency"]
    assert (days[0], days[-1]) == (facts["first_date"], facts["last_date"])
    assert sum(bool(grant["recipient_org_id"]) for grant in grants) >= int(facts["grants_with_org_id"])


def test_all_the_real_files_load_together_and_each_grant_counts_once(ftc, publishers):
    labels = expected("grants")
    entries = [entry(facts["file"], publisher=facts["file"].split("-")[0]) for facts in labels]
    for one, facts in zip(entries, labels, strict=True):
        publishers.serve(one["distribution"][0]["downloadURL"], real_file(f"grants/{facts['file']}"))
    list_datasets(publishers, *entries)
    ftc.build("grants", only=True)

    files = {row["dataset_id"]: row for row in ftc.sql("FROM grant_file")}
    assert {name: row["grants"] for name, row in files.items()} == {one["file"]: int(one["grants"]) for one in labels}
    counts = ftc.sql("SELECT publisher, count(*) AS grants FROM grant_award GROUP BY ALL")
    counted = {row["publisher"]: row["grants"] for row in counts}
    assert (counted["trafford"], counted["sport"], counted["cabinet"] + counted.get("made", 0)) == (555, 2434, 3351)
    assert files["trafford-council-2021.xlsx"]["counted"] == 0
    assert ftc.value("SELECT count(*) FROM grant_award WHERE id ^@ '360G-GWF-94889'") == 1
    assert ftc.value("SELECT count(*) FROM grant_award WHERE id ILIKE '360G-ABCT-%'") == ftc.value(
        "SELECT count(DISTINCT id) FROM grant_line WHERE id ILIKE '360G-ABCT-%'"
    )


def test_the_real_registry_lists_every_dataset_with_its_licence(ftc, publishers):
    publishers.serve("https://registry.threesixtygiving.org/data.json", real_file("grants/registry-data-2021-04.json"))
    ftc.build("grants", only=True)
    assert ftc.value("SELECT count(licence_url) FROM grant_file WHERE outcome = 'not_fetched'") == 323
