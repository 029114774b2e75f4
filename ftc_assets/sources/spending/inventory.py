"""The rows of `spending_file` and `spending_publisher`."""

from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from itertools import islice
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc
from pydantic_core import to_json

from ftc_assets.ingestion.collection.accounts import Account, Accounts
from ftc_assets.ingestion.collection.declaration import Inventory
from ftc_assets.ingestion.collection.files import FileResult, HeldFile, file_id
from ftc_assets.ingestion.collection.holdings import Address, Holdings
from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.spending import PAYMENT, SPENDING_FILE, SPENDING_PUBLISHER, SUPERSEDED_PAYMENT
from ftc_assets.schema.table import TEXT
from ftc_assets.sources.spending.listing import ListedLink, Listings
from ftc_assets.sources.spending.parsing import CARD_STATEMENT, ReturnFacts, period_by_name
from ftc_assets.sources.spending.periods import Period, listed_period
from ftc_assets.sources.spending.standing import Row, publisher_rows

_MOST_NAMES = 12
_REFUSALS = {"foreign": "not_spending", "unreadable": "unreadable"}


def take_inventory(run: Run, holdings: Holdings, accounts: Accounts) -> Inventory | None:
    """A publisher keeps its last rows in `spending_file` while all that they were made from stays the same."""
    listings = Listings.of(run)
    if not (holdings.files or any(listing.state or listing.pages for listing in listings.by_publisher.values())):
        return None
    stock = _Stock(holdings, accounts, listings.links(holdings.names))
    stamps = {publisher: stock.stamp(publisher) for publisher in stock.publishers}
    last = {} if run.options.fresh else run.previous.state.get("stamps", {})
    same = {publisher for publisher, stamp in stamps.items() if last.get(publisher) == stamp}
    kept = run.store.read(SPENDING_FILE, run.previous.files_of(SPENDING_FILE) if same else ())
    rows = [row for publisher in stamps.keys() - same for row in stock.rows(publisher)]
    is_kept = pc.is_in(kept["publisher"], pa.array(same, TEXT))
    files = pa.concat_tables([kept.filter(is_kept), pa.Table.from_pylist(rows, SPENDING_FILE.arrow)])
    files = files.sort_by("publisher")
    publishers = pa.Table.from_pylist(publisher_rows(holdings, listings, files), SPENDING_PUBLISHER.arrow)
    tables = {SPENDING_FILE: [files], SPENDING_PUBLISHER: [publishers]}
    counts = {PAYMENT.name: files["payments"], SUPERSEDED_PAYMENT.name: files["superseded"]}
    state = {"stamps": stamps, "rows": {name: pc.sum(lines, min_count=0).as_py() for name, lines in counts.items()}}
    return Inventory(tables, listings.checked_at, state=state)


