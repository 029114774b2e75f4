"""Fetches a collection's listed files into the store, side by side by host."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from functools import cached_property, partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar
from uuid import uuid4

from ftc_assets import clock
from ftc_assets.errors import BlockedError, FetchError, TooLargeError, UnreachableError, UnreadableFileError
from ftc_assets.fetching.lanes import Lanes
from ftc_assets.fetching.transfer import Download
from ftc_assets.fetching.walls import by_hand
from ftc_assets.ingestion.collection.declaration import Collection
from ftc_assets.ingestion.collection.files import HeldFile, ListedFile
from ftc_assets.ingestion.collection.holdings import Address, Downloads
from ftc_assets.ingestion.collection.parsing import reduce_files
from ftc_assets.ingestion.collection.record import appended
from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.step import Run
from ftc_assets.reading.files import InputFile
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.keys import sha256_of
from ftc_assets.wording import counted

_CHECKPOINT_SECONDS = 2
_DEAD_AFTER = timedelta(days=30)
"""A link that has failed for this long is tried again only in a full re-check."""

Result = TypeVar("Result")


class Fetcher:
    """Requests run on other threads. Their results are handled, and recorded, on the thread that calls `wait`."""

    def __init__(self, collection: Collection, run: Run, lanes: Lanes) -> None:
        self._collection = collection
        self._run = run
        self._client, self._scratch = run.http, run.scratch
        self._lanes = lanes
        self._downloads = Downloads.load(run.store, run.manifest.dataset(collection.download_step))
        self._asked: set[str] = set()
        self._finished: SimpleQueue[tuple[Future[Any], Callable[[Any], None]]] = SimpleQueue()
        self._unfinished = 0
        self._reducer = code_version(collection.reduce) if collection.reduce else ""
        self._reducing = threading.Lock()

    @classmethod
    @contextmanager
    def open(cls, collection: Collection, run: Run) -> Iterator["Fetcher"]:
        with Lanes(run.http) as lanes:
            fetcher = cls(collection, run, lanes)
            yield fetcher
            fetcher.wait()

    def start(self, url: str, job: Callable[[], Result], then: Callable[[Result], None]) -> None:
        """Queue a job that asks the URL's host. `then` is given its result, and may start others."""
        self._unfinished += 1
        self._lanes.submit(url, job).add_done_callback(lambda task: self._finished.put((task, then)))

    def offer(self, files: Iterable[ListedFile]) -> None:
        """Start on those that were never asked for. The rest wait until the whole listing is known."""
        self.fetch(file for file in files if file.url not in self._downloads.addresses)

    def fetch(self, files: Iterable[ListedFile]) -> None:
        """Start on those that are new or changed, or that failed lately."""
        for file in files:
            last = self._downloads.addresses.get(file.url)
            if file.url not in self._asked and (last is None or self._is_due(file, last)):
                self._asked.add(file.url)
                if last and (last.reducer != self._reducer or (self._run.options.fresh and last.sha256 in self._lost)):
                    last = last.model_copy(update={"validators": {}})
                self.start(file.url, partial(self._download, file, last or Address()), partial(self._record, file))

    def wait(self, checkpoint: Callable[[], None] = lambda: None) -> None:
        """Until every job has ended. Progress is saved now and then, and if the work is interrupted."""
        saved_at = time.monotonic()
        try:
            while self._unfinished:
                with suppress(Empty):
                    task, then = self._finished.get(timeout=_CHECKPOINT_SECONDS / 4)
                    self._unfinished -= 1
                    then(task.result())
                if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                    self._save()
                    checkpoint()
                    saved_at = time.monotonic()
        except BaseException:
            checkpoint()
            raise
        finally:
            self._save()

    @property
    def summary(self) -> str:
        """Of the whole run, with the files that were fetched while the listing went on."""
        began = self._run.options.started_at
        asked = {url: address for url, address in self._downloads.addresses.items() if address.asked_in == began}
        new = {file.url for file in self._downloads.files.values() if file.fetched >= began}
        tally = Counter(
            "could not be fetched" if address.error else "new or changed" if url in new else "unchanged"
            for url, address in asked.items()
        )
        return ", ".join(f"{counted(count, 'file')} {outcome}" for outcome, count in tally.items()) or "no file is new"

    @cached_property
    def _lost(self) -> set[str]:
        """The checksums of the fetched files that are missing from the store, or cut short."""
        files = self._downloads.files.values()
        sizes = self._run.store.folder.sizes([file.key for file in files])
        return {file.sha256 for file in files if sizes.get(file.key) != file.size}

    def _is_due(self, file: ListedFile, last: Address) -> bool:
        if last.asked_in == self._run.options.started_at:
            return False
        if self._run.options.fresh or last.revision != file.revision:
            return True
        return bool(last.error) and (not last.failing_since or clock.now() - last.failing_since < _DEAD_AFTER)

    def _download(self, listed: ListedFile, last: Address) -> tuple[Address, HeldFile | None]:
        """How the request went, and the file if its bytes are new."""
        began = self._run.options.started_at
        kept = {"sha256": last.sha256, "validators": last.validators, "reducer": self._reducer}
        address = Address(revision=listed.revision, asked_in=began).model_copy(update=kept)
        target = self._scratch / f"{uuid4().hex}{Path(listed.name).suffix[:8]}"
        # A file that changed twice within a second has the same Last-Modified, so a known change is not asked about.
        validators = last.validators if last.revision == listed.revision or listed.guessed else None
        try:
            download = self._client.download(
                listed.url, target, validators, limit=self._collection.max_file_bytes, found_on=listed.page_url
            )
            if download is None:
                return address, None
            if not download.size:
                raise FetchError(self._run.settings.redact(f"{listed.url} answered with an empty file."))
            download, storable = self._storable(listed, download, target)
            address = address.model_copy(update={"sha256": download.sha256, "validators": download.validators})
            # Bytes that are known already are kept again, which mends a copy that was lost.
            key = self._run.store.keep(self._collection.name, storable)
            if download.sha256 == last.sha256:
                return address, None
            return address, HeldFile(
                publisher=listed.publisher,
                name=listed.name,
                key=key,
                sha256=download.sha256,
                size=download.size,
                fetched=clock.now(),
                # Which of a run's downloads ends first is chance, and must not make one file newer than another.
                published=began if last.sha256 else listed.published or began,
                url=listed.url,
                title=listed.title,
                page_url=listed.page_url,
                page_title=listed.page_title,
            )
        except FetchError as error:
            # A wall or a host that is down says nothing about the link.
            since = None if isinstance(error, BlockedError | UnreachableError) else last.failing_since or began
            command = f"ftc add {self._collection.name} --publisher {listed.publisher} FILE"
            advice = f" {by_hand(listed.page_url or listed.url, command)}" if isinstance(error, BlockedError) else ""
            failure = {
                "error": f"{error}{advice}",
                "failing_since": since,
                "too_large": isinstance(error, TooLargeError),
                "blocked": isinstance(error, BlockedError),
            }
            return address.model_copy(update=failure), None
        finally:
            target.unlink(missing_ok=True)

    def _storable(self, listed: ListedFile, download: Download, path: Path) -> tuple[Download, Path]:
        """The download, or what may be stored of it. One is reduced at a time, as that can take gigabytes."""
        if not self._collection.reduce:
            return download, path
        try:
            with self._reducing:
                (reduced,) = reduce_files(self._collection.reduce, [InputFile(path, listed.name)], self._scratch)
        except UnreadableFileError as error:
            raise FetchError(str(error)) from None
        return replace(download, sha256=sha256_of(reduced), size=reduced.stat().st_size), reduced

    def _record(self, listed: ListedFile, fetched: tuple[Address, HeldFile | None]) -> None:
        self._downloads.addresses[listed.url], file = fetched
        if file:
            self._downloads.files[file.id] = file

    def _save(self) -> None:
        if changes := self._downloads.take_changes():
            store, dataset = self._run.store, self._collection.download_step
            self._run.manifest.datasets[dataset] = store.update(
                dataset, lambda previous: Draft("unfinished", files=appended(store, previous, changes, self._scratch))
            )
