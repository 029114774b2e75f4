"""Dissolved companies, which Companies House's bulk file leaves out."""

import pyarrow as pa

from ftc_assets.schema.organisations import COMPANY
from ftc_assets.schema.table import TEXT, TIMESTAMP, Column, Table

_GIVEN = ("id", "number", "name", "category", "status", "incorporated", "dissolved", "town", "postcode", "sic_codes")
_FACTS = tuple(column for column in COMPANY.columns if column.name in _GIVEN)

DISSOLVED_DOWNLOAD = Table(
    "dissolved_download",
    "The dissolved companies in every download of Companies House's search that has been added",
    _FACTS,
    key=("id",),
    internal=True,
)

DISSOLVED_LOOKUP = Table(
    "dissolved_lookup",
    "The Companies House API's answer for each name that it was asked about",
    (
        Column("words", TEXT, "The name, without its legal form"),
        Column("results", pa.list_(pa.struct(list(DISSOLVED_DOWNLOAD.arrow))), "The dissolved companies so called"),
        Column("error", TEXT, "Why the last try failed, if it did"),
        Column("asked_at", TIMESTAMP, "When it was last tried (UTC)"),
    ),
    key=("words",),
    internal=True,
)

DISSOLVED_COMPANY = Table(
    "dissolved_company",
    "One row for each dissolved company that a search of Companies House found, and that `company` lacks",
    _FACTS,
    key=("id",),
)

TABLES = (DISSOLVED_COMPANY, DISSOLVED_DOWNLOAD, DISSOLVED_LOOKUP)
