"""Reduces a file of the snapshot to what may be stored: bodies' holdings, and counts of people."""

import codecs
import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from typing import IO

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ftc_assets.engine import engine
from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.schema.matching import REGISTER_CONTROLLER
from ftc_assets.schema.table import INTEGER, TEXT, Column, Table
from ftc_assets.sources.ownership.people import reduce_people

IDENTIFICATION = ("registration_number", "country_registered", "place_registered", "legal_authority", "legal_form")
FILED = ("company_number", "name", *IDENTIFICATION, "address_country", "natures", "notified_on", "ceased_on", "ceased")
REDUCED = Table(
    "reduced",
    "What is kept of a file",
    (
        Column("record", TEXT, "`holding`, `people`, `controller`, `lines` or `totals`"),
        Column("number", INTEGER, "A holding's line; else how many people or lines there are, or are said to be"),
        *(Column(name, TEXT, "Of a holding, as filed") for name in FILED),
        *REGISTER_CONTROLLER.columns,
    ),
)

_BLOCK_BYTES = 2**24
_HOLDERS = tuple(f"{holder}-person-with-significant-control" for holder in ("corporate-entity", "legal-person"))
_TEXTS = ("kind", "ceased_on", "ceased", "nationality", "country_of_residence")
_OUTLINE = {"data": {**dict.fromkeys(_TEXTS, "VARCHAR"), "date_of_birth": {"year": "BIGINT"}}}
_DETAIL = {
    "company_number": "VARCHAR",
    "data": {
        **dict.fromkeys(("kind", "name", "notified_on", "ceased_on", "ceased"), "VARCHAR"),
        "identification": dict.fromkeys(IDENTIFICATION, "VARCHAR"),
        "address": {"country": "VARCHAR"},
        "natures_of_control": ["VARCHAR"],
        "persons_of_significant_control_count": "BIGINT",
    },
}

# Every line is parsed once for its outline. Only the few that are not people's are parsed again.
_SORT_LINES = f"""
    SELECT
        CASE
            WHEN kind ^@ 'individual' AND ceased_on IS NULL AND ceased IS DISTINCT FROM 'true' THEN 'people'
            WHEN kind IS NULL THEN 'unknown'
        END AS record,
        date_of_birth.year AS birth_year, nationality, country_of_residence, count(*) AS number,
        list(place) FILTER (kind IN {_HOLDERS} OR kind ^@ 'totals') AS wanted
    FROM (SELECT place, unnest(from_json(line, '{json.dumps(_OUTLINE)}').data) FROM block)
    GROUP BY ALL
"""
# Filers do enter individuals, and dead people's estates, as companies.
_IS_AN_INDIVIDUAL = r"""
    regexp_matches(name, '(?i)^\s*(mr|mrs|miss|ms|mx|dr)\.? |\bestate of\b|\bthe late\b|\bdeceased\b|\bexecutors? of\b')
    AND NOT regexp_matches(name, '(?i)\b(ltd|limited|plc|llp|llc|inc|gmbh|ag|company|holdings?|group|society)\b')
    AND NOT regexp_matches(coalesce(identification.registration_number, ''), '[1-9]')
"""
_HOLDINGS = f"""
    SELECT
        if(kind ^@ 'totals', 'totals', 'holding') AS record,
        if(kind ^@ 'totals', persons_of_significant_control_count, place) AS number,
        company_number, name, identification.*, address.country AS address_country,
        array_to_string(natures_of_control, ' ') AS natures, notified_on, ceased_on, ceased
    FROM (
        SELECT place, item.company_number, unnest(item.data)
        FROM (SELECT place, from_json(line, '{json.dumps(_DETAIL)}') AS item FROM wanted)
    )
    WHERE NOT coalesce({_IS_AN_INDIVIDUAL}, false)
"""
_COUNTS = """
    SELECT record, birth_year, nationality, country_of_residence, sum(number)::BIGINT AS number
    FROM sorted WHERE record = 'people' GROUP BY ALL
    UNION ALL BY NAME
    SELECT 'lines' AS record, sum(number)::BIGINT AS number FROM sorted WHERE record IS DISTINCT FROM 'unknown'
    ORDER BY ALL
"""


