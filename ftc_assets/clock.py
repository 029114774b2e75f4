"""The time. Every timestamp in the project is UTC without a zone, as the Parquet and SQL columns are."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
