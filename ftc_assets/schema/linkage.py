"""The linkage tables."""

from ftc_assets.schema.table import TEXT, Column, Table

LINKED_ORGANISATION = Table(
    "linked_organisation",
    "One row for each known id, with the id that its body goes by",
    (Column("org_id", TEXT, "An org id"), Column("preferred_id", TEXT, "The preferred id of the same body")),
    key=("org_id",),
)

TABLES: tuple[Table, ...] = (LINKED_ORGANISATION,)
