"""Finds bodies by their present or former names, or by an id."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.linkage import search_tables
from ftc_assets.linkage.search_tables import NOISE_WORDS
from ftc_assets.queries.bodies import BODY_TABLES, Body, find_bodies
from ftc_assets.schema.linkage import OTHER_NAME
from ftc_assets.schema.search import TABLES as INDEX
from ftc_assets.search.filters import Filters
from ftc_assets.storage.database import literal, records

__all__ = ["NO_FILTERS", "SEARCH_TABLES", "Filters", "Hit", "Results", "search"]

SEARCH_TABLES = (*INDEX, *BODY_TABLES, OTHER_NAME)
"""The tables that `search` reads."""
MOST_WORDS = 40
_SHORTEST_PREFIX = {"body": 2, "company": 3}
"""Unless one word is this long, words must match whole: a tenth of all names would match otherwise."""
_MAY_BE_AN_ID = re.compile(r"(?i)[a-z]{2}-[a-z]+-.+|(?=.{5})(?:[a-z]{1,4}[ .]?)?\d[\w./-]*")

Hit = dict[str, Any]
"""`id`, `name`, `matched_name` (if not the present one), `active`, `type`, `types`, `register`, `town`, `postcode`
and `income`."""


@dataclass(frozen=True)
class Results:
    total: int
    hits: list[Hit]


NO_FILTERS = Filters()


def search(
    database: DuckDBPyConnection, text: str, filters: Filters = NO_FILTERS, limit: int = 20, offset: int = 0
) -> Results:
    """One hit for each body that has a name in which every word of the text begins a word, best first.

    An id gives its bodies, whatever the filters. No text gives all the registers' bodies, live and large ones first.
    """
    text = text.strip()
    if _MAY_BE_AN_ID.fullmatch(text) and (bodies := [body for body in find_bodies(database, text) if body.records]):
        return Results(len(bodies), [_hit_for(body) for body in bodies[offset : offset + limit]])
    words = _words(database, text)
    if text and not words:
        return Results(0, [])
    with _index(database, words) as index:
        results = _search(index, words, filters, limit, offset)
        # Someone who is typing "Harbour Lim" has begun a word that the index leaves out.
        if not results.total and len(words) > 1 and any(noise.startswith(words[-1]) for noise in NOISE_WORDS):
            return _search(index, words[:-1], filters, limit, offset)
        return results


def _words(database: DuckDBPyConnection, text: str) -> list[str]:
    printable = text.encode(errors="replace").decode()
    (row,) = records(database, f"SELECT {search_tables.all_words('$text')} AS words", text=printable)
    typed = [word for word in row["words"] if word]
    if len(typed) > MOST_WORDS:
        raise FtcError(f"The text has {len(typed):,} words, and a search takes at most {MOST_WORDS}.")
    return [word for word in typed if word not in NOISE_WORDS] or typed


@contextmanager
def _index(database: DuckDBPyConnection, words: list[str]) -> Iterator[DuckDBPyConnection]:
    """The stored index or, while that is missing or out of date, as much of one as these words need."""
    if database.execute("SELECT 1 FROM body_word LIMIT 1").fetchall():
        yield database
        return
    with database.cursor() as cursor:
        for table, query in search_tables.partial_index(max(words[:-1] or words, key=len, default="")).items():
            cursor.execute(f"CREATE TEMP TABLE {table.name} AS {query}")
        yield cursor


def _search(database: DuckDBPyConnection, words: list[str], filters: Filters, limit: int, offset: int) -> Results:
    if words:
        rarest = _rarest(database, words)
        matches = _matches("body", words, rarest, filters.active, filters.of_bodies())
        if (of_companies := filters.of_companies(database)) is not None:
            companies = _matches("company", words, rarest, filters.active, of_companies)
            matches = f"({matches}) UNION ALL FROM ({companies}) ANTI JOIN covered_company USING (entry)"
    else:
        condition = " AND ".join([_is_active(filters.active), *filters.of_bodies()])
        matches = f"SELECT 'body' AS tier, entry, 0 AS merit, 1 AS name_number FROM body_entry WHERE {condition}"
    page = f"FROM hit ORDER BY merit, tier, entry LIMIT {limit:d} OFFSET {offset:d}"
    ((total, found),) = database.execute(f"""
        WITH hit AS MATERIALIZED ({matches})
        SELECT (SELECT count(*) FROM hit), list((tier, entry, name_number) ORDER BY merit, tier, entry) FROM ({page})
    """).fetchall()
    return Results(total, _hits(database, found or []))


def _matches(tier: str, words: list[str], rarest: int, active: bool | None, conditions: list[str]) -> str:
    """For each entry that matches, its best name and that name's merit, of which less is better."""
    whole_only = max(map(len, words)) < _SHORTEST_PREFIX[tier]
    ranges = [f"word = {literal(word)}" if whole_only else _beginning_with(word) for word in words]

    def bits(tests: Iterable[str]) -> str:
        return " + ".join(f"if({test}, {1 << n}::BIGINT, 0)" for n, test in enumerate(tests))

    occurrences = f"""
        SELECT entry, name_number, length, active, {bits(ranges)} AS found,
            {bits(f"word = {literal(word)}" for word in words)} AS whole,
            found & (1::BIGINT << least(position - 1, {MOST_WORDS})) AS in_place
        FROM {tier}_word WHERE ({" OR ".join(ranges)}) AND {_is_active(active)}
    """
    if len(words) > 1:
        occurrences = f"FROM ({occurrences}) SEMI JOIN (FROM {tier}_word WHERE {ranges[rarest]}) USING (entry)"
    if condition := " AND ".join(conditions):
        occurrences = f"FROM ({occurrences}) SEMI JOIN (FROM {tier}_entry WHERE {condition}) USING (entry)"
    every = (1 << len(words)) - 1
    # The gravest first, as each outweighs all those after it.
    faults = (
        f"bit_or(whole) <> {every} OR length <> {len(words)}",
        str(tier == "company"),
        "NOT active",
        f"bit_or(in_place) <> {every}",
        "name_number > 1",
        f"bit_or(whole) <> {every}",
    )
    merit = " + ".join(f"({fault})::INTEGER * {1 << n}" for n, fault in enumerate(reversed(faults)))
    # Nothing says which company is the larger, so the shorter name goes first.
    brevity = "least(length, 99)" if tier == "company" else "0"
    # One number holds merit and name, so that a single min() gives the best name.
    return f"""
        SELECT '{tier}' AS tier, entry, min(ranking) // 1000000 AS merit, min(ranking) % 1000000 AS name_number
        FROM (
            SELECT entry, (({merit}) * 100 + {brevity})::BIGINT * 1000000 + name_number AS ranking
            FROM ({occurrences}) GROUP BY entry, name_number, length, active HAVING bit_or(found) = {every}
        )
        GROUP BY entry
    """


