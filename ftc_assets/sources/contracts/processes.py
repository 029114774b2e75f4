"""From the releases in reduced files to one JSON text for each process."""

import json
from collections.abc import Iterator
from functools import reduce
from itertools import groupby, islice
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.exports.plain_values import tuples
from ftc_assets.sources.contracts.release import merged
from ftc_assets.storage.database import parquet_scan

_PROCESSES_AT_ONCE = 20_000
# A compiled release replaces older ones whole. A notice that it may lack is still merged, in its place in time.
_HISTORIES = """
    SELECT ocid, release FROM releases SEMI JOIN several USING (ocid)
    QUALIFY 1 = row_number() OVER (
        PARTITION BY ocid, if(compiled, NULL, if(id = '', release, id)) ORDER BY instant DESC, file_index DESC
    )
    ORDER BY ocid, instant NULLS FIRST, compiled, try_cast(regexp_extract(id, '-(\\d+)$', 1) AS BIGINT), id
"""


def processes(database: DuckDBPyConnection, files: list[Path]) -> Iterator[pa.Table]:
    """The processes that may have awards, in one or more batches with the column `release`."""
    reader = database.cursor()
    reader.execute(f"""
        CREATE TEMP VIEW releases AS
        SELECT *, file_index, try_cast(date AS TIMESTAMPTZ) AS instant
        FROM {parquet_scan(files, "union_by_name")} WHERE problem IS NULL;
        CREATE TEMP TABLE several AS SELECT ocid FROM releases GROUP BY ocid HAVING count(*) > 1
    """)
    alone = reader.sql("SELECT release FROM releases ANTI JOIN several USING (ocid) WHERE has_awards")
    yield from (pa.table(batch) for batch in alone.to_arrow_reader(_PROCESSES_AT_ONCE))
    histories = groupby(tuples(reader.sql(_HISTORIES).to_arrow_reader(_PROCESSES_AT_ONCE)), lambda row: row[0])
    compiled = (_compiled([str(row[1]) for row in history]) for _, history in histories)
    batch = None
    while batch is None or len(batch) == _PROCESSES_AT_ONCE:
        yield (batch := pa.table({"release": pa.array(islice(compiled, _PROCESSES_AT_ONCE), pa.string())}))


def _compiled(releases: list[str]) -> str:
    return releases[0] if len(releases) == 1 else json.dumps(reduce(merged, map(json.loads, releases)))
