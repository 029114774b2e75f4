"""Places one register's records, by joining their postcodes to the postcode table."""

from contextlib import closing
from pathlib import Path

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets import clock
from ftc_assets.ingestion.source import Source
from ftc_assets.pipeline.revision import Revision
from ftc_assets.pipeline.step import Run
from ftc_assets.reading import values
from ftc_assets.schema.organisations import ORGANISATION_PLACE, REGISTER_RECORD
from ftc_assets.schema.postcodes import NORTHERN_IRISH, POSTCODE
from ftc_assets.schema.table import ROW_GROUP_ROWS
from ftc_assets.sources.postcodes.api import api_url, ask_about
from ftc_assets.sources.postcodes.choices import postcode_field, wanted_areas
from ftc_assets.sources.registers.areas import areas
from ftc_assets.storage.bulk import BulkWriter
from ftc_assets.storage.database import column_list, parquet_rows
from ftc_assets.storage.draft import Draft
from ftc_assets.wording import counted

_LAST_POSTCODE = r"(?is).*\b(?P<postcode>(?:[A-Z]{1,2}\d[A-Z\d]?|GIR|NPT) *\d[A-Z]{2})\b"


def api_month(run: Run) -> str | None:
    """Once a month, see whether any postcode that the API did not know is due to be asked about again."""
    return api_url(run) and f"{clock.now():%Y-%m}"


def place(register: Source, run: Run) -> Draft | None:
    url = api_url(run)
    is_loaded = run.manifest.dataset(register.load_step).files_of(REGISTER_RECORD)
    if not is_loaded or not (url or run.manifest.files_of(POSTCODE)):
        return None
    codes, database = wanted_areas(run.settings), run.connect()
    # The API's answers are published as they come, and are due again in time.
    revision = Revision(run, database, whole=bool(url) or postcode_field(run.settings) != "postalCode")
    if revision.is_partial:
        revision.touch("FROM changed_register_record")
        revision.narrow({REGISTER_RECORD: "id"})
    records = _records(run, database)
    failure = ask_about(run, url, records["postcode"].combine_chunks()) if url else None

    file = run.scratch / f"{ORGANISATION_PLACE.name}.parquet"
    placed = _write_places(run, run.connect() if url else database, records, codes, file)
    if revision.is_partial:
        revision.save(ORGANISATION_PLACE, parquet_rows(ORGANISATION_PLACE, [file]))
        return revision.draft(f"placed {placed:,} of {counted(len(records), 'record')} whose address is new")
    with_postcode = len(records) - records["postcode"].null_count
    return Draft(
        f"placed {placed:,} of {counted(with_postcode, 'record')} with a postcode",
        tables={ORGANISATION_PLACE: [file] if placed else []},
        failure=failure and f"its records are published, but some are not placed: {failure}",
    )


def _records(run: Run, database: DuckDBPyConnection) -> pa.Table:
    field = postcode_field(run.settings)
    columns = list(dict.fromkeys(["id", "spider", "postalCode", "location", field]))
    records = database.sql(f"SELECT {column_list(columns)} FROM register_record").to_arrow_table()
    postcodes = records[field]
    if field != "postalCode":
        postcodes = values.to_arrow(values.postcode(values.extract(postcodes.to_pandas(), _LAST_POSTCODE)))
    return records.append_column("postcode", postcodes)


def _write_places(run: Run, database: DuckDBPyConnection, records: pa.Table, codes: dict[str, str], file: Path) -> int:
    """In the records' own order, so that a look-up by id reads as little of this file as of theirs."""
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
