"""The linkage sources and steps."""

from ftc_assets.linkage import identity, linked_bodies, links, orgid, search_step
from ftc_assets.pipeline.step import Step
from ftc_assets.schema.bodies import LINKED_BODY, RECORD_NAME
from ftc_assets.schema.linkage import DOUBTFUL_LINK, LINKED_ORGANISATION, ORGANISATION_LINKS
from ftc_assets.schema.organisations import ORGANISATION, REGISTER_LINK
from ftc_assets.schema.postcodes import LISTED_POSTCODE
from ftc_assets.schema.search import (
    BODY_ENTRY,
    BODY_TYPE,
    BODY_WORD,
    COMPANY_ENTRY,
    COMPANY_TYPE,
    COMPANY_WORD,
    COVERED_COMPANY,
)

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
BODIES = Step(
    "linkage/bodies",
    "One flat row for each body: its kind, state, place, income and successor.",
    search_step.sum_up_bodies,
    "linkage",
    reads=linked_bodies.READS,
    writes=(LINKED_BODY,),
)
COMPANY_SEARCH = Step(
    "linkage/company_search",
    "The index through which search finds a company by any of its names.",
    search_step.index_companies,
    "linkage",
    reads=(*COMPANY_ENTRY.indexes, LISTED_POSTCODE),
    writes=(COMPANY_ENTRY, COMPANY_WORD, COMPANY_TYPE),
    # The other index needs this one, so this one is checked whenever that is.
    follows=(ORGANISATION, REGISTER_LINK),
)
SEARCH = Step(
    "linkage/search",
    "The index through which search finds a body by any name in any of its records.",
    search_step.index_bodies,
    "linkage",
    reads=(*BODY_ENTRY.indexes, LINKED_BODY, RECORD_NAME),
    writes=(BODY_ENTRY, BODY_WORD, BODY_TYPE, COVERED_COMPANY),
)

STEPS = AFTER_A_DECISION = (IDENTITY, BODIES, COMPANY_SEARCH, SEARCH)
