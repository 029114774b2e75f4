"""A store may share its folder or bucket with other things, and deletes or overwrites only what it made."""

import shutil
from datetime import timedelta

import pytest

from ftc_assets.cli import run_log
from ftc_assets_tests.support.charities import charities, offer
from ftc_assets_tests.support.driver import Ftc

USERS_FILES = (
    "scratch/thesis/chapter-1.txt",
    "scratch/thesis.lock",
    "scratch/0123456789abcdef0123456789abcdef/model.bin",
    "logs/0-server.log",
    "logs/2019.log",
    "datasets/2024-grants.xlsx",
    "datasets/ccni/parsed/20200101T000000-notes.txt",
    "kept/letters/2020.txt",
    "decisions/board-minutes.json",
    "spares/datasets/parts.csv",
)


@pytest.mark.slow
def test_a_users_files_in_the_stores_folder_stay_also_behind_links(
    ftc, publishers, tmp_path, monkeypatch, time_machine
):
    monkeypatch.setattr(run_log, "LOGS_KEPT", 0)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    ftc.home.mkdir()
    for linked in ("scratch", "logs"):
        (ftc.home / linked).symlink_to(elsewhere, target_is_directory=True)
    for name in USERS_FILES:
        (ftc.home / name).parent.mkdir(parents=True, exist_ok=True)
        (ftc.home / name).write_text("mine")
    offer(publishers, charities(3))
    ftc.build("ccni", only=True)
    ours = next(ftc.home.glob("datasets/ccni/parsed/*register_record.parquet"))
    backups = [
        shutil.copy(ours, ours.with_suffix(".parquet.bak")),
        shutil.copy(ours, ftc.home / "datasets/ccni" / ours.name),
    ]

    time_machine.move_to(timedelta(days=5))
    assert ftc("run", "ccni", "--only").exit_code == 0
    assert ftc("doctor", "--repair").exit_code == 0
    assert [(ftc.home / name).read_text() for name in USERS_FILES] == ["mine"] * len(USERS_FILES)
    assert all(backup.exists() for backup in backups)


def test_a_users_objects_in_the_stores_bucket_stay(bucket, publishers, time_machine):
    for name in USERS_FILES:
        bucket.client.put_object(Bucket=bucket.name, Key=name, Body=b"mine")
    ftc = Ftc(f"s3://{bucket.name}", publishers.url)
    ftc.env |= bucket.env
    offer(publishers, charities(3))
    ftc.build("ccni", only=True)
    with ftc.store.scratch() as scratch:
        (scratch / "orphan").touch()
        orphan = ftc.store.stage("ccni/parsed", scratch / "orphan", spared=True)
    time_machine.move_to(timedelta(days=5))
    ftc.store.sweep()
    assert [bucket.read(name) for name in USERS_FILES] == [b"mine"] * len(USERS_FILES)
    assert not [key for key in bucket.keys() if orphan in key]  # noqa: SIM118


def test_a_users_file_is_not_replaced_by_a_funding_zip(ftc, publishers):
    (mine := ftc.home / "published/data/csv_data.zip").parent.mkdir(parents=True)
    mine.write_text("mine")
    publishers.serve_sample("foerderdatenbank")
    (error,) = ftc.attempt("funding", only=True)
    assert "csv_data.zip was not made by ftc-assets" in error
    assert mine.read_text() == "mine"


def test_another_programs_manifest_is_left_alone(ftc):
    ftc.home.mkdir()
    (ftc.home / "manifest.json").write_text('{"name": "my site"}')
    assert "another program's" in ftc("status").stderr
    assert "choose another FTC_HOME" in ftc("doctor", "--repair").stderr
    assert (ftc.home / "manifest.json").read_text() == '{"name": "my site"}'
