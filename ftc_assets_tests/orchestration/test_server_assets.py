import sqlite3
from contextlib import closing
from datetime import timedelta

import dagster as dg
import pytest

from ftc_assets import clock
from ftc_assets.orchestration import graph
from ftc_assets.orchestration.options import DAILY
from ftc_assets.settings import Settings

PASSWORD = "pw9"


def materialize(ftc, selection, day, *more):
    with ftc.environment():
        settings = Settings.load()
        assets, resources = [*graph.assets(settings), *more], graph.resources(settings)
        return dg.materialize(assets, selection=selection, resources=resources, partition_key=day.isoformat())


def test_a_server_that_is_down_fails_alone_and_catches_up_in_any_later_run(sample_copy, tmp_path):
    database = tmp_path / "not-yet" / "ftc.db"
    sample_copy.env |= {
        "DB_URI": f"sqlite:///{database}",
        "ES_URL": f"http://user:{PASSWORD}@127.0.0.1:9",
        "MONGO_URI": f"mongodb://user:{PASSWORD}@127.0.0.1:9/?serverSelectionTimeoutMS=50",
    }
    result = sample_copy("run", "orgid")

    assert result.exit_code == 1
    assert "The database at DB_URI failed: unable to open database file." in result.stderr
    assert "The search server at ES_URL failed: it cannot be reached" in result.stderr
    assert "MongoDB at MONGO_URI failed: 127.0.0.1:9" in result.stderr
    assert set(sample_copy.store.manifest().failures) == {"sql", "search", "mongo"}
    assert PASSWORD not in result.output + str(sample_copy.store.manifest())

    database.parent.mkdir()
    del sample_copy.env["MONGO_URI"]
    assert sample_copy("run", "orgid").exit_code == 1
    assert "sql" not in sample_copy.store.manifest().failures
    with closing(sqlite3.connect(database)) as connection:
        (payments,) = connection.execute("SELECT count(*) FROM payment").fetchone()
    assert payments == sample_copy.value("SELECT count(*) FROM payment")


def test_an_asset_reads_a_table_back_and_a_past_day_publishes_nothing(sample_copy, tmp_path):
    sample_copy.env["DB_URI"] = f"sqlite:///{tmp_path / 'ftc.db'}"
    today, read = clock.now().date(), []

    with pytest.raises(dg.Failure, match="the past cannot be fetched"):
        materialize(sample_copy, ["sql/source"], today - timedelta(days=2))
    assert not (tmp_path / "ftc.db").exists()

    @dg.asset(ins={"sources": dg.AssetIn(["sql", "source"])}, partitions_def=DAILY)
    def reader(sources) -> None:
        read.extend(sources["identifier"])

    assert materialize(sample_copy, ["sql/source", "reader"], today, reader).success
    assert sorted(read) == sample_copy.column("SELECT identifier FROM source ORDER BY 1")


def test_a_password_that_a_driver_would_misread_is_refused_unprinted(ftc):
    ftc.env["DB_URI"] = "postgres://user:first@second@127.0.0.1:9/ftc"
    result = ftc("run", "--offline")
    assert result.exit_code == 1
    assert "DB_URI" in result.stderr
    assert "percent-encode" in result.stderr
    assert "second" not in result.output
