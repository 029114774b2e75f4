"""Finds bodies by their present or former names, or by an id."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from ftc_assets.analysis.bodies import BODY_TABLES, Body, find_bodies
from ftc_assets.errors import FtcError
from ftc_assets.linkage import name_index
from ftc_assets.linkage.name_index import NOISE_WORDS
from ftc_assets.schema.linkage import OTHER_NAME
from ftc_assets.schema.search import TABLES as INDEX
from ftc_assets.storage.database import literal, records

SEARCH_TABLES = (*INDEX, *BODY_TABLES, OTHER_NAME)
"""The tables that `search` reads."""
MOST_WORDS = 40
_SHORTEST_LONE_PREFIX = 2
_MAY_BE_AN_ID = re.compile(r"(?i)[a-z]{2}-[a-z]+-.+|(?=.{5})(?:[a-z]{1,4}[ .]?)?\d[\w./-]*")

Hit = dict[str, Any]
"""`id`, `name`, `matched_name` (if not the present one), `active`, `type`, `types`, `register`, `town`, `postcode`
and `income`."""


@dataclass(frozen=True)
class Filters:
    """A body must meet each that is given, by any of its values and through any of its records."""

    types: Sequence[str] = ()
    """As titles or slugs: `Registered Charity` or `registered-charity`."""
    registers: Sequence[str] = ()
    areas: Sequence[str] = ()
    """GSS codes."""
    postcode: str | None = None
    """A whole postcode, or its area, district or sector: `LS`, `LS1` or `LS1 4`."""
    active: bool | None = None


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
    (row,) = records(database, f"SELECT {name_index.all_words('$text')} AS words", text=printable)
    typed = [word for word in row["words"] if word]
    if len(typed) > MOST_WORDS:
        raise FtcError(f"The text has {len(typed):,} words, and a search takes at most {MOST_WORDS}.")
    return [word for word in typed if word not in NOISE_WORDS] or typed


@contextmanager
def _index(database: DuckDBPyConnection, words: list[str]) -> Iterator[DuckDBPyConnection]:
    """The stored index or, while that is missing or out of date, as much of one as these words need."""
    if _has_rows(database, "body_entry") and (
        _has_rows(database, "company_entry") or not _has_rows(database, "company")
    ):
        yield database
        return
    with database.cursor() as cursor:
        for table, query in name_index.partial_index(max(words[:-1] or words, key=len, default="")).items():
            cursor.execute(f"CREATE TEMP TABLE {table.name} AS {query}")
        yield cursor


def _has_rows(database: DuckDBPyConnection, table: str) -> bool:
    return bool(database.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchall())


def _search(database: DuckDBPyConnection, words: list[str], filters: Filters, limit: int, offset: int) -> Results:
    of_bodies, of_companies = _conditions(filters)
    if words:
        tiers = [_matches(database, "body", words, of_bodies)]
        if of_companies is not None:
            tiers.append(
                f"FROM ({_matches(database, 'company', words, of_companies)}) ANTI JOIN covered_company USING (entry)"
            )
        matches = " UNION ALL ".join(f"({tier})" for tier in tiers)
    else:
        matches = (
            f"SELECT 'body' AS tier, entry, 0 AS merit, 1 AS name_number FROM body_entry WHERE {of_bodies or 'true'}"
        )
    page = f"FROM hit ORDER BY merit, tier, entry LIMIT {limit:d} OFFSET {offset:d}"
    ((total, found),) = database.execute(f"""
        WITH hit AS MATERIALIZED ({matches})
        SELECT (SELECT count(*) FROM hit), list((tier, entry, name_number) ORDER BY merit, tier, entry) FROM ({page})
    """).fetchall()
    return Results(total, _hits(database, found or []))


def _matches(database: DuckDBPyConnection, tier: str, words: list[str], condition: str) -> str:
    """For each entry that matches, its best name and that name's merit, of which less is better."""
    ranges = [_beginning_with(word, alone=len(words) == 1) for word in words]
    occurrences = " UNION ALL ".join(
        f"""
        SELECT entry, name_number, length, active, {1 << n}::BIGINT AS found,
            if(word = {literal(word)}, found, 0) AS whole, if(position = {n + 1}, found, 0) AS in_place
        FROM {tier}_word WHERE {ranges[n]}
        """
        for n, word in enumerate(words)
    )
    if len(words) > 1:
        rarest = f"SELECT entry FROM {tier}_word WHERE {_rarest(database, tier, ranges)}"
        occurrences = f"FROM ({occurrences}) SEMI JOIN ({rarest}) USING (entry)"
    if condition:
        occurrences = f"FROM ({occurrences}) SEMI JOIN (FROM {tier}_entry WHERE {condition}) USING (entry)"
    every = (1 << len(words)) - 1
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
    return f"""
        SELECT '{tier}' AS tier, entry, min(ranking) // 1000000 AS merit, min(ranking) % 1000000 AS name_number
        FROM (
            SELECT entry, (({merit}) * 100 + {brevity})::BIGINT * 1000000 + name_number AS ranking
            FROM ({occurrences}) GROUP BY entry, name_number, length, active HAVING bit_or(found) = {every}
        )
        GROUP BY entry
    """


