"""The holdings as they were filed, and the sections of a body's page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ftc_assets.schema.groups import GROUP_MEMBER, OWNERSHIP
from ftc_assets.sdk import BOOLEAN, DATE, INTEGER, TEXT, TEXTS, Column, PageSection, Table

FILED_HOLDING = Table(
    "filed_holding",
    "One row for each holding by a body, past or present, as the company filed it. `ownership` is built from these",
    (
        Column("child_id", TEXT, "The org id of the company that is held"),
        Column("owner_name", TEXT, "The holder's name"),
        Column("owner_number", TEXT, "Its number, as typed"),
        Column("country", TEXT, "The country in which it is registered, or else that of its address, as typed"),
        Column("jurisdiction", TEXT, "`uk`, `abroad` or `unclear`; null if the filing does not say"),
        Column("stated_id", TEXT, "The org id that the number would be, unchecked; null for a holder abroad"),
        Column("control", TEXT, "As in `ownership`"),
        Column("natures", TEXTS, "Companies House's codes for the nature of control"),
        Column("notified", DATE, "When the holding became registrable; null if the date cannot be right"),
        Column("ceased", BOOLEAN, "Whether it has ended"),
        Column("ceased_on", DATE, "When it ended; null if the date cannot be right"),
    ),
    bulk=True,
)

_KEY = Column("key", INTEGER, "A hash of what spellings of the name have in common")
HOLDER_KEY = Table(
    "holder_key",
    "What each current holder is looked up by",
    (FILED_HOLDING.columns[0], FILED_HOLDING.columns[5], _KEY),
    internal=True,
)
HOLDER_NAMESAKE = Table(
    "holder_namesake",
    "The companies that have the name of any current holder",
    (_KEY, Column("id", TEXT, "Org id"), Column("incorporated", DATE, "Date of incorporation")),
    internal=True,
)

_MOST_IN_A_TREE = 60
# A small group is shown whole. Of a large one: the line down to the body, and then what is below it.
_TREE = f"""
    WITH
    member AS MATERIALIZED (FROM group_member WHERE top_id IN $found),
    own AS (FROM member WHERE org_id IN $ids ORDER BY below DESC, org_id LIMIT 1),
    ranked AS (
        SELECT member.*, member.org_id = own.org_id AS is_this, CASE
            WHEN own.position BETWEEN member.position AND member.position + member.below THEN 0
            WHEN member.position BETWEEN own.position AND own.position + own.below THEN 1
            ELSE 2
        END AS distance
        FROM member JOIN own USING (top_id)
    )
    SELECT body_id AS id, name, depth, below, is_this, basis
    FROM (FROM ranked ORDER BY distance, depth, below DESC, position LIMIT {_MOST_IN_A_TREE}) ORDER BY position
"""


def tree_lines(members: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """The members, which are in the order of the tree, each indented under its parent."""
    marks = {"decision": ", by your decision", "cycle": ", which a member owns in turn"}
    for member in members:
        name = f"{member['name'] or 'Unknown name'} ({member['id']}){marks.get(member['basis'], '')}"
        yield f"{'  ' * (member['depth'] - members[0]['depth'])}{name}{'  <- this body' * member.get('is_this', False)}"
    if unlisted := members[0]["below"] + 1 - len(members):
        yield f"And {unlisted:,} more, which `ftc group {members[0]['id']}` lists."


TABLES = (FILED_HOLDING, HOLDER_KEY, HOLDER_NAMESAKE)
SECTIONS = (
    PageSection(
        name="group",
        title="Group",
        reads=(GROUP_MEMBER,),
        query=_TREE,
        only_if="SELECT top_id FROM group_member WHERE org_id IN $ids",
        note="By today's owners, as companies filed them at Companies House.",
        topic="group",
        template="group.html",
        as_text=tree_lines,
    ),
    PageSection(
        name="owners",
        title="Owners",
        topic="group",
        reads=(OWNERSHIP,),
        query="""
            SELECT owner_name AS owner, owner_id AS id, relationship, control, country, found_by, notified
            FROM ownership WHERE child_id IN $ids ORDER BY relationship, owner_name
        """,
        note="Bodies only, as the company filed them. A stake does not make it part of the holder's group.",
    ),
    PageSection(
        name="stakes",
        title="Stakes in other companies",
        topic="group",
        reads=(OWNERSHIP,),
        query=f"""
            SELECT child_id AS id, control, notified, count(*) OVER () AS stakes_in_all FROM ownership
            WHERE owner_id IN $ids AND relationship = 'stake' ORDER BY child_id LIMIT {_MOST_IN_A_TREE}
        """,
        note="These are not part of its group, and their payments are not counted in it.",
    ),
)
