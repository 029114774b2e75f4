"""The linkage sources and steps."""

from ftc_assets.ingestion.step import Step
from ftc_assets.ingestion.steps import source_steps
from ftc_assets.linkage import identity, links, orgid
from ftc_assets.registers.listing import REGISTERS
from ftc_assets.schema.linkage import DOUBTFUL_LINK, LINKED_ORGANISATION, ORGANISATION_LINKS

SOURCES = (links.SOURCE, orgid.SOURCE)

IDENTITY = Step(
    "linkage/identity",
    "The links between ids, and for each id the body that it belongs to.",
    identity.build,
    "linkage",
    after=tuple(source.load_step for source in (*REGISTERS, links.SOURCE)),
    writes=(ORGANISATION_LINKS, LINKED_ORGANISATION, DOUBTFUL_LINK),
    inputs=identity.inputs,
)

STEPS = (*(step for source in SOURCES for step in source_steps(source)), IDENTITY)
