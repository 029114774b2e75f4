"""Finds bodies by name or id."""
