"""The tables that several packages use. A subject declares any others in its own folder."""

from ftc_assets.schema import (
    bodies,
    funding,
    groups,
    linkage,
    matching,
    name_index,
    organisations,
    payment_totals,
    postcodes,
    provenance,
    search,
    spending,
)

_MODULES = (organisations, linkage, bodies, search, postcodes, groups, spending, matching, funding, provenance)
SHARED_TABLES = tuple(table for module in (*_MODULES, payment_totals, name_index) for table in module.TABLES)
