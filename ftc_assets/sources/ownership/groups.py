"""Puts companies into groups, by following parents upwards."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ftc_assets import sdk
from ftc_assets.pipeline.revision import TOUCHED, Revision
from ftc_assets.pipeline.touched import Traces
from ftc_assets.schema.groups import BODY_GROUP, GROUP_MEMBER, OWNERSHIP
from ftc_assets.schema.linkage import LINKED_ORGANISATION
from ftc_assets.sources.ownership.decisions import standing_decisions
from ftc_assets.sources.ownership.owners import MEMORY_LIMIT
from ftc_assets.storage.lists import create_table
from ftc_assets.storage.patches import with_keys

READS = (OWNERSHIP, sdk.COMPANY, LINKED_ORGANISATION)
TRACES: Traces = {OWNERSHIP: ("child_id", "owner_id"), LINKED_ORGANISATION: ("org_id",)}

_NODES = """
    CREATE TEMP TABLE edge AS
    SELECT child_id AS org_id, owner_id AS parent_id, owner_name AS parent_name, 'filing' AS basis FROM ownership
    WHERE relationship = 'parent' AND owner_id IS NOT NULL AND child_id NOT IN (SELECT org_id FROM decided)
    UNION ALL SELECT *, 'decision' FROM decided WHERE parent_id IS NOT NULL;

    CREATE TEMP TABLE node AS
    WITH member AS MATERIALIZED (SELECT org_id FROM edge UNION SELECT parent_id FROM edge)
    SELECT
        row_number() OVER (ORDER BY org_id) - 1 AS number, org_id, coalesce(preferred_id, org_id) AS body_id,
        coalesce(linked.name, company.name, called) AS name
    FROM member
    LEFT JOIN (SELECT org_id, preferred_id, name FROM linked_organisation) AS linked USING (org_id)
    LEFT JOIN (SELECT id AS org_id, name FROM company WHERE id IN (FROM member)) AS company USING (org_id)
    LEFT JOIN (SELECT parent_id AS org_id, min(parent_name) AS called FROM edge GROUP BY ALL) USING (org_id)
"""
_PARENTS = """
    SELECT coalesce(parent.number, -1) AS parent
    FROM node LEFT JOIN edge USING (org_id) LEFT JOIN node AS parent ON parent.org_id = parent_id ORDER BY node.number
"""
_MEMBERS = """
    SELECT
        node.*, top.org_id AS top_id, depth, position, below,
        if(depth > 0, parent_id, NULL) AS parent_id, if(depth = 0 AND basis IS NOT NULL, 'cycle', basis) AS basis
    FROM node JOIN placed USING (number) LEFT JOIN edge USING (org_id) JOIN node AS top ON top.number = placed.top
"""


def form_groups(run: sdk.Run) -> sdk.Draft | None:
    """A person's decision beats what was filed."""
    decisions = [(one.org_id, one.parent_id, one.parent_name) for one in standing_decisions(run.store)]
    if not (decisions or run.manifest.files_of(OWNERSHIP) or run.previous.version):
        return None
    database = run.connect(memory_limit=MEMORY_LIMIT)
    create_table(database, "decided", dict.fromkeys(("org_id", "parent_id", "parent_name"), "TEXT"), decisions)
    revision = Revision(run, database)
    last = revision.last(GROUP_MEMBER)
    if revision.is_partial:
        members = f"SELECT org_id FROM ({last}) SEMI JOIN changed_linked_organisation USING (org_id)"
        if not revision.touch(f"SELECT unnest([child_id, owner_id]) FROM changed_ownership UNION ALL {members}"):
            return revision.draft("no member has changed")
        tops = f"SELECT top_id FROM ({with_keys(last, 'org_id', TOUCHED)})"
        revision.touch(f"SELECT org_id FROM ({with_keys(last, 'top_id', tops)})")
        revision.narrow({OWNERSHIP: "child_id", LINKED_ORGANISATION: "org_id"})
        database.execute(f"DELETE FROM decided WHERE org_id NOT IN ({TOUCHED})")
    database.execute(_NODES)
    placed = place_in_trees(np.asarray(database.sql(_PARENTS).fetchnumpy()["parent"]))
    database.register("placed", pa.table(placed))
    revision.save(GROUP_MEMBER, f"{_MEMBERS} ORDER BY placed.top, position")

    now = revision.saved(GROUP_MEMBER)
    bodies = f"SELECT body_id FROM node UNION ALL SELECT body_id FROM ({with_keys(last, 'org_id', TOUCHED)})"
    revision.save(
        BODY_GROUP, _of_bodies(with_keys(now, "body_id", bodies) if revision.is_partial else now, now), bodies
    )
    return revision.draft(f"{len(placed['top']):,} members of {np.count_nonzero(placed['depth'] == 0):,} groups")


def _of_bodies(members: str, tops: str) -> str:
    """A body with two company numbers may be in two groups."""
    return f"""
        SELECT DISTINCT ON (id) member.body_id AS id, top.body_id AS group_id, top.name AS group_name
        FROM ({members}) AS member JOIN ({tops}) AS top ON top.org_id = member.top_id ORDER BY id, member.org_id
    """


def place_in_trees(parents: NDArray[np.int64]) -> dict[str, NDArray[np.int64]]:
    """For nodes numbered from 0, given each one's parent or -1. A cycle is cut above its lowest number."""
    above, count = _without_cycles(parents.tolist()), len(parents)
    by_parent = np.argsort(above, kind="stable")
    starts = np.searchsorted(np.array(above)[by_parent], np.arange(count + 1)).tolist()
    children = by_parent.tolist()
    order, waiting, top, depth, below = [], children[: starts[0]], list(range(count)), [0] * count, [0] * count
    while waiting:
        order.append(node := waiting.pop())
        if (parent := above[node]) >= 0:
            top[node], depth[node] = top[parent], depth[parent] + 1
        waiting += reversed(children[starts[node] : starts[node + 1]])
    for node in reversed(order):
        if above[node] >= 0:
            below[above[node]] += below[node] + 1
    line = np.argsort(order)
    columns = {"number": range(count), "top": top, "depth": depth, "below": below, "position": line - line[top]}
    return {name: np.asarray(values, np.int64) for name, values in columns.items()}


def _without_cycles(parents: list[int]) -> list[int]:
    reached_from = [-1] * len(parents)
    for start in range(len(parents)):
        node = start
        while node >= 0 and reached_from[node] < 0:
            reached_from[node], node = start, parents[node]
        if node >= 0 and reached_from[node] == start:
            cycle = [node]
            while parents[cycle[-1]] != node:
                cycle.append(parents[cycle[-1]])
            parents[min(cycle)] = -1
    return parents
