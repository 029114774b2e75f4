"""The three steps of every collection: list, fetch and load."""

from collections.abc import Iterable
from functools import partial

from ftc_assets.errors import FtcError
from ftc_assets.ingestion.collection.accounts import Accounts, Bookkeeping, publisher_rows
from ftc_assets.ingestion.collection.declaration import Collection
from ftc_assets.ingestion.collection.downloads import Fetcher
from ftc_assets.ingestion.collection.holdings import Holdings
from ftc_assets.ingestion.collection.record import appended
from ftc_assets.ingestion.collection.shards import prepared_for
from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.provenance import provenance
from ftc_assets.pipeline.step import Run, Step
from ftc_assets.schema.provenance import SCRAPE, SOURCE
from ftc_assets.schema.table import Table
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Dataset, LoadSummary, TableFile
from ftc_assets.wording import counted


def collection_steps(collection: Collection) -> tuple[Step, ...]:
    step = partial(Step, group=collection.group, source=collection.name)
    return (
        step(
            collection.listing_step,
            "The files that each publisher lists. New ones are fetched as soon as they are found.",
            partial(_list, collection),
            downloads=True,
        ),
        step(
            collection.download_step,
            "Every listed file, with its URL, time and checksum. Each is fetched once and kept for good.",
            partial(_fetch, collection),
            reads=(collection.listing_step,),
            downloads=True,
        ),
        step(
            collection.load_step,
            f"Every {collection.record_noun}, with those published twice set apart, and what became of each file.",
            partial(_load, collection),
            reads=(collection.listing_step, collection.download_step, collection.additions_dataset),
            writes=(*collection.tables, *collection.roll_ups, *collection.inventory_tables, SOURCE, SCRAPE),
            settings=collection.settings,
            inputs=partial(_other_inputs, collection),
        ),
    )


def _list(collection: Collection, run: Run) -> Draft | None:
    if not run.offline:
        with Fetcher.open(collection, run) as fetcher:
            return collection.list_files(run, fetcher)
    is_awaited = collection.name in run.options.named and not run.manifest.files_of(collection.tables[0])
    if is_awaited and not Holdings.load(collection, run.store, run.manifest).files:
        raise FtcError(f"it has no stored files. Run it without --offline, or use `ftc add {collection.name} FILE`.")
    return None


def _fetch(collection: Collection, run: Run) -> Draft | None:
    if run.offline:
        return None
    with Fetcher.open(collection, run) as fetcher:
        fetcher.fetch(collection.wanted(run))
    return Draft(fetcher.summary, files=run.previous.files)


def _load(collection: Collection, run: Run) -> Draft | None:
    holdings = Holdings.load(collection, run.store, run.manifest, collection.publishers(run.settings))
    accounts = Accounts.load(run.store, run.previous)
    # The record that version 0.1 wrote here has nothing that is still used.
    record = run.previous if accounts.loads else Dataset()
    last, prepared = accounts.publishers, prepared_for(collection, run)
    books = Bookkeeping(collection, run, holdings, ({} if run.options.fresh else last) | prepared.accounts)
    accounts.publishers = books.update()
    parsed = prepared.parsed + books.parsed
    inventory = collection.inventory(run, holdings, accounts)
    if inventory is None:
        return None
    if not (holdings.files or inventory.checked_at):
        # What became of each publisher is worth showing, but "0 records, from today" would be untrue.
        return Draft("no publisher has given a file", tables=inventory.tables)
    results = {key: one for account in accounts.publishers.values() for key, one in account.results.items()}
    accounts.loads = _load_numbers(run, holdings, accounts.loads, results)
    stored_at = (holdings.files[key].fetched for key in results)
    changed_at = max((time for time in stored_at if time <= run.started_at), default=run.started_at)
    records = sum(account.records for account in accounts.publishers.values())
    load = LoadSummary(
        source=collection.name,
        records=records if inventory.records is None else inventory.records,
        changed_at=changed_at,
        fetched_at=inventory.checked_at or changed_at,
        origin="download" if holdings.downloads.files or not holdings.files else "added",
    )
    unreadable = sum(result.outcome == "unreadable" for result in results.values())
    summary = f"{counted(load.records, collection.record_noun)} in {counted(len(results), 'file')}; "
    summary += f"parsed {parsed:,}; {unreadable:,} unreadable"
    if copies := sum(len(account.copies) for account in accounts.publishers.values()):
        summary += f"; {counted(copies, 'file')} not counted, as another publisher has the same bytes"
    is_changed = parsed or not run.previous.load or run.previous.load.records != load.records
    return Draft(
        summary,
        tables={
            **{table: _files_of(table, accounts) for table in (*collection.tables, *collection.roll_ups)},
            **inventory.tables,
            **provenance(run, collection, load, [] if is_changed else None, unreadable),
        },
        files=appended(run.store, record, accounts.take_changes(), run.scratch),
        load=load,
        state=inventory.state,
        publishers=publisher_rows(accounts.publishers, last),
    )


def _files_of(table: Table, accounts: Accounts) -> list[TableFile]:
    pieces = ((name, account.pieces.get(table.name)) for name, account in accounts.publishers.items())
    return [piece.model_copy(update={"publisher": name}) for name, piece in pieces if piece]


def _load_numbers(run: Run, holdings: Holdings, known: dict[str, int], loaded: Iterable[str]) -> dict[str, int]:
    """Version 0.1 kept no numbers, so the files that it loaded get 0."""
    number = max(known.values(), default=0) + 1
    if not known and (last := run.previous.load) and last.records:
        known = {key: 0 for key, file in holdings.files.items() if file.fetched <= last.changed_at}
    return {key: known.get(key, number) for key in loaded}


def _other_inputs(collection: Collection, run: Run) -> object:
    hooks = collection.parse, collection.inventory, collection.editions, collection.second_hints
    find = collection.repeats and collection.repeats.find
    publishers = [publisher.model_dump() for publisher in collection.publishers(run.settings)]
    return publishers, [code_version(hook) for hook in (*hooks, find) if hook]
