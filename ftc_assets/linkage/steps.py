"""The linkage sources and steps."""

from ftc_assets.ingestion.source_steps import source_steps
from ftc_assets.linkage import identity, links, orgid, search_step
from ftc_assets.pipeline.step import Step
from ftc_assets.schema.linkage import DOUBTFUL_LINK, LINKED_ORGANISATION, ORGANISATION_LINKS
from ftc_assets.schema.search import BODY_ENTRY, COMPANY_ENTRY
from ftc_assets.sources.postcodes import steps as postcodes
from ftc_assets.sources.registers.listing import REGISTERS

SOURCES = (links.SOURCE, orgid.SOURCE)
_PLACING = tuple(step.name for step in postcodes.PLACING)

IDENTITY = Step(
    "linkage/identity",
    "The links between ids, and for each id the body that it belongs to.",
    identity.build,
    "linkage",
    after=tuple(source.load_step for source in (*REGISTERS, links.SOURCE)),
    writes=(ORGANISATION_LINKS, LINKED_ORGANISATION, DOUBTFUL_LINK),
    inputs=identity.inputs,
)
COMPANY_SEARCH = Step(
    "linkage/company_search",
    "The index through which search finds a company by any of its names.",
    search_step.index_companies,
    "linkage",
    # The other index needs this one, so this one is checked whenever that is.
    after=(*IDENTITY.after, *_PLACING),
    inputs=lambda run: run.manifest.version_of(*COMPANY_ENTRY.indexes),
)
SEARCH = Step(
    "linkage/search",
    "The index through which search finds a body by any name in any of its records.",
    search_step.index_bodies,
    "linkage",
    after=(IDENTITY.name, COMPANY_SEARCH.name, *_PLACING),
    inputs=lambda run: run.manifest.version_of(*BODY_ENTRY.indexes),
)

AFTER_A_DECISION = (IDENTITY, COMPANY_SEARCH, SEARCH)
STEPS = (*(step for source in SOURCES for step in source_steps(source)), *AFTER_A_DECISION)
