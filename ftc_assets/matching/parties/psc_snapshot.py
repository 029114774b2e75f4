"""Companies House's daily file of every person with significant control, reduced part by part as it is fetched."""

import re
from datetime import datetime
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from ftc_assets.errors import FetchError
from ftc_assets.ingestion.lookups import stale_before
from ftc_assets.matching.parties.people import reduce_people
from ftc_assets.pipeline.step import Run
from ftc_assets.reading.files import InputFile
from ftc_assets.schema.matching import REGISTER_CONTROLLER, REGISTER_CONTROLLER_COUNT
from ftc_assets.storage.database import parquet_rows
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import TableFile

PAGE = "https://download.companieshouse.gov.uk/en_pscdata.html"

_PART = re.compile(r"psc-snapshot-(\d{4}-\d\d-\d\d)_(\d+)of(\d+)\.zip$")
_BYTES_AT_ONCE = 32 * 2**20
_COUNTS = """
    SELECT birth_year, nationality, country_of_residence, count(*) AS people
    FROM ({rows}) WHERE is_person AND ended IS NULL GROUP BY ALL ORDER BY ALL
"""


def read_snapshot(run: Run) -> Draft | None:
    """The last whole snapshot stands until all of a new one has been read. No part is fetched twice."""
    read_at = run.previous.state.get("read_at")
    is_current = read_at and datetime.fromisoformat(read_at) >= stale_before(run)
    if not (run.settings.psc_snapshot or run.settings.sample) or run.offline or is_current:
        return None
    urls = _part_urls(run)
    for url in urls:
        if url not in run.previous.files:
            before = run.previous
            tables = {table: before.files_of(table) for table in (REGISTER_CONTROLLER, REGISTER_CONTROLLER_COUNT)}
            parts: dict[str, Path | str] = {done: key for done, key in before.files.items() if done in urls}
            run.publish(Draft("", tables=tables, files=parts | {url: _reduce_part(run, url)}, state=before.state))
    keys = [run.previous.files[url] for url in urls]
    paths = [run.store.local(key) for key in keys]
    files = [TableFile(key=key, rows=pq.read_metadata(path).num_rows) for key, path in zip(keys, paths, strict=True)]
    counts = run.connect().sql(_COUNTS.format(rows=parquet_rows(REGISTER_CONTROLLER, paths)))
    return Draft(
        f"{sum(file.rows for file in files):,} persons with significant control",
        tables={REGISTER_CONTROLLER: files, REGISTER_CONTROLLER_COUNT: [counts.to_arrow_table()]},
        state={"read_at": run.started_at.isoformat()},
    )


def _part_urls(run: Run) -> list[str]:
    links = run.http.links(PAGE)
    parts = {(found[1], int(found[3]), int(found[2])): url for url in links if (found := _PART.search(url))}
    day, total, _ = max(parts, default=("", 1, 0))
    if any((day, total, number) not in parts for number in range(1, total + 1)):
        raise FetchError(f"{PAGE} does not link to every part of a snapshot (psc-snapshot-DATE_1ofN.zip and so on).")
    return [parts[day, total, number] for number in range(1, total + 1)]


def _reduce_part(run: Run, url: str) -> Path:
    download = run.scratch / url.rpartition("/")[2]
    run.http.download(url, download)
    reduced = download.with_suffix(".parquet")
    with run.connect() as database, pq.ParquetWriter(reduced, REGISTER_CONTROLLER.arrow) as writer:
        for file in InputFile.at(download).unpacked():
            file.require_data()
            with file.open() as stream:
                while lines := stream.readlines(_BYTES_AT_ONCE):
                    try:
                        texts = pa.array([line for line in lines if not line.isspace()], pa.string())
                        people = reduce_people(database, texts, run.manifest.id)
                    except (pa.ArrowInvalid, duckdb.InvalidInputException):
                        # The parser's own message would quote the line, and with it a person's name.
                        raise file.unreadable("has a line that is not JSON, or is cut short") from None
                    writer.write_table(REGISTER_CONTROLLER.conform(people.drop_columns("occupation")))
    download.unlink()
    return reduced
