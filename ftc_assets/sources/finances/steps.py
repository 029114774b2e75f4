"""The sources of charities' figures, and the step that sums them up. Northern Ireland's come with its register."""

from ftc_assets.sources.finances import ccew, oscr
from ftc_assets.sources.finances.summary import SUMMARY

SOURCES = (ccew.SOURCE, oscr.SOURCE)
STEPS = (SUMMARY,)
