"""The links that hold a body together, and the bodies that it is related to."""

from dataclasses import dataclass, field

from duckdb import DuckDBPyConnection

from ftc_assets.queries.bodies import Body, Record, linked_rows
from ftc_assets.storage.database import literal_list, records

MOST_RELATIVES_LISTED = 100


@dataclass(frozen=True)
class Relations:
    """A relative has `id` (its preferred one), `name`, `active`, `description`, `date` and `source`."""

    links: list[Record] = field(default_factory=list)
    """The `same_as` rows of `organisation_links` that hold the body together."""
    parents: list[Record] = field(default_factory=list)
    children: list[Record] = field(default_factory=list)
    successors: list[Record] = field(default_factory=list)
    predecessors: list[Record] = field(default_factory=list)
    unlisted: dict[str, int] = field(default_factory=dict)
    """For each kind of relative with more than `MOST_RELATIVES_LISTED` links, how many were left out."""


def relations(database: DuckDBPyConnection, body: Body) -> Relations:
    ids = literal_list(body.ids)
    links = records(
        database,
        f"""
        FROM organisation_links WHERE organisation_id_a IN ({ids})
        UNION
        FROM organisation_links WHERE organisation_id_b IN ({ids})
        ORDER BY organisation_id_a, organisation_id_b, relationship, source
        """,
    )
    others: dict[str, list[tuple[str, Record]]] = {}
    for link in links:
        a, b = link["organisation_id_a"], link["organisation_id_b"]
        if link["relationship"] != "same_as" and not (a in body.ids and b in body.ids):
            as_a, as_b = ("children", "parents") if link["relationship"] == "parent" else ("successors", "predecessors")
            kind, other = (as_a, b) if a in body.ids else (as_b, a)
            others.setdefault(kind, []).append((other, link))

    listed = {kind: pairs[:MOST_RELATIVES_LISTED] for kind, pairs in others.items()}
    wanted = {other for pairs in listed.values() for other, _ in pairs}
    known = {row["org_id"]: row for row in linked_rows(database, "preferred_id, name, active", wanted)}
    return Relations(
        links=[link for link in links if link["relationship"] == "same_as"],
        unlisted={kind: left for kind, pairs in others.items() if (left := len(pairs) - len(listed[kind]))},
        **{kind: _relatives(pairs, known) for kind, pairs in listed.items()},
    )


def _relatives(pairs: list[tuple[str, Record]], known: dict[str, Record]) -> list[Record]:
    relatives: dict[str, Record] = {}
    for other, link in pairs:
        body = known[other]
        about = {"id": body["preferred_id"], "name": body["name"], "active": body["active"]}
        relatives.setdefault(about["id"], about | {name: link[name] for name in ("description", "date", "source")})
    return list(relatives.values())
