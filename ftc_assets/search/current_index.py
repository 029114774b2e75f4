"""The search index as the store now stands. While the stored one is missing or behind, a search makes what it needs."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from duckdb import DuckDBPyConnection

from ftc_assets.linkage import search_tables
from ftc_assets.linkage.linked_bodies import linked_bodies
from ftc_assets.linkage.words import folded, may_be_filed_under, words_of
from ftc_assets.schema.linkage import LINKED_ORGANISATION
from ftc_assets.schema.organisations import ORGANISATION
from ftc_assets.schema.search import BODY_WORD, COMPANY_WORD
from ftc_assets.search.filters import Filters
from ftc_assets.storage.database import literal, literal_list, narrowed

_COMPANY_NAMES = "if(len(previous_names) > 0, name || ' ' || array_to_string(previous_names, ' '), name)"


@contextmanager
def current_index(
    database: DuckDBPyConnection, filters: Filters, word: str = "", ids: Collection[str] = ()
) -> Iterator[DuckDBPyConnection]:
    """A connection whose index has at least these ids, or else every name in which a word begins with this one."""
    if _has_rows(database, "body_type"):
        yield database
        return
    with_companies = bool(word or filters)
    temporary = {} if _has_rows(database, "company_type") else _of_companies(word, ids, with_companies)
    with database.cursor() as cursor:
        for what, query in (temporary | _of_bodies(word, ids, with_companies)).items():
            cursor.execute(f"CREATE TEMP {what} AS {query}")
        yield cursor


def _has_rows(database: DuckDBPyConnection, table: str) -> bool:
    return bool(database.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchall())


def _of_companies(word: str, ids: Collection[str], with_companies: bool) -> dict[str, str]:
    chosen = _chosen("id", _COMPANY_NAMES, word, ids) if with_companies else "false"
    return {
        "VIEW company_type": search_tables.COMPANY_TYPES,
        "TABLE company_entry": search_tables.company_entries(chosen),
        "TABLE company_word": words_of("company_entry", COMPANY_WORD),
    }


def _of_bodies(word: str, ids: Collection[str], with_companies: bool) -> dict[str, str]:
    named = f"entry IN (SELECT entry FROM company_word WHERE word ^@ {literal(word)})" if word else with_companies
    return {
        "TABLE wanted": f"""
            SELECT DISTINCT unnest(coalesce(linked_ids, [org_id])) AS id FROM (
                SELECT org_id FROM record_name WHERE {_chosen("org_id", "name", word, ids)}
                UNION ALL
                SELECT id FROM company_entry WHERE {f"id IN ({literal_list(ids)})" if ids else named}
            ) LEFT JOIN linked_organisation USING (org_id)
        """,
        "TABLE organisation": narrowed(ORGANISATION, "id IN (FROM wanted)"),
        "TABLE linked_organisation": narrowed(LINKED_ORGANISATION, "org_id IN (FROM wanted)"),
        "TABLE record_name": "FROM record_name SEMI JOIN wanted ON org_id = id",
        "TABLE linked_body": linked_bodies(successors="SELECT '' AS body, '' AS successor_id"),
        "TABLE body_entry": search_tables.body_entries(),
        "TABLE body_word": words_of("body_entry", BODY_WORD),
        "VIEW body_type": search_tables.BODY_TYPES,
        "TABLE covered_company": search_tables.COVERED_COMPANIES,
    }


def _chosen(id_column: str, names: str, word: str, ids: Collection[str]) -> str:
    if ids:
        return f"{id_column} IN ({literal_list(ids)})"
    return " OR ".join(f"contains({folded(names)}, {literal(piece)})" for piece in may_be_filed_under(word))
