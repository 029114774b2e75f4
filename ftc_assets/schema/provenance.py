"""Where the data came from, and what happened to it on the way in."""

import pyarrow as pa

from ftc_assets.schema.table import INTEGER, TEXT, TIMESTAMP, Column, Table

SOURCE = Table(
    "source",
    "One row for each source that has been loaded",
    (
        Column("identifier", TEXT, "The value in other tables' `source` column"),
        Column("spider", TEXT, "The source's name on the command line"),
        Column("title", TEXT, "Title"),
        Column("description", TEXT, "What it holds"),
        Column("license", TEXT, "URL of its licence"),
        Column("license_name", TEXT, "Name of its licence"),
        Column("issued", TIMESTAMP, "When it was first loaded"),
        Column("modified", TIMESTAMP, "When the files now loaded were first seen"),
        Column("publisher_name", TEXT, "Publisher"),
        Column("publisher_website", TEXT, "The publisher's page for it"),
        Column(
            "distribution",
            pa.list_(pa.struct([("downloadURL", TEXT), ("accessURL", TEXT), ("title", TEXT)])),
            "The files now loaded",
        ),
    ),
    key=("identifier",),
)

SCRAPE = Table(
    "scrape",
    "One row for each run of a source that fetched, loaded or failed",
    (
        Column("id", TEXT, "Id of the run of this source"),
        Column("spider", TEXT, "The source's name on the command line"),
        Column("stats", TEXT, "Counts, as JSON"),
        Column("finish_reason", TEXT, "`finished`, `unchanged`, `held_back` or `failed`"),
        Column("items", INTEGER, "Records read"),
        Column("errors", INTEGER, "Rows set aside, or 1 for a run that failed"),
        Column("start_time", TIMESTAMP, "Start (UTC)"),
        Column("finish_time", TIMESTAMP, "End (UTC)"),
        Column("log", TEXT, "Notes, or the cause of the failure"),
    ),
    key=("id",),
)

REJECTED_ROW = Table(
    "rejected_row",
    "One row for each row that a source's current load set aside",
    (
        Column("source", TEXT, "The source's name on the command line"),
        Column("file", TEXT, "The file"),
        Column("row", INTEGER, "Its row, as a spreadsheet would number it"),
        Column("id", TEXT, "The record that it describes, where that could be read"),
        Column("name", TEXT, "That record's name"),
        Column("reason", TEXT, "Why it was set aside"),
        Column("scrape_id", TEXT, "`scrape.id` of the run that read it"),
    ),
)

TABLES = (SOURCE, SCRAPE, REJECTED_ROW)
