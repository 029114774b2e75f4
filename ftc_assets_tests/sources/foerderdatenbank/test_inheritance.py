import zipfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import polars as pl
import pytest

from ftc_assets.fetching.sample import zipped
from ftc_assets_tests.sources.foerderdatenbank.invented import several

STEADY, UPDATED, OFFLINE, LEFT_SINCE, RETURNED = several(5)
JANUARY, FEBRUARY, MARCH = (datetime(2026, month, 1) for month in (1, 2, 3))


def old_row(programme, closings=None, deleted=False):
    return {
        "url": programme.url,
        "title": f"{programme.title}\n   alt",
        "description": '<article class="content--tab-text"><p>Alter Text</p></article>',
        "funding_area": ["Kultur", "Medien & Sport", "arbeit"],
        "license_info": "\nAlte Lizenz\n",
        "previous_update_dates": closings,
        "last_updated": closings and closings[-1],
        "on_website_from": JANUARY,
        "deleted": deleted,
    }


@pytest.fixture
def old_zip():
    rows = [
        old_row(STEADY),
        old_row(UPDATED, [FEBRUARY]),
        old_row(OFFLINE, [FEBRUARY, MARCH], deleted=True),
        old_row(LEFT_SINCE),
        old_row(RETURNED, [MARCH], deleted=True),
    ]
    pl.DataFrame(rows).write_parquet("data.parquet")
    Path("old.zip").write_bytes(zipped({"LICENSE-DATA": b"", "data.parquet": Path("data.parquet").read_bytes()}))
    return "old.zip"


@pytest.mark.slow
@pytest.mark.parametrize("import_first", [True, False])
def test_someone_who_switches_keeps_their_dates_and_offline_programmes(site, old_zip, import_first):
    if import_first:
        assert site.ftc("funding", "import", "data.parquet").exit_code == 0
        assert site.count("NOT deleted") == 3
    site.export([STEADY, UPDATED, RETURNED]).run()
    assert site.ftc("funding", "import", old_zip).exit_code == 0
    site.export([STEADY, replace(UPDATED, title="Anders"), RETURNED]).run()

    switched, changed = site.ftc.column(
        "SELECT DISTINCT valid_from FROM funding_programme_history WHERE valid_from > $t ORDER BY 1", t=MARCH
    )
    rows = site.ftc.sql("FROM funding_programme ORDER BY url")
    assert [(row["on_website_from"], row["previous_update_dates"], row["offline"]) for row in rows] == [
        (JANUARY, None, None),
        (JANUARY, [FEBRUARY, changed], None),
        (JANUARY, [FEBRUARY], MARCH),
        (JANUARY, None, switched),
        (JANUARY, None, None),
    ]
    assert (rows[0]["title"], rows[2]["title"]) == (STEADY.title, f"{OFFLINE.title} alt")
    assert rows[2]["funding_area"] == ["Kultur, Medien & Sport", "Arbeit"]
    changes = site.ftc.json("funding", "changes", "--since", "2026-04-01")
    assert [row["change"] for row in changes] == ["gone", "back", "changed"]


def test_an_import_reaches_the_zips_at_the_next_run(site, old_zip):
    site.publishes = True
    site.export([STEADY]).run()
    site.ftc("funding", "import", old_zip)
    site.run(offline=True)
    with zipfile.ZipFile(site.ftc.home / "published/data/parquet_data.zip") as archive:
        assert pl.read_parquet(archive.read("data.parquet"))["deleted"].to_list() == [False, *[True] * 4]


def test_another_file_is_refused(ftc):
    pl.DataFrame({"url": ["a"]}).write_parquet("other.parquet")
    Path("data.csv").write_text("url\na\n")
    for file, cause in (("other.parquet", "lacks the column title"), ("data.csv", "cannot be read as")):
        result = ftc("funding", "import", file)
        assert result.exit_code == 1
        assert cause in result.stderr
