"""The time. Every timestamp in the project is UTC without a zone, as the Parquet and SQL columns are."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

_LARGEST_SKEW = timedelta(days=1)


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def utc_time(text: str | None) -> datetime | None:
    """The moment that ISO text gives, or None. One without a zone is taken to be UTC."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text or "")
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    return None


def is_ahead(moment: datetime) -> bool:
    """Whether it lies further in the future than machines' clocks differ, so that a wrong clock must have made it."""
    return moment - now() > _LARGEST_SKEW


def age(moment: datetime) -> timedelta:
    """The time since then. What a wrong clock dated in the future counts as very old, so that it is not trusted."""
    return timedelta.max if is_ahead(moment) else now() - moment
