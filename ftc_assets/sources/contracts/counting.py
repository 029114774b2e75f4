"""Decides which awards count, and for how much, from the tables `award` and `party`."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.sdk import INTEGER

_STANDS_FOR_MANY = (
    r"^(various|multiple|several|numerous)($| ?[-(,]| (supplier|provider|contractor))"
    r"|\b(see|refer to|as per)\b.*\b(attach|list|below|document|link|website)"
)
_TWINS_DAYS_APART = 31
_TWINS_VALUES_APART = 0.01

_NAMED = rf"""
    CREATE TABLE named AS
    WITH registered AS (
        SELECT ppon, min(org_id) AS org_id FROM party WHERE ppon IS NOT NULL GROUP BY ppon
        HAVING min(org_id) = max(org_id)
    ),
    spelling AS (
        SELECT
            name, regexp_matches(lower(name), '{_STANDS_FOR_MANY}') AS is_many,
            regexp_replace(lower(name), '\b(the|and|ltd|limited|plc|llp)\b|[^\pL\pN]+', '', 'g') AS key
        FROM (SELECT DISTINCT name FROM party)
    )
    SELECT party.* REPLACE (coalesce(party.org_id, registered.org_id) AS org_id), key, is_many
    FROM party LEFT JOIN registered USING (ppon) LEFT JOIN spelling USING (name);
    DROP TABLE party
"""
# A sum of hashes stands for a set of suppliers, in whatever order they are listed.
_FACTS = r"""
    CREATE TABLE fact AS
    WITH supplied AS (
        SELECT
            process, place, count(DISTINCT who) AS suppliers, coalesce(bool_or(is_many), false) AS is_many,
            hash(sum(DISTINCT hash(coalesce(key, id)))) AS names, hash(sum(DISTINCT who)) AS ids
        FROM (SELECT *, hash(coalesce(org_id, key, id)) AS who FROM named WHERE place > 0) GROUP BY process, place
    )
    SELECT
        award.rowid AS number, supplied.*, service, awarded, currency, framework, lots, notice,
        if(buyer.key IS NULL, NULL, hash(buyer.key)) AS buyer, buyer.postcode,
        if(title IS NULL, NULL, hash(lower(title))) AS title,
        largest <= 1 OR regexp_matches(largest::VARCHAR, '^9{7,}\.(00|99)$') AS is_placeholder,
        if(is_placeholder, NULL, value) AS value, try_cast(regexp_extract(award_id, '-(\d{1,6})$', 1) AS INT) AS serial
    FROM award JOIN supplied USING (process, place)
    LEFT JOIN (SELECT process, key, postcode FROM named WHERE place = 0) AS buyer USING (process);

    CREATE TABLE among_others AS FROM fact WHERE process IN (SELECT process FROM fact GROUP BY ALL HAVING count(*) > 1)
"""
# Each of Contracts Finder's awards is a notice, and they are numbered in turn. One notice of Find a Tender lists lots.
_REISSUES = """
    CREATE TABLE reissue AS
    SELECT number, last[2] AS counted FROM (
        SELECT
            number,
            if(service = 'Find a Tender', concat(notice[-4:], notice), printf('%09d', coalesce(serial, place)))
                AS issue,
            max((issue, number)) OVER (PARTITION BY process, names, awarded, lots, title) AS last
        FROM among_others
    )
    WHERE issue < last[1]
"""
_CEILINGS = """
    CREATE TABLE ceiling AS
    SELECT
        number,
        greatest(
            count(DISTINCT names) OVER (PARTITION BY process, value, currency),
            if(framework, count(DISTINCT names) OVER (PARTITION BY process), 1)
        ) AS sharers,
        row_number() OVER (PARTITION BY process, value, currency, names, awarded ORDER BY place) > 1 AS is_repeated
    FROM among_others ANTI JOIN reissue USING (number)
    QUALIFY value IS NOT NULL
