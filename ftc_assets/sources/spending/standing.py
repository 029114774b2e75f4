"""The rows of `spending_publisher`: whether each publisher is still heard from."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import Any

from ftc_assets.ingestion.collection.holdings import Address, Holdings
from ftc_assets.ingestion.collection.publishers import NamedPublisher
from ftc_assets.sources.spending.discovery.links import Listing
from ftc_assets.sources.spending.listing import Listings
from ftc_assets.sources.spending.periods import Period
from ftc_assets.sources.spending.publishers import Publisher, described

Row = dict[str, Any]

_MONTHS_OF_GRACE = 6
_LONGEST_INTERVAL = 12


def publisher_rows(holdings: Holdings, listings: Listings, files: Iterable[Row]) -> list[Row]:
    """`files` are the rows of `spending_file`."""
    own_files: dict[str, list[Row]] = defaultdict(list)
    for file in files:
        own_files[file["publisher"]].append(file)
    # A listing under a name that a publisher no longer has is older than the one under its id.
    looks = {holdings.names.id_of(name): listing for name, listing in listings.by_publisher.items()}
    looks |= {name: listing for name, listing in listings.by_publisher.items() if name in looks}
    failed = {url: address for url, address in holdings.downloads.addresses.items() if address.error}
    keys = sorted({*looks, *own_files})
    publishers = [described(holdings.names.find(key) or NamedPublisher(id=key, name=key)) for key in keys]
    return [_row(one, looks.get(one.id, Listing()), own_files[one.id], failed) for one in publishers]


def _row(publisher: Publisher, listing: Listing, files: list[Row], failed: dict[str, Address]) -> Row:
    periods = [
        Period(file["first_month"], file["last_month"])
        for file in files
        if file.get("last_month") and file["outcome"] not in ("not_spending", "removed")
    ]
    latest = max(periods, key=lambda period: (period.last, period.first), default=None)
    # Old links often lead to hosts that now refuse everyone, which says nothing of the publisher today.
    newest = [file for file in files if not latest or file.get("last_month") == latest.last]
    lost = [failed[file["url"]] for file in newest if file["outcome"] == "missing" and file["url"] in failed]
    refusals = [address.error for address in lost if address.blocked][:1]
    state: str | None = "blocked" if refusals else listing.state
    if state == "ok" and lost and not any(file.get("sha256") for file in files):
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
    months_since = (today.year - latest.last.year) * 12 + today.month - latest.last.month
    return months_since > min(len(latest.months()), _LONGEST_INTERVAL) + _MONTHS_OF_GRACE
