"""The table of aliases."""

from ftc_assets.schema.table import INTEGER, TEXT, Column, Table

BODY_ALIAS = Table(
    "body_alias",
    "One row for each name that independent publishers give for a body, and that no register has",
    (
        Column("org_id", TEXT, "The id of a register record of the body"),
        Column("name", TEXT, "The commonest spelling"),
        Column("publishers", INTEGER, "How many give it"),
    ),
    key=("org_id", "name"),
    internal=True,
)

TABLES = (BODY_ALIAS,)