def _beginning_with(word: str) -> str:
    return f"word >= {literal(word)} AND word < {literal(word + chr(sys.maxunicode))}"


def _is_active(wanted: bool | None) -> str:
    return "true" if wanted is None else f"active = {wanted}"


def _rarest(database: DuckDBPyConnection, words: list[str]) -> int:
    """The position of the word that fewest bodies have, and so probably fewest companies."""
    if len(words) == 1:
        return 0
    counts = " UNION ALL ".join(
        f"SELECT count(*), {-len(word)}, {n} FROM body_word WHERE {_beginning_with(word)}"
        for n, word in enumerate(words)
    )
    return int(min(database.execute(counts).fetchall())[2])


def _hits(database: DuckDBPyConnection, found: list[tuple[str, int, int]]) -> list[Hit]:
    particular = {
        "body": "types, register, town, postcode, income",
        "company": "['Registered Company', type] AS types, 'companies' AS register, town, postcode, NULL AS income",
    }
    entries: dict[tuple[str, int], Hit] = {}
    for tier, columns in particular.items():
        if numbers := ", ".join(str(entry) for its_tier, entry, _ in found if its_tier == tier):
            query = f"SELECT entry, id, names, active, type, {columns} FROM {tier}_entry WHERE entry IN ({numbers})"
            entries |= {(tier, row.pop("entry")): row for row in records(database, query)}
    hits = []
    for tier, entry, name_number in found:
        row = entries[tier, entry]
        names = row.pop("names")
        matched = names[name_number - 1] if name_number > 1 else None
        hits.append({"id": row["id"], "name": names[0], "matched_name": matched, **row})
    return hits


def _hit_for(body: Body) -> Hit:
    record = body.records[0]
    return {
        "id": body.id,
        "name": body.name,
        "matched_name": None,
        "active": body.active,
        "type": record["organisationTypePrimary"],
        "types": sorted({kind for one in body.records for kind in one["organisationType"] or () if kind}),
        "register": record["spider"],
        "town": record["addressLocality"],
        "postcode": record["postalCode"],
        "income": max((one["latestIncome"] for one in body.records if one["latestIncome"] is not None), default=None),
    }
