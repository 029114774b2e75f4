"""What the name index is built from."""

import pyarrow as pa

from ftc_assets.schema.table import BOOLEAN, DATE, TEXT, TEXTS, Column, Table

INDEXED_RECORD = Table(
    "indexed_record",
    "What the matcher is told of each register record",
    (
        Column("id", TEXT, "The record's id"),
        Column("name", TEXT, "Its name"),
        Column("alternate_names", TEXTS, "Its former and working names"),
        Column("alternate_until", pa.list_(DATE), "The day on which each of those was given up, where known"),
        Column("body_id", TEXT, "The preferred id of the body that it describes; null for its own"),
        Column("body_name", TEXT, "That body's name; null for its own"),
        Column("postcode", TEXT, "Its postcode"),
        Column("active", BOOLEAN, "Whether the body is open, if known"),
        Column("secondary", BOOLEAN, "It lists a body that is registered elsewhere, so it yields to a namesake"),
        Column("public", BOOLEAN, "A statutory body or a university, which goes before its charity or company"),
        Column("site", BOOLEAN, "A place or a cost centre that another body runs"),
        Column("formed", DATE, "A day before which it cannot have been paid"),
        Column("closed", DATE, "When the body closed"),
        Column("types", TEXTS, "The kinds of body that it is, leading kind first"),
    ),
    internal=True,
    patched_by="id",
)

TABLES = (INDEXED_RECORD,)
