import os
import tempfile
from contextlib import contextmanager

import pytest

from ftc_assets.web.copy_folder import KEPT_FOLDER
from ftc_assets_tests.support.identity import company, publish, record, relink
from ftc_assets_tests.support.website import Site

COMPANIES = [company("09900001", "KESTREL JOINERY LTD")]


@pytest.fixture
def ftc(ftc, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    publish(ftc, [record("GB-CHC-900001", "Harbour Rescue")], companies=COMPANIES)
    relink(ftc)
    return ftc


@contextmanager
def at_full_speed(ftc, **options):
    with Site(ftc, **options) as site:
        assert site.app.state.editions.settled.wait(120)
        yield site


def copies(ftc):
    files = list((ftc.home / KEPT_FOLDER).glob("*-*-*.duckdb"))
    by_table = {file.name.partition("-")[0]: (file, file.stat().st_mtime_ns) for file in files}
    assert len(by_table) == len(files)
    return by_table


@pytest.mark.slow
def test_a_restart_renews_only_the_copies_that_are_out_of_date_or_damaged(ftc):
    with at_full_speed(ftc):
        first = copies(ftc)
    with at_full_speed(ftc) as site:
        assert "Harbour Rescue" in site.text("/orgid/GB-CHC-900001")
    assert copies(ftc) == first

    (mine := ftc.home / KEPT_FOLDER / "mine.duckdb").write_text("mine")
    publish(ftc, [record("GB-CHC-900001", "Harbour Lifeboat")], companies=COMPANIES)
    relink(ftc)
    with at_full_speed(ftc) as site:
        assert "Harbour Lifeboat" in site.text("/orgid/GB-CHC-900001")
        with site.app.state.editions.current.cursor() as database:
            assert database.sql("SELECT name FROM linked_organisation").fetchall() == [("Harbour Lifeboat",)]
    assert {table for table, file in copies(ftc).items() if file != first[table]} == {"register_record", "record_name"}

    damaged, _ = first["company"]
    damaged.write_bytes(damaged.read_bytes()[:20_000].ljust(damaged.stat().st_size, b"x"))
    with at_full_speed(ftc) as site:
        assert "KESTREL JOINERY" in site.text("/orgid/GB-COH-09900001")
    assert mine.read_text() == "mine"
    assert os.name != "posix" or mine.parent.stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_a_server_that_shows_personal_data_and_a_second_server_keep_no_copies(ftc, tmp_path):
    with at_full_speed(ftc, include_personal=True):
        assert not copies(ftc)
    with at_full_speed(ftc), at_full_speed(ftc):
        assert list((tmp_path / "temporary").rglob("*.duckdb"))
    assert not list((tmp_path / "temporary").rglob("*.duckdb"))
