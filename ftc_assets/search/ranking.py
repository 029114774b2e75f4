"""The queries on the search index, and the order in which they give bodies."""

import sys
from collections.abc import Collection

from duckdb import DuckDBPyConnection

from ftc_assets.search.filters import Conditions, Filters
from ftc_assets.search.hits import Results, hits_at
from ftc_assets.storage.database import literal, literal_list

_BEST_FIRST = """
    is_exact DESC, is_whole DESC, large DESC, is_company, active DESC, is_in_place DESC, name_number > 1, brevity,
    standing, entry, name_number
"""
_NAMES_FOR_A_HIT = 4
"""A page nearly always lies within this many times as many of the best names, so only those are told apart by entry."""
_COMMON_FROM = 1000
"""Bodies that have a word."""
_SHORTEST_PREFIX = {"body": 2, "company": 3}
"""Unless one word is this long, words must match whole: a tenth of all names would match otherwise."""


def by_words(database: DuckDBPyConnection, words: list[str], filters: Filters, limit: int, offset: int) -> Results:
    """The bodies that have a name in which each of the words begins a word."""
    rarest = _rarest(database, words)
    tiers = filters.conditions(database).items()
    names = " UNION ALL ".join(_uncovered(tier, _names(tier, words, rarest, conditions)) for tier, conditions in tiers)
    highest = f"SELECT coalesce(max(entry), 0) FROM company_word WHERE {_beginning_with(rarest[-1])}"
    ((companies,),) = database.execute(highest).fetchall()
    for among in (f"ORDER BY {_BEST_FIRST} LIMIT {_NAMES_FOR_A_HIT * (offset + limit):d}", ""):
        # A bit for each company counts them several times faster than DISTINCT does.
        ((total, found),) = database.execute(f"""
            WITH name AS MATERIALIZED ({names})
            SELECT
                (SELECT count(DISTINCT entry) FROM name WHERE NOT is_company) + coalesce(
                    (SELECT bit_count(bitstring_agg(entry, 0, {companies})) FROM name WHERE is_company), 0
                ),
                coalesce(list((if(is_company, 'company', 'body'), entry, name_number) ORDER BY {_BEST_FIRST}), [])
            FROM (
                SELECT DISTINCT ON (is_company, entry) * FROM (FROM name {among})
                ORDER BY {_BEST_FIRST} LIMIT {limit:d} OFFSET {offset:d}
            )
        """).fetchall()
        if len(found) >= min(limit, total - offset):
            break
    return Results(total, hits_at(database, found))


def by_filters(database: DuckDBPyConnection, filters: Filters, limit: int, offset: int) -> Results:
    """The registers' bodies that meet the filters, and then the other companies."""
    total, found = 0, list[tuple[str, int, int]]()
    for tier, rows in _filtered(database, filters).items():
        ((count,),) = database.execute(f"SELECT count(*) FROM ({rows})").fetchall()
        if len(found) < limit and offset < total + count:
            page = f"ORDER BY standing, entry LIMIT {limit - len(found):d} OFFSET {max(offset - total, 0):d}"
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
    return {
        tier: _uncovered(tier, f"FROM {tier}_entry WHERE {' AND '.join([*of_words, *of_entries])}")
        for tier, (of_words, of_entries) in filters.conditions(database).items()
        if filters or tier == "body"
    }


def _uncovered(tier: str, rows: str) -> str:
    """Without the companies that a body's entry stands for."""
    return f"FROM ({rows}) ANTI JOIN covered_company USING (standing)" if tier == "company" else f"FROM ({rows})"


def _names(tier: str, words: list[str], rarest: list[str], conditions: Conditions) -> str:
    """The names in which each of the words begins a word, with the columns by which they are ranked."""
    whole_only = max(map(len, words)) < _SHORTEST_PREFIX[tier]

    def having(*chosen: str) -> str:
        tests = (f"word = {literal(word)}" if whole_only else _beginning_with(word) for word in chosen)
        return f"FROM {tier}_word WHERE ({' OR '.join(tests)}) AND {' AND '.join(conditions.of_words)}"

    likely = _within(*map(having, rarest))
    occurrences = _within(having(*words), likely) if len(words) > 1 else likely
    if meets := " AND ".join(conditions.of_entries):
        # DuckDB would gather all the entries that meet the conditions. Of bodies, that may be most.
        meets = f"if(entry IN (SELECT entry {likely}), {meets}, false)" if tier == "body" else meets
        occurrences = _within(occurrences, f"FROM {tier}_entry WHERE {meets}")
    if len(words) == 1:
        names = f"SELECT *, word = {literal(words[0])} AS is_whole, position = 1 AS is_in_place {occurrences}"
    else:
        typed = ", ".join(f"({literal(word)}, {n + 1}, {1 << n})" for n, word in enumerate(words))
        every = (1 << len(words)) - 1
        names = f"""
            SELECT
                entry, name_number, length, active, large, standing,
                bit_or(if(word = typed, bit, 0)) = {every} AS is_whole,
                bit_or(if(position = place, bit, 0)) = {every} AS is_in_place
            {occurrences} JOIN (VALUES {typed}) AS _(typed, place, bit) ON word {"=" if whole_only else "^@"} typed
            GROUP BY entry, name_number, length, active, large, standing HAVING bit_or(bit) = {every}
        """
    # Nothing says which company is the larger, so the shorter name goes first.
    return f"""
        SELECT
            entry, name_number, standing, active, is_whole, is_in_place, is_whole AND length = {len(words)} AS is_exact,
            large IS true AS large, {tier == "company"} AS is_company, if(is_company, length, 0) AS brevity
        FROM ({names})
    """


def _within(rows: str, *others: str) -> str:
    """The rows whose entry is in each of the others too."""
    return " ".join([f"FROM ({rows})", *(f"SEMI JOIN ({other}) USING (entry)" for other in others)])


def _beginning_with(word: str) -> str:
    return f"word >= {literal(word)} AND word < {literal(word + chr(sys.maxunicode))}"


def _rarest(database: DuckDBPyConnection, words: list[str]) -> list[str]:
    """The word that fewest bodies have, and so probably fewest companies. If even that is common, the next too."""
    if len(words) == 1:
        return words
    counts = " UNION ALL ".join(
        f"SELECT count(*), {-len(word)}, {literal(word)} FROM body_word WHERE {_beginning_with(word)}" for word in words
    )
    (fewest, _, first), (*_, second), *_ = sorted(database.execute(counts).fetchall())
    return [second, first] if fewest >= _COMMON_FROM else [first]
