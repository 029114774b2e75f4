from concurrent.futures import ThreadPoolExecutor

import pytest

from ftc_assets.errors import StoreError
from ftc_assets.storage.draft import Draft
from ftc_assets_tests.support.driver import Ftc


@pytest.fixture
def machine(bucket, publishers, tmp_path):
    """Makes drivers that share the bucket and nothing else."""

    def driver(name):
        ftc = Ftc(f"s3://{bucket.name}/ftc", publishers.url)
        ftc.env |= bucket.env | {"FTC_WORKSPACE": str(tmp_path / name)}
        return ftc

    return driver


def test_what_one_machine_builds_another_reads(machine, publishers, ftc):
    publishers.serve_sample("ccni")
    machine("first").build("ccni", only=True)
    ftc.build("ccni", only=True)

    query = "SELECT * EXCLUDE (scrape_id, dateModified) FROM organisation ORDER BY id"
    assert machine("second").sql(query) == ftc.sql(query) != []


@pytest.mark.slow
def test_racing_writers_lose_nothing(machine):
    def write(name):
        store = machine(name).store

        def append_all():
            for number in range(8):
                entry = f"{name}{number}"
                store.update("shared", lambda last, e=entry: Draft("", state={**last.state, e: True}))
                store.update(entry, lambda _: Draft(""))

        return append_all

    with ThreadPoolExecutor() as pool:
        for writer in [pool.submit(append_all) for append_all in [write("a"), write("b")]]:
            writer.result()

    manifest, entries = machine("c").store.manifest(), {f"{name}{number}" for name in "ab" for number in range(8)}
    assert set(manifest.dataset("shared").state) == entries
    assert set(manifest.datasets) == {"shared", *entries}


def test_copies_of_files_that_another_machine_deleted_are_pruned(machine, tmp_path):
    for version in range(6):
        writer, reader = machine("writer").store, machine("reader").store
        with writer.scratch() as scratch:
            (file := scratch / "file.txt").write_text(str(version))
            dataset = writer.update("notes", lambda _, file=file: Draft("", files={"file": file}))
        assert reader.local(dataset.files["file"]).read_text() == str(version)

    assert sorted(copy.read_text() for copy in (tmp_path / "reader").rglob("*.txt")) == ["3", "4", "5"]


@pytest.mark.parametrize("ignored", ["HTTP_IF_MATCH", "HTTP_IF_NONE_MATCH"])
def test_a_server_that_ignores_a_condition_is_refused_though_the_store_was_copied_there(
    ignored, machine, ftc, s3_server, bucket, monkeypatch
):
    manifest = ftc.store.prepare().model_dump_json().encode()
    bucket.client.put_object(Bucket=bucket.name, Key="ftc/manifest.json", Body=manifest)
    app = s3_server.app
    monkeypatch.setattr(
        s3_server, "app", lambda env, respond: app({k: v for k, v in env.items() if k != ignored}, respond)
    )
    with pytest.raises(StoreError, match="ignores conditional writes"):
        machine("first").store.update("notes", lambda _: Draft(""))
    assert {key: bucket.read(key) for key in bucket.keys()} == {"ftc/manifest.json": manifest}  # noqa: SIM118


def test_a_missing_bucket_is_explained(machine):
    ftc = machine("first")
    ftc.env["FTC_HOME"] = "s3://no-such-bucket"
    result = ftc("status")
    assert result.exit_code == 1
    assert "s3://no-such-bucket cannot be used" in result.stderr
