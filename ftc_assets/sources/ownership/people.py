"""Reduces Companies House's records of people to what the report needs. Names and addresses are never stored."""

import json

import pyarrow as pa
from duckdb import DuckDBPyConnection

_ITEM = {
    "kind": "VARCHAR",
    "name": "VARCHAR",
    "name_elements": {"forename": "VARCHAR", "surname": "VARCHAR"},
    "officer_role": "VARCHAR",
    "date_of_birth": {"year": "BIGINT", "month": "BIGINT"},
    **dict.fromkeys(["appointed_on", "resigned_on", "notified_on", "ceased_on"], "DATE"),
    **dict.fromkeys(["nationality", "country_of_residence", "occupation"], "VARCHAR"),
}

# Officers are listed as "SURNAME, Forename Others". A line that names nobody is a statement, an exemption or a total.
_PEOPLE = rf"""
    WITH parsed AS (
        SELECT unnest(from_json(line, '{json.dumps({"company_number": "VARCHAR", "data": _ITEM})}')) FROM lines
    ),
    item AS (
        SELECT
            company_number,
            data.*,
            coalesce(
                data.name_elements.surname || '|' || split_part(data.name_elements.forename, ' ', 1),
                regexp_replace(data.name, '^([^,]+),\s*([^\s,]+).*', '\1|\2')
            ) AS known_as
        FROM parsed
        WHERE company_number IS NOT NULL AND data.name IS NOT NULL
    )
    SELECT
        'GB-COH-' || company_number AS company_id,
        sha256(concat_ws('|', $salt, upper(known_as), date_of_birth.year, date_of_birth.month))[:16] AS person_id,
        if(
            officer_role IS NULL,
            kind LIKE 'individual%',
            officer_role NOT LIKE 'corporate%' AND (date_of_birth.year IS NOT NULL OR name LIKE '%,%')
        ) AS is_person,
        coalesce(officer_role, kind) AS role,
        coalesce(appointed_on, notified_on) AS started,
        coalesce(resigned_on, ceased_on) AS ended,
        date_of_birth.year AS birth_year,
        nationality,
        country_of_residence,
        occupation
    FROM item
"""


def reduce_people(database: DuckDBPyConnection, lines: pa.Array | pa.ChunkedArray, salt: str) -> pa.Table:
    """From JSON texts of the form `{company_number, data}`. The salt stops anyone testing a name against an id."""
    database.register("lines", pa.table({"line": lines}))
    return database.sql(_PEOPLE, params={"salt": salt}).to_arrow_table()
