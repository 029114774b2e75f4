"""Places one register's records, by joining their postcodes to the postcode table."""

from contextlib import closing
from pathlib import Path

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets import clock
from ftc_assets.ingestion.source import Source
from ftc_assets.pipeline.step import Run
from ftc_assets.reading import values
from ftc_assets.schema.organisations import ORGANISATION_PLACE, REGISTER_RECORD
from ftc_assets.schema.postcodes import NORTHERN_IRISH, POSTCODE
from ftc_assets.schema.table import ROW_GROUP_ROWS
from ftc_assets.sources.postcodes.api import api_url, ask_about
from ftc_assets.sources.postcodes.choices import postcode_field, wanted_areas
from ftc_assets.sources.registers.areas import areas
from ftc_assets.storage.bulk import BulkWriter
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import TableFile
from ftc_assets.wording import counted

_LAST_POSTCODE = r"(?is).*\b(?P<postcode>(?:[A-Z]{1,2}\d[A-Z\d]?|GIR|NPT) *\d[A-Z]{2})\b"


def api_month(run: Run) -> str | None:
    """Once a month, see whether any postcode that the API did not know is due to be asked about again."""
    return api_url(run) and f"{clock.now():%Y-%m}"


def place(register: Source, run: Run) -> Draft | None:
    url = api_url(run)
    if not _record_files(register, run) or not (url or run.manifest.files_of(POSTCODE)):
        return None
    codes = wanted_areas(run.settings)
    records = _records(register, run)
    failure = ask_about(run, url, records["postcode"].combine_chunks()) if url else None

    file = run.scratch / f"{ORGANISATION_PLACE.name}.parquet"
    placed = _write_places(run, records, codes, file)
    with_postcode = len(records) - records["postcode"].null_count
    return Draft(
        f"placed {placed:,} of {counted(with_postcode, 'record')} with a postcode",
        tables={ORGANISATION_PLACE: [file] if placed else []},
        failure=failure and f"its records are published, but some are not placed: {failure}",
    )


def _record_files(register: Source, run: Run) -> list[TableFile]:
    return run.manifest.dataset(register.load_step).files_of(REGISTER_RECORD)


def _records(register: Source, run: Run) -> pa.Table:
    field = postcode_field(run.settings)
    columns = list(dict.fromkeys(["id", "spider", "postalCode", "location", field]))
    records = run.store.read(REGISTER_RECORD, _record_files(register, run), columns)
    postcodes = records[field]
    if field != "postalCode":
        postcodes = values.to_arrow(values.postcode(values.extract(postcodes.to_pandas(), _LAST_POSTCODE)))
    return records.append_column("postcode", postcodes)


def _write_places(run: Run, records: pa.Table, codes: dict[str, str], file: Path) -> int:
    """In the records' own order, so that a look-up by id reads as little of this file as of theirs."""
    database = run.connect()
    numbers = pa.array(range(len(records)), pa.int32())
    database.register("record", pa.table({"number": numbers, "postcode": records["postcode"]}))
    found = database.sql(
        f"""
        SELECT number, doterm IS NOT NULL AS terminated, lat, long,
            {"".join(f"{code} AS {kind}, {kind}_name, " for kind, code in codes.items())}
        FROM postcode JOIN record USING (postcode)
        WHERE $ni OR NOT starts_with(postcode, '{NORTHERN_IRISH}')
        ORDER BY number
        """,
        params={"ni": run.settings.ni_postcodes},
    )
    with closing(BulkWriter(ORGANISATION_PLACE, file)) as writer, database.cursor() as cursor:
        for batch in found.to_arrow_reader(ROW_GROUP_ROWS):
            writer.write(_places(cursor, records.take(batch["number"]), batch.to_pandas(), list(codes)))
    return writer.rows


def _places(database: DuckDBPyConnection, records: pa.Table, found: pd.DataFrame, kinds: list[str]) -> pa.Table:
    fields = {kind: (found[kind], found[f"{kind}_name"]) for kind in kinds}
    location = values.to_arrow(areas(fields, point=(found["lat"], found["long"])))
    if records["location"].null_count < len(records):
        location = _with_own_areas(database, location, records["location"])
    columns = {name: records[name] for name in ("id", "spider", "postalCode")}
    terminated = values.to_arrow(found["terminated"])
    return ORGANISATION_PLACE.conform(pa.table({**columns, "location": location, "postcodeTerminated": terminated}))


def _with_own_areas(database: DuckDBPyConnection, by_postcode: pa.Array, own: pa.ChunkedArray) -> pa.ChunkedArray:
    """Some registers give areas themselves. Those of a kind that the postcode does not give are kept."""
    database.register("lists", pa.table({"by_postcode": by_postcode, "own": own}))
    merged = database.sql(
        """
        SELECT if(
            by_postcode IS NULL, own,
            list_concat(by_postcode, [area FOR area IN own IF NOT (
                list_contains(kinds, area.geoCodeType) OR list_contains(prefixes, area.id[:3])
            )])
        )
        FROM (
            SELECT *, [area.geoCodeType FOR area IN by_postcode] AS kinds,
                [area.id[:3] FOR area IN by_postcode] AS prefixes
            FROM lists
        )
        """
    )
    return merged.to_arrow_table().column(0)
