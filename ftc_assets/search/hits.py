"""What search answers with."""

from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from ftc_assets.queries.bodies import Body
from ftc_assets.storage.database import records

Hit = dict[str, Any]
HIT_COLUMNS = ("id", "name", "matched_name", "active", "type", "types", "register", "town", "postcode", "income")
"""The keys of a `Hit`. It has a `matched_name` only if it was not found by its present one."""


@dataclass(frozen=True)
class Results:
    total: int
    hits: list[Hit]
    approximate: bool = False
    """No name has the words, so these are the bodies that the matcher finds nearest."""

    @property
    def exact(self) -> bool:
        """Whether some body has the words or the id."""
        return self.total > 0 and not self.approximate


def hits_at(database: DuckDBPyConnection, found: list[tuple[str, int, int]]) -> list[Hit]:
    """For each tier, entry and name number."""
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


def hit_for(body: Body, matched_name: str | None = None) -> Hit:
    record = body.records[0]
    return {
        "id": body.id,
        "name": body.name,
        "matched_name": None if matched_name == body.name else matched_name,
        "active": body.active,
        "type": record["organisationTypePrimary"],
        "types": sorted({kind for one in body.records for kind in one["organisationType"] or () if kind}),
        "register": record["spider"],
        "town": record["addressLocality"],
        "postcode": record["postalCode"],
        "income": max((one["latestIncome"] for one in body.records if one["latestIncome"] is not None), default=None),
    }
