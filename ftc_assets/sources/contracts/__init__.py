"""Contract awards, from Contracts Finder and Find a Tender in the Open Contracting Data Standard (OCDS)."""
