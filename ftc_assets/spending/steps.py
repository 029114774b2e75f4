"""The spending sources and steps."""

from ftc_assets.ingestion.about import About
from ftc_assets.ingestion.step import Step

SOURCES: tuple[About, ...] = ()
STEPS: tuple[Step, ...] = ()