def reduce_file(file: InputFile, target: Path, salt: str | None = None) -> None:
    """Write rows of `REDUCED`. Only with a salt are there rows for people, and those have no names."""
    with engine("400MB", target.parent) as database, pq.ParquetWriter(target, REDUCED.arrow) as writer:
        for member in file.unpacked():
            member.require_data()
            if member.kind is not Kind.JSON or b"\0" in member.head:
                raise member.unreadable("is not in the expected format, which is UTF-8 with a JSON record on each line")
            for rows in _reduce(database, member, salt):
                writer.write_table(REDUCED.conform(rows))


def _reduce(database: duckdb.DuckDBPyConnection, file: InputFile, salt: str | None) -> Iterator[pa.Table]:
    outlines, wanted = [], []
    for block in _blocks(file):
        database.register("block", block)
        try:
            outline = database.sql(_SORT_LINES).to_arrow_table()
        except duckdb.InvalidInputException:
            # The parser's own message would quote the line, and with it a person's name.
            ((place,),) = database.sql("SELECT min(place) FROM block WHERE NOT json_valid(line)").fetchall()
            raise file.unreadable(f"is cut short, or has something other than JSON, on line {place}") from None
        places = np.sort(outline["wanted"].combine_chunks().flatten().to_numpy())
        wanted.append(block.take(np.searchsorted(block["place"].to_numpy(), places)))
        outlines.append(outline.drop_columns("wanted"))
        if salt:
            people = reduce_people(database, block["line"], salt).drop_columns("occupation")
            yield people.append_column("record", pa.repeat("controller", len(people)))
        if sum(piece.nbytes for piece in wanted) > _BLOCK_BYTES:
            yield _holdings(database, wanted)
            wanted = []
    if wanted:
        yield _holdings(database, wanted)
    database.register("sorted", pa.concat_tables(outlines))
    counts = database.sql(_COUNTS).to_arrow_table()
    if counts["number"].null_count:
        raise file.unreadable("has no records of persons with significant control: no line has a `data.kind`")
    yield counts


def _holdings(database: duckdb.DuckDBPyConnection, lines: list[pa.Table]) -> pa.Table:
    database.register("wanted", pa.concat_tables(lines))
    return database.sql(_HOLDINGS).to_arrow_table()


def _blocks(file: InputFile) -> Iterator[pa.Table]:
    """Each `line` that is not blank, and its `place` in the file. A block is unzipped while the last is parsed."""
    done = 0
    with file.open() as stream, ThreadPoolExecutor(1) as thread:
        stream.read(len(codecs.BOM_UTF8) * file.head.startswith(codecs.BOM_UTF8))
        reading = thread.submit(_whole_lines, file, stream)
        while data := reading.result():
            reading = thread.submit(_whole_lines, file, stream)
            lengths = np.fromiter(map(len, BytesIO(data)), np.int32)
            offsets = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
            lines = pa.StringArray.from_buffers(len(lengths), pa.py_buffer(offsets), pa.py_buffer(data))
            block = pa.table({"line": lines, "place": np.arange(done + 1, done + len(lines) + 1)})
            done += len(lines)
            is_record = np.frombuffer(data, np.uint8)[offsets[:-1]] == ord("{")
            for at in np.flatnonzero(~is_record):
                is_record[at] = not data[offsets[at] : offsets[at + 1]].isspace()
            yield block if is_record.all() else block.filter(is_record)


def _whole_lines(file: InputFile, stream: IO[bytes]) -> bytes:
    data, rest = stream.read(_BLOCK_BYTES), stream.readline(_BLOCK_BYTES)
    if len(rest) == _BLOCK_BYTES:
        raise file.unreadable(f"has a line that is longer than the limit of {_BLOCK_BYTES >> 20} MB")
    return data + rest
