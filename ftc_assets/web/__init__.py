"""The read-only website and API."""
