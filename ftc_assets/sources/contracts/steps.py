"""The source: the Open Contracting Partnership's copies of the two services, and any OCDS that is added by hand."""

import logging
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from ftc_assets import clock, sdk
from ftc_assets.engine import engine
from ftc_assets.ingestion.data_dates import date_in_names
from ftc_assets.reading.dates import parse_date
from ftc_assets.reading.files import InputFile
from ftc_assets.sources.contracts import counting
from ftc_assets.sources.contracts.awards import flatten
from ftc_assets.sources.contracts.processes import processes
from ftc_assets.sources.contracts.reduction import reduce_file
from ftc_assets.sources.contracts.tables import CONTRACT_AWARD, CONTRACT_SUPPLIER
from ftc_assets.storage.bulk import MEMORY_LIMIT

REGISTRY = "https://data.open-contracting.org/en"
ADDED = sdk.Part("added", ".", accumulates=True, by_hand_only=True)
WHOLE = {128: sdk.Part("contracts-finder"), 41: sdk.Part("find-a-tender")}
"""By the registry's number for the service."""
YEARS = sdk.Part("years", accumulates=True)

_FIRST_YEAR = 2014
_ROWS_AT_ONCE = 100_000

log = logging.getLogger(__name__)


def download(downloader: sdk.Downloader) -> None:
    since, retrieved = downloader.run.options.since, _retrieval_dates(downloader)
    for number, part in WHOLE.items():
        url = f"{REGISTRY}/publication/{number}/download?name="
        # A file's name is where its date is kept.
        ending = f"{f'-{retrieved[number]}' if retrieved.get(number) else ''}.jsonl.gz"
        if since is None or since.year <= _FIRST_YEAR:
            downloader.fetch(f"{url}full.jsonl.gz", part, name=f"{part.name}{ending}")
            continue
        # A process is filed under the year of its latest notice, which is no earlier than its awards'.
        for year in range(since.year, clock.now().year + 1):
            downloader.fetch(f"{url}{year}.jsonl.gz", YEARS, name=f"{part.name}-of-{year}{ending}", optional=True)
    if downloader.absent and not (downloader.is_probe or downloader.latest(YEARS)):
        raise sdk.FetchError(f"{REGISTRY} has no file for {since and since.year} or later. Give an earlier --since.")


def _retrieval_dates(downloader: sdk.Downloader) -> dict[int, date | None]:
    """When the registry last copied each service. Its copying has stopped for months at a time."""
    try:
        listed = downloader.http.json(f"{REGISTRY}/publications.json")
        return {one["id"]: parse_date(one["last_retrieved"] or "") for one in listed if one["id"] in WHOLE}
    except (sdk.FetchError, KeyError, TypeError) as error:
        log.warning("contracts: the registry did not say how old its files are: %s", error)
        return {}


def parse(load: sdk.Load) -> None:
    files = [(part, file) for part in (YEARS, *WHOLE.values(), ADDED) for file in load.files(part)]
    paths = [_reduced(file, load.scratch / f"reduced-{number}.parquet") for number, (_, file) in enumerate(files)]
    for (part, file), path in zip(files, paths, strict=True):
        _account_for(load, part, file, path)
    load.data_date = min(_dates_of_services(load), default=None)
    with engine(MEMORY_LIMIT, load.scratch) as database:
        flatten(database, processes(database, paths), load.day)
        counting.count_awards(database)
        _emit(load, CONTRACT_AWARD, database, counting.AWARD_ROWS)
        _emit(load, CONTRACT_SUPPLIER, database, counting.SUPPLIER_ROWS)


def _reduced(file: InputFile, target: Path) -> Path:
    """The file in its reduced form, which a stored one has already, but not one that `ftc parse` is given."""
    if file.is_parquet and "release" in pq.read_schema(file.path).names:
        return file.path
    reduce_file(file, target)
    return target


def _account_for(load: sdk.Load, part: sdk.Part, file: InputFile, path: Path) -> None:
    """Count a file's releases for the checks, and set aside those that could not be read."""
    found = pq.read_table(path, columns=["line", "problem"]).combine_chunks()
    rows = sdk.Rows.build(file.name, (), {}, found["line"].to_numpy(), found["problem"])
    rows = load.measured(part.name, file.name, rows).only(rows.faulty)
    load.emit(CONTRACT_AWARD, dict.fromkeys(CONTRACT_AWARD.key), rows)


def _dates_of_services(load: sdk.Load) -> Iterator[date]:
    names = [file.name for part in (YEARS, *WHOLE.values()) for file in load.files(part)]
    for service in WHOLE.values():
        if day := date_in_names([name for name in names if name.startswith(service.name)], load.day):
            yield day


def _emit(load: sdk.Load, table: sdk.Table, database: DuckDBPyConnection, query: str) -> None:
    for batch in database.sql(query).to_arrow_reader(_ROWS_AT_ONCE):
        rows = load.measured(table.name, table.name, sdk.Rows.build(table.name, (), {}, range(len(batch))))
        load.emit(table, dict(batch.to_pandas(types_mapper=pd.ArrowDtype).items()), rows)


SOURCES = (
    sdk.Source(
        name="contracts",
        title="Contract awards",
        description="The contracts that public bodies have awarded, from Contracts Finder and Find a Tender.",
        publisher="Cabinet Office, through the Open Contracting Partnership's data registry",
        website=f"{REGISTRY}/publication/128",
        licence=sdk.OGL,
        cadence=sdk.WEEKLY,
        group="contracts",
        large=True,
        megabytes=600,
        requests=3,
        parts=(ADDED, *WHOLE.values(), YEARS),
        download=download,
        reduce=lambda file, target, _settings, _salt: reduce_file(file, target),
        parse=parse,
        tables=(CONTRACT_AWARD, CONTRACT_SUPPLIER),
    ),
)
