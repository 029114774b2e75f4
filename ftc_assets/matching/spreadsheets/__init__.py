"""Matches a user's own spreadsheet or DataFrame."""
