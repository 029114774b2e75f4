"""The rows of `spending_publisher`: whether each publisher is still heard from."""

from datetime import date
from typing import Any

import pyarrow as pa

from ftc_assets.engine import engine
from ftc_assets.ingestion.collection.holdings import Address, Holdings
from ftc_assets.ingestion.collection.publishers import NamedPublisher
from ftc_assets.sources.spending.discovery.links import Listing
from ftc_assets.sources.spending.listing import Listings
from ftc_assets.sources.spending.periods import Period, month_number
from ftc_assets.sources.spending.publishers import Publisher, described
from ftc_assets.storage.database import records

Row = dict[str, Any]

_MONTHS_OF_GRACE = 6
_LONGEST_INTERVAL = 12
_SUMMARIES = """
    WITH file AS (
        SELECT *, max({'last': last_month, 'first': first_month})
            FILTER (last_month IS NOT NULL AND outcome NOT IN ('not_spending', 'removed'))
            OVER (PARTITION BY publisher) AS latest
        FROM files
    )
    SELECT
        publisher, latest, count(sha256) AS held,
        list(url ORDER BY url) FILTER (outcome = 'missing' AND (latest IS NULL OR last_month = latest.last)) AS missing
    FROM file GROUP BY ALL
"""
"""Only the newest of the missing files are listed: old links often lead to hosts that now refuse everyone."""


def publisher_rows(holdings: Holdings, listings: Listings, files: pa.Table) -> list[Row]:
    """`files` are the rows of `spending_file`."""
    with engine() as database:
        database.register("files", files)
        summaries = {row["publisher"]: row for row in records(database, _SUMMARIES)}
    # A listing under a name that a publisher no longer has is older than the one under its id.
    looks = {holdings.names.id_of(name): listing for name, listing in listings.by_publisher.items()}
    looks |= {name: listing for name, listing in listings.by_publisher.items() if name in looks}
    failed = {url: address for url, address in holdings.downloads.addresses.items() if address.error}
    keys = sorted({*looks, *summaries})
    publishers = [described(holdings.names.find(key) or NamedPublisher(id=key, name=key)) for key in keys]
    return [_row(one, looks.get(one.id, Listing()), summaries.get(one.id, {}), failed) for one in publishers]


def _row(publisher: Publisher, listing: Listing, files: Row, failed: dict[str, Address]) -> Row:
    latest = Period(**files["latest"]) if files.get("latest") else None
    lost = [failed[url] for url in files.get("missing") or () if url in failed]
    refusals = [address.error for address in lost if address.blocked][:1]
    state: str | None = "blocked" if refusals else listing.state
    if state == "ok" and lost and not files["held"]:
        state, refusals = "failing", [lost[0].error]
    if state == "ok" and not files:
        state = "empty"
    if state == "ok" and latest and listing.looked_at and _is_overdue(latest, listing.looked_at.date()):
        state = "quiet"
    if state in ("quiet", "empty", "moved") and (publisher.closed or publisher.successors):
        state = "closed"
    return publisher.model_dump() | {
        "publisher": publisher.id,
        "problems": [*listing.failures, *listing.dead_ends, *refusals],
        "state": state,
        "moved_to": listing.moved_to,
        "latest_month": latest and latest.last,
    }


def _is_overdue(latest: Period, today: date) -> bool:
    """The next file is expected to be as long as the last, so a yearly publisher is given longer than a monthly one."""
    months_since = month_number(today) - month_number(latest.last)
    return months_since > min(len(latest.months()), _LONGEST_INTERVAL) + _MONTHS_OF_GRACE
