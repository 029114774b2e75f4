"""The linkage sources and steps."""

from ftc_assets.linkage import identity, links, orgid, search_step
from ftc_assets.pipeline.step import Step
from ftc_assets.schema.linkage import DOUBTFUL_LINK, LINKED_ORGANISATION, ORGANISATION_LINKS
from ftc_assets.schema.organisations import ORGANISATION, REGISTER_LINK
from ftc_assets.schema.search import BODY_ENTRY, BODY_WORD, COMPANY_ENTRY, COMPANY_TYPE, COMPANY_WORD, COVERED_COMPANY

SOURCES = (links.SOURCE, orgid.SOURCE)

IDENTITY = Step(
    "linkage/identity",
    "The links between ids, and for each id the body that it belongs to.",
    identity.build,
    "linkage",
    reads=identity.READS,
    writes=(ORGANISATION_LINKS, LINKED_ORGANISATION, DOUBTFUL_LINK),
    inputs=identity.inputs,
)
COMPANY_SEARCH = Step(
    "linkage/company_search",
    "The index through which search finds a company by any of its names.",
    search_step.index_companies,
    "linkage",
    reads=COMPANY_ENTRY.indexes,
    writes=(COMPANY_ENTRY, COMPANY_WORD, COMPANY_TYPE),
    # The other index needs this one, so this one is checked whenever that is.
    follows=(ORGANISATION, REGISTER_LINK),
)
SEARCH = Step(
    "linkage/search",
    "The index through which search finds a body by any name in any of its records.",
    search_step.index_bodies,
    "linkage",
    reads=BODY_ENTRY.indexes,
    writes=(BODY_ENTRY, BODY_WORD, COVERED_COMPANY),
)

STEPS = AFTER_A_DECISION = (IDENTITY, COMPANY_SEARCH, SEARCH)
