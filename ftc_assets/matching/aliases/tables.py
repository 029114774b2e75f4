"""The table of aliases, and what they are worked out from."""

from ftc_assets.schema.table import BOOLEAN, INTEGER, TEXT, Column, Table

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

_ORG_ID, _KEY = Column("org_id", TEXT, "An org id"), Column("key", TEXT, "What spellings of the name have in common")
STATED_NAME = Table(
    "stated_name",
    "Each statement of a name that several publishers give, and that no company has",
    (
        _ORG_ID,
        _KEY,
        Column("name", TEXT, "The name, as it is given"),
        Column("publisher", TEXT, "The key of the name of who published it"),
        Column("author", TEXT, "The key of the name of who made the award"),
        Column("is_company", BOOLEAN, "Whether a company has the id"),
    ),
    internal=True,
)
REGISTERED_NAME = Table(
    "registered_name",
    "The names of the register records that have the id or the name of a row of `stated_name`",
    (_ORG_ID, _KEY),
    internal=True,
    patched_by="org_id",
)

TABLES = (BODY_ALIAS, STATED_NAME, REGISTERED_NAME)
