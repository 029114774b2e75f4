"""The queries on the search index, and the order in which they give bodies."""

import sys
from collections.abc import Collection, Iterable

from duckdb import DuckDBPyConnection

from ftc_assets.search.filters import Filters
from ftc_assets.search.hits import Results, hits_at
from ftc_assets.storage.database import literal, literal_list

MOST_WORDS = 40
_BEST_FIRST = "merit, tier, standing, entry"
_STANDING = {"body": "standing", "company": "0::BIGINT"}
_SHORTEST_PREFIX = {"body": 2, "company": 3}
"""Unless one word is this long, words must match whole: a tenth of all names would match otherwise."""


def by_words(database: DuckDBPyConnection, words: list[str], filters: Filters, limit: int, offset: int) -> Results:
    """The bodies that have a name in which each of the words begins a word."""
    rarest = _rarest(database, words)
    matches = _matches(database, "body", words, rarest, filters.of_words, filters.of_bodies(database))
    if (of_companies := filters.of_companies(database)) is not None:
        companies = _matches(database, "company", words, rarest, filters.of_words, of_companies)
        matches = f"({matches}) UNION ALL FROM ({companies}) ANTI JOIN covered_company USING (entry)"
    page = f"FROM hit ORDER BY {_BEST_FIRST} LIMIT {limit:d} OFFSET {offset:d}"
    ((total, found),) = database.execute(f"""
        WITH hit AS MATERIALIZED ({matches})
        SELECT (SELECT count(*) FROM hit), list((tier, entry, name_number) ORDER BY {_BEST_FIRST}) FROM ({page})
    """).fetchall()
    return Results(total, hits_at(database, found or []))


def by_filters(database: DuckDBPyConnection, filters: Filters, limit: int, offset: int) -> Results:
    """The registers' bodies that meet the filters, and then the other companies."""
    total, found = 0, list[tuple[str, int, int]]()
    for tier, rows in _filtered(database, filters).items():
        ((count,),) = database.execute(f"SELECT count(*) FROM ({rows})").fetchall()
        if len(found) < limit and offset < total + count:
            page = f"ORDER BY {_STANDING[tier]}, entry LIMIT {limit - len(found):d} OFFSET {max(offset - total, 0):d}"
            found += database.execute(f"SELECT '{tier}', entry, 1 FROM ({rows}) {page}").fetchall()
        total += count
    return Results(total, hits_at(database, found))


def meeting(database: DuckDBPyConnection, ids: Collection[str], filters: Filters) -> set[str]:
    """Those of the ids whose entries meet the filters."""
    tiers = _filtered(database, filters).values()
    query = " UNION ALL ".join(f"SELECT id FROM ({rows}) WHERE id IN ({literal_list(ids)})" for rows in tiers)
    return {org_id for (org_id,) in database.execute(query).fetchall()}


def _filtered(database: DuckDBPyConnection, filters: Filters) -> dict[str, str]:
    """For each tier that may have some, the entries that meet the filters. With no filters, companies are left out."""
    tiers = {"body": f"FROM body_entry WHERE {' AND '.join([filters.of_words, *filters.of_bodies(database)])}"}
    if filters and (conditions := filters.of_companies(database)) is not None:
        condition = " AND ".join([filters.of_words, *conditions])
        tiers["company"] = f"FROM (FROM company_entry WHERE {condition}) ANTI JOIN covered_company USING (entry)"
    return tiers


def _matches(
    database: DuckDBPyConnection, tier: str, words: list[str], rarest: int, of_words: str, conditions: list[str]
) -> str:
    """For each entry that matches, its best name and that name's merit, of which less is better."""
    whole_only = max(map(len, words)) < _SHORTEST_PREFIX[tier]
    ranges = [f"word = {literal(word)}" if whole_only else _beginning_with(word) for word in words]

    def bits(tests: Iterable[str]) -> str:
        return " + ".join(f"if({test}, {1 << n}::BIGINT, 0)" for n, test in enumerate(tests))

    occurrences = f"""
        SELECT entry, name_number, length, active, large, {_STANDING[tier]} AS standing, {bits(ranges)} AS found,
            {bits(f"word = {literal(word)}" for word in words)} AS whole,
            found & (1::BIGINT << least(position - 1, {MOST_WORDS})) AS in_place
        FROM {tier}_word WHERE ({" OR ".join(ranges)}) AND {of_words}
    """
    if len(words) > 1:
        having_rarest = f"FROM {tier}_word WHERE {ranges[rarest]} AND {of_words}"
        occurrences = f"FROM ({occurrences}) SEMI JOIN ({having_rarest}) USING (entry)"
    every = (1 << len(words)) - 1
    # The gravest first, as each outweighs all those after it.
    faults = (
        f"bit_or(whole) <> {every} OR length <> {len(words)}",
        f"bit_or(whole) <> {every}",
        "large IS NOT true",
        str(tier == "company"),
        "NOT active",
        f"bit_or(in_place) <> {every}",
        "name_number > 1",
    )
    merit = " + ".join(f"({fault})::INTEGER * {1 << n}" for n, fault in enumerate(reversed(faults)))
    # Nothing says which company is the larger, so the shorter name goes first.
    brevity = "least(length, 99)" if tier == "company" else "0"
    # One number holds merit and name, so that a single min() gives the best name.
    matches = f"""
        SELECT
            '{tier}' AS tier, entry, min(ranking) // 1000000 AS merit, min(ranking) % 1000000 AS name_number,
            min(standing) AS standing
        FROM (
            SELECT entry, (({merit}) * 100 + {brevity})::BIGINT * 1000000 + name_number AS ranking,
                min(standing) AS standing
            FROM ({occurrences}) GROUP BY entry, name_number, length, active, large HAVING bit_or(found) = {every}
        )
        GROUP BY entry
    """
    if not conditions:
        return matches
    # Until it knows how few match, DuckDB gathers all the entries that meet the conditions, which may be millions.
    database.execute(f"CREATE OR REPLACE TEMP TABLE {tier}_match AS {matches}")
    return f"FROM {tier}_match SEMI JOIN (FROM {tier}_entry WHERE {' AND '.join(conditions)}) USING (entry)"


def _beginning_with(word: str) -> str:
    return f"word >= {literal(word)} AND word < {literal(word + chr(sys.maxunicode))}"


def _rarest(database: DuckDBPyConnection, words: list[str]) -> int:
    """The position of the word that fewest bodies have, and so probably fewest companies."""
    if len(words) == 1:
        return 0
    counts = " UNION ALL ".join(
        f"SELECT count(*), {-len(word)}, {n} FROM body_word WHERE {_beginning_with(word)}"
        for n, word in enumerate(words)
    )
    return int(min(database.execute(counts).fetchall())[2])
