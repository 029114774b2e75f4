"""The page and API route for contracts."""

from ftc_assets.sources.contracts.tables import CONTRACTS
from ftc_assets.web.awards import award_router

router = award_router(CONTRACTS)
MENU = (("/contracts", "Contracts"),)
