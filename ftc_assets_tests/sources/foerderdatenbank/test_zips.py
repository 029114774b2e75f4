import io
import re
import zipfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import time_machine

from ftc_assets.pipeline.cores import in_shares
from ftc_assets.sources.foerderdatenbank.markdown import as_markdown
from ftc_assets.sources.foerderdatenbank.site import EXPORT_URL
from ftc_assets_tests.sources.foerderdatenbank.invented import Programme, Site, several

CONTACT = [f"contact_info_{name}" for name in ("institution", "street", "city", "fax", "phone", "email", "website")]
TEXTS = ["title", "description", "more_info", "legal_basis"]
LISTS = ["funding_type", "funding_area", "funding_location", "eligible_applicants"]
TIME = pa.timestamp("us")
OLD_COLUMNS = pa.schema(
    dict.fromkeys(["id_hash", "id_url", "url", *TEXTS, *CONTACT], pa.string())
    | dict.fromkeys(LISTS, pa.list_(pa.string()))
    | {"funding_body": pa.string(), "further_links": pa.list_(pa.string())}
    | {"checksum": pa.string(), "license_info": pa.string(), "previous_update_dates": pa.list_(TIME)}
    | {"last_updated": TIME, "on_website_from": TIME, "deleted": pa.bool_()}
)
SMALL_COLUMNS = ["id_hash", "deleted", "on_website_from", "url", *TEXTS, *LISTS, "funding_body"]


@pytest.fixture
def site(ftc, publishers):
    return Site(ftc, publishers, publishes=True)


def published(site, name):
    return zipfile.ZipFile(io.BytesIO((site.ftc.home / "published" / "data" / name).read_bytes()))


def test_the_zips_have_the_old_members_columns_and_types(site):
    kinds = {"Foerderart": ["zuschuss", "darlehen"]}
    with time_machine.travel(datetime(2026, 3, 1, 2, 0, 0, 123450, tzinfo=UTC), tick=False):
        site.export([Programme("Bund/a", "=1+1", categories=kinds)]).run()
    parquet, csv = published(site, "parquet_data.zip"), published(site, "csv_data.zip")
    assert parquet.namelist() == ["data.parquet", "min_data_format.parquet", "LICENSE-DATA"]
    assert csv.namelist() == ["min_data_format.csv", "LICENSE-DATA"]
    assert b"CC BY-ND 4.0" in csv.read("LICENSE-DATA")
    assert pq.read_schema(parquet.open("data.parquet")) == OLD_COLUMNS.append(pa.field("offline", TIME))

    small = pl.read_parquet(parquet.read("min_data_format.parquet"))
    assert small.columns == SMALL_COLUMNS
    assert small["description", "funding_type", "funding_area"].rows() == [
        ("### Volltext\n\nSie erhalten einen Zuschuss.", "Zuschuss, Darlehen", None)
    ]
    assert small.schema["funding_area"] == pl.String
    assert csv.read("min_data_format.csv").decode() == small.with_columns(title=pl.lit("'=1+1")).write_csv()


def test_members_carry_the_time_of_the_last_good_run(site):
    site.export(several(1))
    for day in (1, 3):
        with time_machine.travel(datetime(2026, 3, day, 2, tzinfo=UTC)):
            site.run()
    site.publishers.serve(EXPORT_URL, status=500)
    site.fails()
    assert {member.date_time[:4] for member in published(site, "csv_data.zip").infolist()} == {(2026, 3, 3, 2)}


def test_a_later_run_converts_only_what_changed(site, caplog):
    first, *rest = several(3)
    site.export([first, *rest]).run()
    with caplog.at_level("INFO", "ftc_assets"):
        site.export([replace(first, summary="Neu"), *rest]).run()
    assert "3 programmes in two zips; 1 converted" in caplog.text
    texts = pd.read_csv(published(site, "csv_data.zip").open("min_data_format.csv"))["description"]
    assert [text.rpartition("\n")[2] for text in texts] == ["Neu", first.summary, first.summary]


@pytest.mark.slow
def test_the_documented_example_reads_the_zips_from_a_bucket(site, bucket):
    site.ftc.env |= {**bucket.env, "FTC_FUNDING_BUCKET": "absent"}
    assert "s3://absent" in site.export(several(3)).fails()
    assert site.count() == 3

    site.ftc.env["FTC_FUNDING_BUCKET"] = bucket.name
    site.run(offline=True)
    assert bucket.keys() == ["data/csv_data.zip", "data/parquet_data.zip"]
    for key in bucket.keys():  # noqa: SIM118
        bucket.client.put_object_acl(Bucket=bucket.name, Key=key, ACL="public-read")
    page = (Path(__file__).parents[3] / "docs" / "funding.md").read_text("utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.S)
    names = {}
    exec(example.replace("https://your-bucket.example", f"{bucket.env['AWS_ENDPOINT_URL']}/{bucket.name}"), names)
    assert (names["programmes"].shape, names["small"].shape) == ((3, 27), (3, 13))
    assert names["in_pandas"]["title"].tolist() == names["programmes"]["title"].to_list()


def test_the_sample_never_reaches_the_bucket(ftc, bucket):
    ftc.env |= {**bucket.env, "FTC_FUNDING_BUCKET": bucket.name, "FTC_SAMPLE": "1"}
    ftc.build("funding", only=True)
    assert bucket.keys() == []


@pytest.mark.slow
def test_texts_that_are_shared_among_processes_come_back_in_order(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    texts = [None, *(f"<b>{number}</b>" for number in range(20))]
    assert in_shares(as_markdown, texts, "converting", 3) == [None, *(f"**{number}**" for number in range(20))]
