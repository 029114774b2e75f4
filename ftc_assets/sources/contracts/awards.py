"""From processes to rows for their awards, and for the buyer and suppliers of each."""

import json
from collections.abc import Iterable
from datetime import date, timedelta

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets import sdk
from ftc_assets.ids import possible_ids
from ftc_assets.sources.contracts.release import structure

_OTHER_REGISTERS = "CHC|SC|NIC|NHS|UKPRN|MPR|LAE|GOR"
_PPONS_OF_ANY_WITHHELD_SUPPLIER = ("GB-PPON-PBXY-3232-WNHZ", "GB-PPON-PGYY-2165-QXNQ")
_MACROS = """
    CREATE MACRO day_of(text) AS try_cast(text[:10] AS DATE);
    CREATE MACRO within(day, latest) AS if(day BETWEEN DATE '1990-01-01' AND latest, day, NULL);
    CREATE MACRO amount_of(value) AS try_cast(try_cast(value.amount AS DOUBLE) AS DECIMAL(18, 2));
    CREATE MACRO notices(documents) AS [one.url FOR one IN documents IF one.url IS NOT NULL];
    CREATE MACRO is_a_market(documents) AS coalesce(
        len(list_filter(documents, lambda one: one.noticeType IN ('UK13', 'UK14', 'UK15', 'UK16'))) > 0, false
    );
    CREATE MACRO ids_of(party) AS upper(concat_ws('|',
        party.identifier.scheme || '-' || party.identifier.id,
        array_to_string(list_transform(party.additionalIdentifiers, lambda one: one.scheme || '-' || one.id), '|'),
        party.id
    ));
"""
_PROCESSES = f"""
    CREATE OR REPLACE TEMP TABLE process AS
    SELECT row_number() OVER () + $before AS process, unnest(from_json(release, '{json.dumps(structure())}')) FROM batch
"""
# Joining a dynamic market is published as an award, but wins nothing.
_AWARDS = """
    CREATE OR REPLACE TEMP TABLE won AS
    FROM (
        SELECT
            process, ocid, tender.title AS tender_title, within(day_of(date), getvariable('latest')) AS published,
            tender.techniques.hasFrameworkAgreement::VARCHAR = 'true' AS framework,
            generate_subscripts(awards, 1) AS place, unnest(awards) AS award
        FROM process WHERE NOT is_a_market(tender.documents)
    )
    QUALIFY place = max(place) OVER (PARTITION BY process, coalesce(award.id, '#' || place))
        AND len(award.suppliers) > 0 AND NOT is_a_market(award.documents)
        AND coalesce(lower(award.status), '') NOT IN ('cancelled', 'unsuccessful')
"""
_AWARD_ROWS = r"""
    WITH signed AS (
        SELECT
            process, "contract".awardID AS id, max(amount_of("contract".value)) AS largest,
            try_cast(sum(amount_of("contract".value)) AS DECIMAL(18, 2)) AS total,
            min("contract".value.currency) AS currency, max("contract".value.currency) <> currency AS is_mixed,
            min(day_of("contract".dateSigned)) AS day, min("contract".title) AS title,
            min(day_of("contract".period.startDate)) AS starts, max(day_of("contract".period.endDate)) AS ends,
            max(notices("contract".documents)[-1]) AS url
        FROM (SELECT process, unnest(contracts) AS "contract" FROM process) GROUP BY process, id
    )
    SELECT
        won.process, place, ocid, coalesce(award.id, '#' || place) AS award_id,
        CASE ocid[:11] WHEN 'ocds-b5fd17' THEN 'Contracts Finder' WHEN 'ocds-h6vhtk' THEN 'Find a Tender' END
            AS service,
        coalesce(nullif(trim(award.title), ''), tender_title, signed.title) AS title,
        coalesce(published + 366, getvariable('latest')) AS latest,
        coalesce(within(day_of(award.date), latest), within(signed.day, latest), published) AS awarded,
        lower(award.status) AS status,
        coalesce(signed.starts, day_of(award.contractPeriod.startDate)) AS starts,
        coalesce(signed.ends, day_of(award.contractPeriod.endDate)) AS ends,
        if(largest IS NULL, amount_of(award.value), if(is_mixed, NULL, total)) AS value,
        if(value IS NULL, NULL, upper(coalesce(if(largest IS NULL, award.value.currency, signed.currency), 'GBP')))
            AS currency,
        coalesce(largest, value) AS largest,
        framework, published, award.relatedLots AS lots,
        coalesce(
            'https://www.find-tender.service.gov.uk/Notice/' || nullif(regexp_extract(award.id, '^\d{6}-20\d\d'), ''),
            notices(award.documents)[1]
        ) AS notice,
        coalesce(
            if(largest IS NULL, NULL, signed.url), notices(award.documents)[-1], signed.url, notice,
            CASE service
                WHEN 'Contracts Finder' THEN 'https://www.contractsfinder.service.gov.uk/Published/OCDS/Record/'
                WHEN 'Find a Tender' THEN 'https://www.find-tender.service.gov.uk/api/1.0/ocdsRecordPackages/'
            END || url_encode(ocid)
        ) AS url
    FROM won LEFT JOIN signed ON signed.process = won.process AND signed.id = award.id
"""
_DETAILS = "party.id, party.name, party.address.postalCode AS postcode, ids_of(party) AS ids"
# The buyer is at place 0. In the layout of 2020 there are no `parties`, and each mention has its own details.
# Where parties share an id, a mention takes the one with its name.
_PARTY_ROWS = f"""
    WITH mention AS (
        SELECT process, place, position, {_DETAILS}
        FROM (
            SELECT process, place, generate_subscripts(award.suppliers, 1) AS position, unnest(award.suppliers) AS party
            FROM won
            UNION ALL SELECT process, 0, 0, buyer FROM process
        )
    ),
    listed AS (SELECT process, {_DETAILS} FROM (SELECT process, unnest(parties) AS party FROM process)),
    described AS (
        SELECT
            process, place, position, id, coalesce(mention.name, listed.name) AS name,
            coalesce(mention.postcode, listed.postcode) AS postcode, concat_ws('|', listed.ids, mention.ids) AS ids
        FROM mention LEFT JOIN listed USING (process, id)
        QUALIFY 1 = row_number() OVER (
            PARTITION BY process, place, id, mention.name
            ORDER BY position, listed.name IS DISTINCT FROM mention.name, listed.postcode, listed.ids
        )
    )
    SELECT
        * EXCLUDE (ids),
        regexp_extract(ids, 'GB-COH-(?:GB-COH-)?([^|]+)', 1) AS company,
        regexp_extract(ids, 'GB-(?:{_OTHER_REGISTERS})-[^|]+') AS other,
        regexp_extract(ids, 'GB-PPON-[A-Z0-9-]+') AS ppon
    FROM described
"""