def _beginning_with(word: str, alone: bool) -> str:
    if alone and len(word) < _SHORTEST_LONE_PREFIX:
        return f"word = {literal(word)}"
    return f"word >= {literal(word)} AND word < {literal(word + chr(0x10FFFF))}"


def _rarest(database: DuckDBPyConnection, tier: str, ranges: list[str]) -> str:
    counts = " UNION ALL ".join(f"SELECT count(*), {n} FROM {tier}_word WHERE {one}" for n, one in enumerate(ranges))
    position: int = min(database.execute(counts).fetchall())[1]
    return ranges[position]


def _conditions(filters: Filters) -> tuple[str, str | None]:
    """SQL over `body_entry`, and over `company_entry` unless no company can meet the filters."""

    def listed(values: Sequence[str]) -> str:
        return f"[{', '.join(literal(re.sub('[^ -~]', ' ', value).strip()) for value in values)}]"

    bodies, companies = [], []
    if filters.active is not None:
        bodies.append(f"active = {filters.active}")
        companies.append(bodies[-1])
    if filters.types:
        slugs = f"[{name_index.slug('kind')} FOR kind IN {listed(filters.types)}]"
        bodies.append(f"list_has_any(type_slugs, {slugs})")
        companies.append(f"list_has_any(['registered-company', {name_index.slug('type')}], {slugs})")
    if filters.postcode:
        pattern = literal(_postcode_pattern(filters.postcode))
        bodies.append(f"len([one FOR one IN postcodes IF regexp_full_match(one, {pattern})]) > 0")
        companies.append(f"regexp_full_match(postcode, {pattern})")
    registers = [register.lower() for register in filters.registers]
    if registers:
        bodies.append(f"list_has_any(registers, {listed(registers)})")
    if filters.areas:
        bodies.append(f"list_has_any(areas, {listed([area.upper() for area in filters.areas])})")
    no_company = filters.areas or (registers and "companies" not in registers)
    return " AND ".join(bodies), None if no_company else " AND ".join(companies)


def _postcode_pattern(typed: str) -> str:
    district = r"[A-Z]{1,2}\d[A-Z\d]?"
    text = " ".join(typed.upper().split())
    if whole := re.fullmatch(rf"({district}) ?(\d[A-Z]{{2}})", text, re.ASCII):
        return f"{whole[1]} {whole[2]}"
    for form, rest in ((rf"{district} \d", ".*"), (district, " .*"), ("[A-Z]{1,2}", r"\d.*")):
        if re.fullmatch(form, text, re.ASCII):
            return text + rest
    raise FtcError(f"'{typed}' is not a postcode, nor the first part of one such as LS1.")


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
