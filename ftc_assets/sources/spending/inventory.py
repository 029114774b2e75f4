"""The rows of `spending_file` and `spending_publisher`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa

from ftc_assets.schema.spending import SPENDING_FILE, SPENDING_PUBLISHER
from ftc_assets.sources.spending.discovery.links import Listing
from ftc_assets.sources.spending.listing import ListedFile, listed_files
from ftc_assets.sources.spending.payments import Account, Accounts
from ftc_assets.sources.spending.periods import Period, listed_period
from ftc_assets.sources.spending.publishers import Publisher
from ftc_assets.sources.spending.records import Address, Downloads, HeldFile, Listings, file_id

Row = dict[str, Any]

_MOST_NAMES = 12


def file_table(held: Sequence[HeldFile], accounts: Accounts, listings: Listings, downloads: Downloads) -> pa.Table:
    listed = {file.link.url: file for file in listed_files(listings, downloads)}
    names = {file.id: file.name for file in held}
    rows = [
        _held_row(file, accounts.by_publisher[file.publisher], names, list(_later_events(file, listed, downloads)))
        for file in held
    ]
    _note_supplements(rows)
    for url, file in listed.items():
        address = downloads.addresses.get(url)
        if not (address and address.sha256) and not file.link.guessed:
            rows.append(_absent_row(file, address))
    return pa.Table.from_pylist(rows, SPENDING_FILE.arrow)


def publisher_table(publishers: Sequence[Publisher], accounts: Accounts, listings: Listings) -> pa.Table:
    rows = []
    for publisher in publishers:
        if publisher.id in accounts.by_publisher or publisher.id in listings.by_publisher:
            listing = listings.by_publisher.get(publisher.id, Listing())
            problems = [*listing.failures, *listing.dead_ends]
            rows.append(publisher.model_dump() | {"publisher": publisher.id, "problems": problems})
    return pa.Table.from_pylist(rows, SPENDING_PUBLISHER.arrow)


def _held_row(file: HeldFile, account: Account, names: dict[str, str], events: list[str]) -> Row:
    reading, superseded_by = account.readings[file.id], account.superseded.get(file.id, {})
    superseded = sum(superseded_by.values())
    is_duplicate = 0 < superseded == reading.lines
    others = ", ".join(names[other] for other in islice(superseded_by, _MOST_NAMES))
    return _months(reading.period) | {
        "publisher": file.publisher,
        "file": file.name,
        "outcome": "duplicate" if is_duplicate else reading.outcome,
        "reason": f"It is repeated or replaced by {others}." if is_duplicate else reading.reason,
        "payments": reading.lines - superseded,
        "superseded": superseded,
        "title": file.title or file.page_title or None,
        "url": file.url,
        "page_url": file.page_url,
        "published": file.published,
        "fetched": file.fetched,
        "sha256": file.sha256,
        "unread_columns": reading.unread_columns,
        "notes": [*reading.notes, *events],
        "file_id": file.id,
    }


def _note_supplements(rows: list[Row]) -> None:
    """A correction that has nothing in common with its original looks like a supplement, so say where there is one."""
    by_period: dict[tuple[object, ...], list[Row]] = defaultdict(list)
    for row in rows:
        if row["payments"] and "first_month" in row:
            by_period[row["publisher"], row["first_month"], row["last_month"]].append(row)
    for peers in by_period.values():
        for row in peers if len(peers) > 1 else ():
            others = ", ".join(islice((other["file"] for other in peers if other is not row), _MOST_NAMES))
            row["notes"].append(f"It covers the same period as {others}. Nothing shows that one replaces another.")


def _later_events(file: HeldFile, listed: dict[str, ListedFile], downloads: Downloads) -> Iterator[str]:
    if file.url in listed and listed[file.url].page.withdrawn:
        yield "Its page has since been withdrawn."
    if file.url in listed and listed[file.url].link.dropped_for is not None:
        yield "Its page no longer lists it."
    if file.url and (error := downloads.addresses[file.url].error):
        yield f"It could not be fetched again: {error}"


def _absent_row(listed: ListedFile, address: Address | None) -> Row:
    link = listed.link
    period = listed_period(link.title, link.name, listed.page.title)
    if link.is_another_kind:
        outcome, reason, period = "not_spending", "Its title names another kind of table, so it was not fetched.", None
    elif link.is_document:
        outcome, reason = "not_spending", "It is a document, not a spreadsheet, so it was not fetched."
    elif listed.page.withdrawn:
        outcome, reason = "missing", "Its page is withdrawn, so it was not fetched."
    elif address and address.error:
        outcome, reason = "unreadable" if address.too_large else "missing", address.error
    else:
        outcome, reason = "missing", "It has not been fetched yet."
    return _months(period) | {
        "publisher": listed.publisher,
        "file": link.name,
        "outcome": outcome,
        "reason": reason,
        "payments": 0,
        "superseded": 0,
        "title": link.title or listed.page.title or None,
        "url": link.url,
        "page_url": listed.page_url,
        "published": link.published,
        "file_id": file_id(listed.publisher, link.url),
    }


def _months(period: Period | None) -> Row:
    return {"first_month": period.first, "last_month": period.last} if period else {}
