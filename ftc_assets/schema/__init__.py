"""The tables that several packages use. A subject declares any others in its own folder."""

from ftc_assets.schema import funding, linkage, matching, organisations, postcodes, provenance, search, spending

SHARED_TABLES = tuple(
    table
    for module in (organisations, linkage, search, postcodes, spending, matching, funding, provenance)
    for table in module.TABLES
)