def flatten(database: DuckDBPyConnection, batches: Iterable[pa.Table], seen_on: date) -> None:
    """Make the tables `award` and `party` from batches of processes."""
    database.execute(_MACROS)
    database.execute("SET VARIABLE latest = $day", {"day": seen_on + timedelta(days=366)})
    done = 0
    for batch in batches:
        database.register("batch", batch)
        database.execute(_PROCESSES, {"before": done})
        database.execute(_AWARDS)
        awards, parties = (database.sql(query).to_arrow_table() for query in (_AWARD_ROWS, _PARTY_ROWS))
        titles = _words(awards, "title")
        for name, rows in (("award", _with(awards, title=titles)), ("party", _cleaned(parties))):
            database.register("rows", rows)
            database.execute(f"CREATE TABLE IF NOT EXISTS {name} AS FROM rows LIMIT 0; INSERT INTO {name} FROM rows")
        done += len(batch)


def _cleaned(parties: pa.Table) -> pa.Table:
    is_withheld = _text(parties, "ppon").isin(_PPONS_OF_ANY_WITHHELD_SUPPLIER)
    company = sdk.org_id("GB-COH", sdk.stated_company_number(_text(parties, "company")))
    other = sdk.values.each_distinct(_text(parties, "other"), lambda typed: next(iter(possible_ids(typed)), None))
    org_id = company.fillna(other).mask(is_withheld)
    return _with(
        parties.drop_columns(["company", "other"]),
        name=_words(parties, "name").fillna(org_id),
        postcode=sdk.values.postcode(_text(parties, "postcode")).mask(is_withheld),
        org_id=org_id,
        ppon=_text(parties, "ppon").mask(is_withheld),
    )


def _words(table: pa.Table, column: str) -> sdk.values.Values:
    """The column on one line, and without NULs, which PostgreSQL cannot store."""
    return sdk.values.one_line(_text(table, column).str.replace("\0", ""))


def _text(table: pa.Table, column: str) -> sdk.values.Values:
    return sdk.values.to_series(sdk.values.trimmed(table[column].cast(pa.large_string())), pd.RangeIndex(len(table)))


def _with(table: pa.Table, **columns: sdk.values.Values) -> pa.Table:
    kept = {name: table[name] for name in table.column_names}
    return pa.table(kept | {name: sdk.values.to_text(values) for name, values in columns.items()})
