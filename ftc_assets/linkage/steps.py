"""The linkage sources and steps."""

from ftc_assets.linkage import links, orgid
from ftc_assets.linkage.identity import IDENTITY
from ftc_assets.linkage.search_step import BODIES, COMPANY_SEARCH, SEARCH

SOURCES = (links.SOURCE, orgid.SOURCE)
STEPS = (IDENTITY, BODIES, COMPANY_SEARCH, SEARCH)