class _Stock:
    """Each publisher's files: those that were read, those that were removed, and those that are only listed."""

    def __init__(self, holdings: Holdings, accounts: Accounts, links: dict[str, ListedLink]) -> None:
        self._holdings, self._accounts, self._links = holdings, accounts, links
        self._addresses = holdings.downloads.addresses
        self._owners = {key: name for name, account in accounts.publishers.items() for key in account.results}
        self._listed: dict[str, list[ListedLink]] = defaultdict(list)
        self._removed: dict[str, list[Row]] = defaultdict(list)
        for listed in links.values():
            self._listed[listed.publisher].append(listed)
        for key in sorted(holdings.files.keys() - self._owners.keys()):
            reason = (
                f"It was removed on {holdings.removals[key].at:%F}. `ftc remove spending {key} --undo` brings it back."
            )
            row = self._held(holdings.files[key]) | {"outcome": "removed", "reason": reason}
            self._removed[row["publisher"]].append(row)
        self.publishers = sorted({*accounts.publishers, *self._listed, *self._removed})

    def stamp(self, publisher: str) -> str:
        """A digest of all that its rows are made from."""
        account = self._account(publisher)
        read = account.parser, account.stamp, [self._owners[original] for original in account.copies.values()]
        urls = [*(one.link.url for one in self._listed[publisher]), *(file.url for file in self._read(publisher))]
        asked = [(one.error, one.too_large, one.sha256) for url in urls if (one := self._addresses.get(url or ""))]
        listed = [(one.page_url, one.page.title, one.page.withdrawn, one.link) for one in self._listed[publisher]]
        code = code_version(take_inventory), SPENDING_FILE.definition
        return sha256(to_json([code, read, asked, listed, self._removed[publisher]])).hexdigest()[:16]

    def rows(self, publisher: str) -> list[Row]:
        rows = [self._as_read(file, self._held(file)) for file in self._read(publisher)]
        _note_supplements(rows)
        for listed in self._listed[publisher]:
            address = self._addresses.get(listed.link.url)
            if not (address and address.sha256) and not listed.link.guessed:
                rows.append(_absent_row(listed, address))
        return rows + self._removed[publisher]

    def _account(self, publisher: str) -> Account:
        return self._accounts.publishers.get(publisher) or Account()

    def _read(self, publisher: str) -> list[HeldFile]:
        return [self._holdings.files[key] for key in sorted(self._account(publisher).results)]

    def _held(self, file: HeldFile) -> Row:
        url = file.url or ""
        notes = list(_later_events(self._links.get(url), self._addresses.get(url)))
        stated = file.model_dump(include={"publisher", "url", "page_url", "published", "fetched", "sha256"})
        return stated | _new_row(file.id, file.name, file.title or file.page_title) | {"notes": notes}

    def _as_read(self, file: HeldFile, held: Row) -> Row:
        account = self._account(publisher := self._owners[file.id])
        result, superseded_by = account.results[file.id], account.superseded.get(file.id, {})
        facts, superseded = ReturnFacts.model_validate(result.facts), sum(superseded_by.values())
        outcome = _REFUSALS.get(result.outcome) or ("payments" if result.records else "nil")
        reason = result.cause and f"It {result.cause}."
        if 0 < superseded == result.records:
            others = ", ".join(self._holdings.files[other].name for other in islice(superseded_by, _MOST_NAMES))
            outcome, reason = "duplicate", f"It is repeated or replaced by {others}."
            if original := account.copies.get(file.id):
                reason = f"It has the same bytes as {others} ({original}), which counts for {self._owners[original]}."
        return {
            **held,
            **_months(facts.period or _refused_period(file, result)),
            "publisher": publisher,
            "outcome": outcome,
            "reason": reason,
            "payments": result.records - superseded,
            "superseded": superseded,
            "unread_columns": result.unread_columns,
            "notes": [*result.notes, *held["notes"]],
            "named_first_month": facts.titled and facts.titled.first,
            "named_last_month": facts.titled and facts.titled.last,
            "stated_total": facts.stated_total,
            "total_agrees": facts.total_agrees,
        }


def _new_row(key: str, name: str, title: str) -> Row:
    """The start of a file's row, which has no lines as yet."""
    return {"file_id": key, "file": name, "title": title or None, "payments": 0, "superseded": 0}


def _refused_period(file: HeldFile, result: FileResult) -> Period | None:
    """A card statement is no attempt at the month's return."""
    return None if result.cause == CARD_STATEMENT else period_by_name(file.model_copy(update={"hints": result.hints}))


def _note_supplements(rows: list[Row]) -> None:
    """A correction that has nothing in common with its original looks like a supplement, so say where there is one."""
    by_period: dict[tuple[object, ...], list[Row]] = defaultdict(list)
    for row in sorted(rows, key=itemgetter("fetched", "file")):
        if row["payments"] and "first_month" in row:
            by_period[row["first_month"], row["last_month"]].append(row)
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
    row = _new_row(file_id(listed.publisher, link.url), link.name, link.title or listed.page.title) | _months(period)
    row |= {"publisher": listed.publisher, "url": link.url, "page_url": listed.page_url, "published": link.published}
    return row | {"outcome": outcome, "reason": reason}


def _months(period: Period | None) -> Row:
    return {"first_month": period.first, "last_month": period.last} if period else {}
