"""Who owns each company today, and the groups that follow."""

from ftc_assets.schema.table import BOOLEAN, DATE, INTEGER, TEXT, TEXTS, Column, Table

OWNERSHIP = Table(
    "ownership",
    "One row for each holding in a company that another body has today. Individuals' holdings are left out",
    (
        Column("child_id", TEXT, "The org id of the company that is held"),
        Column("owner_id", TEXT, "The holder's org id; null if it is abroad, or was not found"),
        Column("owner_name", TEXT, "The holder's name, as filed"),
        Column("relationship", TEXT, "`parent`, of which a company has at most one, or `stake`"),
        Column("control", TEXT, "`majority` of shares or votes, the right to appoint the `board`, or `minority`"),
        Column("found_by", TEXT, "`number and name`, `name`, or `number`, which is weaker as no name bears it out"),
        Column("abroad", BOOLEAN, "Whether the holder is outside the UK"),
        Column("country", TEXT, "The holder's country, as filed"),
        Column("natures", TEXTS, "Companies House's codes for the nature of control"),
        Column("notified", DATE, "When the holding became registrable. None is before 2016-04-06, when records began"),
    ),
    patched_by="child_id",
)

GROUP_MEMBER = Table(
    "group_member",
    "One row for each company or other body that is in a group today, the one at the top included",
    (
        Column("org_id", TEXT, "Its org id: for a company, the one with its company number"),
        Column("top_id", TEXT, "The highest member of its group"),
        Column("parent_id", TEXT, "The member directly above it; null for the top"),
        Column("basis", TEXT, "Why it is there: a `filing` or a `decision`; for the top, `cycle` if one was cut"),
        Column("body_id", TEXT, "The id that it goes by in `body`"),
        Column("name", TEXT, "Its name; null if no loaded register has it, and no other member names it"),
        Column("depth", INTEGER, "Steps down from the top"),
        Column("position", INTEGER, "Its line in the group's tree, from 0. Those below it come straight after it"),
        Column("below", INTEGER, "How many members are below it"),
    ),
    key=("org_id",),
    patched_by="org_id",
)

BODY_GROUP = Table(
    "body_group",
    "The group of each body that is in one",
    (
        Column("id", TEXT, "The id that the body goes by"),
        Column("group_id", TEXT, "The top of the group that it is in today, which may be itself"),
        Column("group_name", TEXT, "That top's name"),
    ),
    key=("id",),
    patched_by="id",
    internal=True,
)

COMPANY_ID = r"GB-COH-(\d\d|SC|NI|OC|SO|NC)\d+"
"""A pattern for the ids under which a body files its owners, and so by which it is known in a group."""
OWN_GROUP = "XI-GROUP-"
"""Begins the id of a group that a user has named, at whose top is no body."""

TABLES = (OWNERSHIP, GROUP_MEMBER, BODY_GROUP)
