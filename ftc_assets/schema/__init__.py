"""The tables that several packages use. A subject declares any others in its own folder."""

from ftc_assets.schema import (
    bodies,
    funding,
    groups,
    linkage,
    matching,
    organisations,
    postcodes,
    provenance,
    search,
    spending,
)

SHARED_TABLES = tuple(
    table
    for module in (organisations, linkage, bodies, search, postcodes, groups, spending, matching, funding, provenance)
    for table in module.TABLES
)
