"""The rows of `spending_file` and `spending_publisher`."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa

from ftc_assets.ingestion.collection.accounts import Accounts
from ftc_assets.ingestion.collection.declaration import Inventory
from ftc_assets.ingestion.collection.files import FileResult, HeldFile, file_id
from ftc_assets.ingestion.collection.holdings import Address, Holdings
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.spending import SPENDING_FILE, SPENDING_PUBLISHER
from ftc_assets.sources.spending.listing import ListedLink, Listings
from ftc_assets.sources.spending.parsing import CARD_STATEMENT, ReturnFacts, period_by_name
from ftc_assets.sources.spending.periods import Period, listed_period
from ftc_assets.sources.spending.standing import Row, publisher_rows

_MOST_NAMES = 12
_REFUSALS = {"foreign": "not_spending", "unreadable": "unreadable"}


def take_inventory(run: Run, holdings: Holdings, accounts: Accounts) -> Inventory | None:
    listings = Listings.of(run)
    links, addresses = listings.links(holdings.names), holdings.downloads.addresses
    if not (holdings.files or any(listing.state or listing.pages for listing in listings.by_publisher.values())):
        return None
    owners = {key: publisher for publisher, account in accounts.publishers.items() for key in account.results}
    rows = []
    for file in holdings.files.values():
        row = _held_row(file, list(_later_events(links.get(file.url or ""), addresses.get(file.url or ""))))
        if file.id in owners:
            rows.append(row | _as_read(file, row["notes"], holdings, accounts, owners))
        else:
            undo = f"`ftc remove spending {file.id} --undo` brings it back"
            reason = f"It was removed on {holdings.removals[file.id].at:%F}. {undo}."
            rows.append(row | {"outcome": "removed", "reason": reason})
    _note_supplements(rows)
    for url, listed in links.items():
        address = addresses.get(url)
        if not (address and address.sha256) and not listed.link.guessed:
            rows.append(_absent_row(listed, address))
    publishers = publisher_rows(holdings, listings, rows)
    tables = {
        SPENDING_FILE: [pa.Table.from_pylist(rows, SPENDING_FILE.arrow)],
        SPENDING_PUBLISHER: [pa.Table.from_pylist(publishers, SPENDING_PUBLISHER.arrow)],
    }
    return Inventory(tables, listings.checked_at)


def _held_row(file: HeldFile, notes: list[str]) -> Row:
    return {
        "publisher": file.publisher,
        "file": file.name,
        "payments": 0,
        "superseded": 0,
        "title": file.title or file.page_title or None,
        "url": file.url,
        "page_url": file.page_url,
        "published": file.published,
        "fetched": file.fetched,
        "sha256": file.sha256,
        "notes": notes,
        "file_id": file.id,
    }


def _as_read(file: HeldFile, events: list[str], holdings: Holdings, accounts: Accounts, owners: dict[str, str]) -> Row:
    account = accounts.publishers[owners[file.id]]
    result, superseded_by = account.results[file.id], account.superseded.get(file.id, {})
    facts, superseded = ReturnFacts.model_validate(result.facts), sum(superseded_by.values())
    outcome = _REFUSALS.get(result.outcome) or ("payments" if result.records else "nil")
    reason = result.cause and f"It {result.cause}."
    if 0 < superseded == result.records:
        others = ", ".join(holdings.files[other].name for other in islice(superseded_by, _MOST_NAMES))
        outcome, reason = "duplicate", f"It is repeated or replaced by {others}."
        if original := account.copies.get(file.id):
            reason = f"It has the same bytes as {others} ({original}), which counts for {owners[original]}."
    return _months(facts.period or _refused_period(file, result)) | {
        "publisher": owners[file.id],
        "outcome": outcome,
        "reason": reason,
        "payments": result.records - superseded,
        "superseded": superseded,
        "unread_columns": result.unread_columns,
        "notes": [*result.notes, *events],
        "named_first_month": facts.titled and facts.titled.first,
        "named_last_month": facts.titled and facts.titled.last,
        "stated_total": facts.stated_total,
        "total_agrees": facts.total_agrees,
    }


def _refused_period(file: HeldFile, result: FileResult) -> Period | None:
    """A card statement is no attempt at the month's return."""
    return None if result.cause == CARD_STATEMENT else period_by_name(file.model_copy(update={"hints": result.hints}))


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


def _later_events(listed: ListedLink | None, address: Address | None) -> Iterator[str]:
    if listed and listed.page.withdrawn:
        yield "Its page has since been withdrawn."
    if listed and listed.link.dropped_for is not None:
        yield "Its page no longer lists it."
    if address and address.error:
        yield f"It could not be fetched again: {address.error}"


def _absent_row(listed: ListedLink, address: Address | None) -> Row:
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
