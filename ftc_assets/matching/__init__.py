"""Matches names to organisations."""