"""
# The same buyer at about the same time, and two of: the same suppliers, the same title and nearly the same value.
# A buyer that is spelt in two ways is known by its postcode, which others may share, so then it takes all three.
_POSSIBLE_TWINS = f"""
    WITH side AS (
        SELECT *, unnest(list_distinct([names, ids, title])) AS likeness, buyer AS who
        FROM fact ANTI JOIN reissue USING (number)
        UNION ALL
        SELECT *, hash(names, title), hash(postcode) FROM fact ANTI JOIN reissue USING (number)
        WHERE postcode IS NOT NULL AND title IS NOT NULL AND value IS NOT NULL
    )
    SELECT finder.number, tender.number, finder.value IS NOT NULL AND tender.value IS NULL
    FROM (FROM side WHERE service = 'Contracts Finder') AS finder
    JOIN (FROM side WHERE service = 'Find a Tender') AS tender USING (who, likeness)
    WHERE abs(finder.awarded - tender.awarded) <= {_TWINS_DAYS_APART} AND coalesce(
        finder.currency = tender.currency AND abs(finder.value - tender.value) <= {_TWINS_VALUES_APART} * tender.value,
        finder.title = tender.title AND likeness <> tender.title
    )
    ORDER BY
        finder.buyer <> tender.buyer, likeness = tender.title, finder.title <> tender.title,
        abs(finder.value - tender.value), abs(finder.awarded - tender.awarded), finder.serial, tender.place,
        finder.number, tender.number
"""
_VERDICTS = """
    CREATE TABLE verdict AS
    SELECT
        fact.number, greatest(suppliers, sharers) AS suppliers,
        coalesce(twin.counted, onward.counted, reissue.counted) AS counted,
        CASE
            WHEN reissue.counted IS NOT NULL THEN 'reissue'
            WHEN twin.counted IS NOT NULL THEN 'twin'
            WHEN is_placeholder THEN 'placeholder'
            WHEN value IS NULL THEN 'no_value'
            WHEN is_many OR greatest(fact.suppliers, sharers) > 1 THEN 'shared'
            WHEN is_repeated THEN 'same_value'
        END AS not_counted,
        if(not_counted IS NULL, value, NULL) AS counted_value
    FROM fact LEFT JOIN reissue USING (number) LEFT JOIN ceiling USING (number) LEFT JOIN twin USING (number)
    LEFT JOIN twin AS onward ON onward.number = reissue.counted
"""
_PARTY = "named.name AS {0}_name, postcode AS {0}_postcode, org_id AS {0}_org_id, ppon AS {0}_ppon"

AWARD_ROWS = f"""
    SELECT
        ocid, award_id, service, title, {_PARTY.format("buyer")}, awarded, status, starts, ends, value, currency,
        counted_value, not_counted, counted_ocid, counted_award_id, suppliers, framework, published, url
    FROM award JOIN verdict ON number = award.rowid
    LEFT JOIN (FROM named WHERE place = 0) AS named USING (process)
    LEFT JOIN (
        SELECT rowid AS counted, ocid AS counted_ocid, award_id AS counted_award_id FROM award
        WHERE rowid IN (SELECT counted FROM verdict)
    ) USING (counted)
    ORDER BY ocid, award_id
"""
SUPPLIER_ROWS = f"""
    SELECT
        ocid, award_id, position, {_PARTY.format("supplier")}, awarded,
        if(position = 1, counted_value, NULL) AS counted_value, currency
    FROM award JOIN verdict ON number = award.rowid JOIN named USING (process, place)
    ORDER BY ocid, award_id, position
"""


def count_awards(database: DuckDBPyConnection) -> None:
    """Make the tables that `AWARD_ROWS` and `SUPPLIER_ROWS` read."""
    for statement in (_NAMED, _FACTS, _REISSUES, _CEILINGS):
        database.execute(statement)
    database.register("twin", _twins(database))
    database.execute(_VERDICTS)


def _twins(database: DuckDBPyConnection) -> pa.Table:
    """For each award that the other service has too, the one that counts: Find a Tender's, unless it has no value."""
    paired, counted = set[int](), dict[int, int]()
    for finder, tender, finder_says_more in database.execute(_POSSIBLE_TWINS).fetchall():
        if finder not in paired and tender not in paired:
            paired |= {finder, tender}
            counted |= {tender: finder} if finder_says_more else {finder: tender}
    return pa.table({"number": pa.array(counted, INTEGER), "counted": pa.array(counted.values(), INTEGER)})
