"""Dagster's entry point."""

from ftc_assets.orchestration.graph import definitions
from ftc_assets.settings import Settings

defs = definitions(Settings.load())
