"""Alembic's scripts, which ship with the package."""
