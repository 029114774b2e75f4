"""Finds funding programmes."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.queries.funding_changes import PERSONAL, programme_history
from ftc_assets.queries.passages import with_rows_as_paragraphs
from ftc_assets.schema.funding import FUNDING_PROGRAMME, LONG_TEXTS
from ftc_assets.sources.foerderdatenbank.categories import (
    APPLICANTS,
    AREA,
    LOCATION,
    NATIONWIDE,
    TYPE,
    Category,
    spelling_key,
    without_umlauts,
)
from ftc_assets.sources.foerderdatenbank.markup import one_line, outline
from ftc_assets.storage.database import column_list, literal_list, records

MOST_WORDS = 30
FILTERS = {"region": LOCATION, "funding_type": TYPE, "applicant": APPLICANTS, "area": AREA}
SUMMARY_COLUMNS = (
    *("id_url", "title", "funding_type", "funding_location", "eligible_applicants"),
    *("status_note", "deleted", "url", "id_hash"),
)

_QUOTES = '"„“”»«'
_PHRASE = re.compile(f"[{_QUOTES}]([^{_QUOTES}]+)[{_QUOTES}]")
_PUNCTUATION = f"{_QUOTES}'‚‘’,;"


@dataclass(frozen=True)
class Wanted:
    """The programmes that someone cares about."""

    labels: Mapping[str, str]
    """By the names in `FILTERS`."""
    nationwide: bool = True
    """Programmes that are offered everywhere count for any region."""

    @classmethod
    def of(cls, database: DuckDBPyConnection, nationwide: bool = True, **given: str | None) -> "Wanted":
        return cls({name: _label(database, FILTERS[name], value) for name, value in given.items() if value}, nationwide)

    @property
    def condition(self) -> str:
        conditions = ["true"]
        for name, label in self.labels.items():
            accepted = [label, NATIONWIDE] if name == "region" and self.nationwide else [label]
            conditions.append(f"list_has_any({FILTERS[name].column}, [{literal_list(accepted)}])")
        return " AND ".join(conditions)


class FoundProgrammes(NamedTuple):
    rows: list[dict[str, Any]]
    warning: str | None


def search_programmes(
    database: DuckDBPyConnection, text: str, wanted: Wanted, include_deleted: bool = False
) -> FoundProgrammes:
    """Programmes that hold every word and quoted phrase, best first; or if none has the phrases, those with the words.

    A region's own come before the nationwide ones.
    """
    text = without_umlauts(one_line(text) or "")
    words = list(dict.fromkeys(filter(None, (word.strip(_PUNCTUATION) for word in text.split()))))
    if len(words) > MOST_WORDS:
        raise FtcError(f"A search can have at most {MOST_WORDS} words.")
    conditions = [wanted.condition, "true" if include_deleted else "NOT deleted"]
    conditions += [f"contains(everything, $words[{number}])" for number in range(1, len(words) + 1)]
    rows = records(
        database,
        f"""
        SELECT
            {column_list(SUMMARY_COLUMNS)},
            len([phrase FOR phrase IN $phrases::VARCHAR[] IF NOT contains(everything, phrase)]) = 0 AS has_phrases
        FROM funding_search
        WHERE {" AND ".join(conditions)}
        ORDER BY
            len([word FOR word IN $words::VARCHAR[] IF contains(heading, word)]) DESC,
            list_contains(funding_location, $region::VARCHAR) DESC, heading, id_url
        """,
        words=words,
        phrases=[phrase.strip() for phrase in _PHRASE.findall(text)],
        region=wanted.labels.get("region"),
    )
    exact = [row for row in rows if row.pop("has_phrases")]
    if exact or not rows:
        return FoundProgrammes(exact, None)
    return FoundProgrammes(rows, "No programme has those words together. These have them apart.")


def as_outline(html: str) -> str:
    return outline(with_rows_as_paragraphs(html))


def find_programme(
    database: DuckDBPyConnection,
    identifier: str,
    withheld: Collection[str] = PERSONAL,
    convert: Callable[[str], str] = as_outline,
) -> dict[str, Any] | None:
    """By `id_hash`, `id_url` or URL. Its long texts' HTML goes through `convert`; `history` lists its changes."""
    shown = column_list(name for name in FUNDING_PROGRAMME.names if name not in withheld)
    found = records(
        database,
        f"SELECT {shown} FROM funding_programme WHERE lower($id) IN (id_hash, id_url, lower(url))",
        id=identifier.strip().partition("#")[0].partition("?")[0],
    )
    if not found:
        return None
    texts = {name: found[0][name] and convert(found[0][name]) for name in LONG_TEXTS}
    return {**found[0], **texts, "history": programme_history(database, found[0]["id_hash"], withheld)}


def _label(database: DuckDBPyConnection, category: Category, value: str) -> str:
    """The label that the user means, by any spelling of it or by a part of only that one."""
    if label := category.label(value):
        return label
    in_use = records(database, f"SELECT DISTINCT unnest({category.column}) AS label FROM funding_programme")
    labels: list[str] = sorted({*category.labels, *(row["label"] for row in in_use)})
    fitting = [label for label in labels if spelling_key(value) in spelling_key(label)]
    if len(fitting) != 1 and value not in labels:
        raise FtcError(f"'{value}' does not name one {category.heading}. Choose from: {'; '.join(fitting or labels)}.")
    return value if value in labels else fitting[0]
