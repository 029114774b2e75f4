"""A group: a body, and all that are below it today."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from ftc_assets.queries.bodies import BODY_TABLES, Record, linked_rows, one_body
from ftc_assets.schema.groups import COMPANY_ID, OWN_GROUP, OWNERSHIP
from ftc_assets.storage.database import literal_list, records
from ftc_assets.storage.manifest import Manifest
from ftc_assets.wording import counted

GROUP_TABLES = (*BODY_TABLES, OWNERSHIP)
"""The tables that these queries read."""
_COMPANY_ID = re.compile(COMPANY_ID)


@dataclass(frozen=True)
class Group:
    head_id: str
    """The id under which the head is, or would be, in `group_member`."""
    members: list[Record]
    """Each one's `id`, `name`, `depth`, `below` and `basis`, in the order of the tree. The head is first."""
    member_of: dict[str, str]
    """For every id of every member, the one that it goes by."""
    top: Record | None
    """The row of `group_member` for the top of the wider group, if the head is not that."""
    holders: list[Record]
    """The head's rows of `ownership`."""
    stakes: int
    """The companies outside it in which a member has a stake."""

    @property
    def name(self) -> str:
        return str(self.members[0]["name"] or self.members[0]["id"])

    @property
    def ids(self) -> list[str]:
        return list(self.member_of)


def own_group_id(name: str) -> str:
    return OWN_GROUP + "-".join(re.findall(r"\w+", name.upper().removeprefix(OWN_GROUP)))


def find_group(database: DuckDBPyConnection, typed: str) -> Group:
    """The group that a body heads, however its id is spelt, or the one that a user saved under that name."""
    if heads := _places(database, [own_group_id(typed)]):
        head_ids, name = [heads[0]["org_id"]], heads[0]["name"]
    else:
        body = one_body(database, typed)
        head_ids, name = body.ids, body.name
        heads = _places(database, head_ids)
    rows = [row for head in heads for row in _from_the_head_down(database, head)]
    alone = {"id": head_ids[0], "name": name, "depth": 0, "below": 0, "basis": None}
    members = list({row["id"]: row for row in rows}.values()) or [alone]
    member_of = {member["id"]: member["id"] for member in members}
    member_of |= {
        one: row["org_id"] for row in linked_rows(database, "linked_ids", member_of) for one in row["linked_ids"]
    }
    member_of |= dict.fromkeys(head_ids, members[0]["id"])
    listed = literal_list(member_of)
    ((stakes,),) = database.sql(
        f"""
        SELECT count(DISTINCT child_id) FROM ownership
        WHERE relationship = 'stake' AND owner_id IN ({listed}) AND child_id NOT IN ({listed})
        """
    ).fetchall()
    tops = _places(database, [head["top_id"] for head in heads if head["depth"]])
    holders = records(database, f"FROM ownership WHERE child_id IN ({literal_list(head_ids)}) ORDER BY owner_name")
    head_id = heads[0]["org_id"] if heads else next(filter(_COMPANY_ID.fullmatch, head_ids), head_ids[0])
    return Group(head_id, members, member_of, next(iter(tops), None), holders, stakes)


def ranking_note(manifest: Manifest) -> str:
    return f"{_whose_owners(manifest)} Names that are matched to no body are left out."


def _whose_owners(manifest: Manifest) -> str:
    if load := manifest.dataset("ownership/parsed").load:
        return f"Groups go by today's owners, as filed by {load.data_date}, whoever owned a company earlier."
    return "Companies' owners are not loaded. `ftc run ownership` fetches them (2.5 GB)."


def group_notes(manifest: Manifest, group: Group) -> Iterator[str]:
    """Sentences on whose owners were used, and on what lies outside the group."""
    yield f"{group.name} has {counted(len(group.members) - 1, 'member')} below it. {_whose_owners(manifest)}"
    if decided := sum(member["basis"] == "decision" for member in group.members):
        yield f"Your decisions placed {counted(decided, 'member')}. `ftc group` lists them."
    majorities = [holder["owner_name"] or "one with no name" for holder in group.holders if _ends_the_chain(holder)]
    if group.top:
        yield f"It is part of the group of {group.top['name']}. For all of that, give the id {group.top['org_id']}."
    elif len(majorities) > 1:
        yield f"It has no parent, as each of these is filed as controlling it: {'; '.join(majorities)}."
    elif majorities:
        yield f"Its parent, {majorities[0]}, is abroad or was not found, so that one's other companies are left out."
    if group.stakes:
        yield f"Left out, as members have only a stake in them: {counted(group.stakes, 'company', 'companies')}."


def _ends_the_chain(holder: Record) -> bool:
    return bool(holder["control"] == "majority" if holder["relationship"] == "stake" else not holder["owner_id"])


def _places(database: DuckDBPyConnection, ids: list[str]) -> list[Record]:
    return records(database, f"FROM group_member WHERE org_id IN ({literal_list(ids)}) ORDER BY depth, org_id")


def _from_the_head_down(database: DuckDBPyConnection, head: Record) -> list[Record]:
    query = """
        SELECT body_id AS id, name, depth, below, basis FROM group_member
        WHERE top_id = $top AND position BETWEEN $first AND $first + $below ORDER BY position
    """
    return records(database, query, top=head["top_id"], first=head["position"], below=head["below"])
