"""The step that fetches the listed files into the store."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from queue import Empty, SimpleQueue
from uuid import uuid4

from ftc_assets import clock
from ftc_assets.errors import FetchError, TooLargeError
from ftc_assets.fetching.client import Client
from ftc_assets.pipeline.step import Run
from ftc_assets.sources.spending.listing import ListedFile, all_publishers, listed_files
from ftc_assets.sources.spending.publishers import choose_publishers
from ftc_assets.sources.spending.reader import MAX_FILE_BYTES
from ftc_assets.sources.spending.records import SOURCE_NAME, Address, Downloads, HeldFile, Listings, checkpoints
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.store import Store
from ftc_assets.wording import counted

_DOWNLOADS_AT_ONCE = 4
_DEAD_AFTER = timedelta(days=30)
"""A link that has failed for this long is tried again only in a full re-check."""

Fetched = tuple[Address, HeldFile | None]
"""How a request went, and the file if its bytes are new."""


def download_files(run: Run) -> Draft | None:
    if run.offline:
        return None
    downloads = Downloads.of(run)
    chosen = {publisher.id for publisher in choose_publishers(all_publishers(run), run.options.publishers)}
    due = [
        (listed, downloads.addresses.get(listed.link.url))
        for listed in listed_files(Listings.of(run), downloads)
        if listed.publisher in chosen and listed.is_wanted and (run.options.fresh or _is_due(listed, downloads))
    ]
    tally: Counter[str] = Counter()
    with checkpoints(run, downloads) as checkpoint, ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
        tasks = {pool.submit(_fetch, run.http, run.store, run.scratch, *request): request[0] for request in due}
        try:
            for task in _as_finished(tasks, checkpoint):
                address, file = task.result()
                downloads.addresses[tasks[task].link.url] = address
                if file:
                    downloads.files[file.id] = file
                tally["could not be fetched" if address.error else "new or changed" if file else "unchanged"] += 1
        finally:
            pool.shutdown(cancel_futures=True)
    summary = ", ".join(f"{counted(count, 'file')} {outcome}" for outcome, count in tally.items())
    return Draft(summary or "no file is new", files=downloads.saved_in(run.scratch))


def _as_finished(tasks: Collection[Future[Fetched]], checkpoint: Callable[[], None]) -> Iterator[Future[Fetched]]:
    """Checkpoints go on while a slow download is awaited, so that it does not put the finished ones at risk."""
    finished: SimpleQueue[Future[Fetched]] = SimpleQueue()
    for task in tasks:
        task.add_done_callback(finished.put)
    waiting = len(tasks)
    while waiting:
        checkpoint()
        with suppress(Empty):
            yield finished.get(timeout=0.5)
            waiting -= 1


def _is_due(listed: ListedFile, downloads: Downloads) -> bool:
    last = downloads.addresses.get(listed.link.url)
    if last is None or last.revision != listed.link.revision:
        return True
    return last.failing_since is not None and clock.now() - last.failing_since < _DEAD_AFTER


def _fetch(client: Client, store: Store, scratch: Path, listed: ListedFile, last: Address | None) -> Fetched:
    link, now = listed.link, clock.now()
    last = last or Address(publisher=listed.publisher, revision="")
    address = Address(
        publisher=listed.publisher, revision=link.revision, sha256=last.sha256, validators=last.validators
    )
    target = scratch / f"{uuid4().hex}{Path(link.name).suffix[:8]}"
    try:
        # A file that changed twice within a second has the same Last-Modified, so a known change is not asked about.
        validators = last.validators if last.revision == link.revision or link.guessed else None
        download = client.download(link.url, target, validators, limit=MAX_FILE_BYTES)
        if download is None:
            return address, None
        address = address.model_copy(update={"sha256": download.sha256, "validators": download.validators})
        if download.sha256 == last.sha256:
            return address, None
        return address, HeldFile(
            publisher=listed.publisher,
            name=link.name,
            key=store.keep(SOURCE_NAME, target),
            sha256=download.sha256,
            size=download.size,
            fetched=now,
            published=now if last.sha256 else link.published or now,
            url=link.url,
            title=link.title,
            page_url=listed.page_url,
            page_title=listed.page.title,
        )
    except FetchError as error:
        failure = {"error": str(error), "failing_since": last.failing_since or now}
        return address.model_copy(update=failure | {"too_large": isinstance(error, TooLargeError)}), None
    finally:
        target.unlink(missing_ok=True)
