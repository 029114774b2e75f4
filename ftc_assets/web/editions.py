"""The store as the site sees it. A request uses one edition throughout, while a thread watches for the next."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from threading import Event, Thread
from typing import Any, TypeVar

from duckdb import DuckDBPyConnection

from ftc_assets.matching.columns import Match
from ftc_assets.matching.decisions import decided_matches
from ftc_assets.matching.matcher import Matcher
from ftc_assets.matching.stored import open_matcher
from ftc_assets.schema.organisations import COMPANY, ORGANISATION
from ftc_assets.schema.table import Table
from ftc_assets.storage.database import connect
from ftc_assets.storage.manifest import Manifest
from ftc_assets.storage.store import Store
from ftc_assets.web.summaries import SUMMARIES, Summary

SECONDS_BETWEEN_LOOKS = 1.0
MOST_ROWS_SEARCHED_WITHOUT_AN_INDEX = 50_000
"""Past this, each search during a run would take seconds, so the last index serves until the run has made the next."""

Answer = TypeVar("Answer")
logger = logging.getLogger(__name__)


class Edition:
    """The tables and the matcher of one manifest."""

    def __init__(self, store: Store, manifest: Manifest, previous: "Edition | None" = None) -> None:
        self.manifest = manifest
        self._store = store
        rows = sum(file.rows for table in (ORGANISATION, COMPANY) for file in manifest.files_of(table))
        self._database = connect(store, manifest=manifest, stale_indexes=rows > MOST_ROWS_SEARCHED_WITHOUT_AN_INDEX)
        self._summaries: dict[Summary[Any], Any] = {
            summary: previous.summary(summary)
            if previous and previous.manifest.version_of(*summary.reads) == manifest.version_of(*summary.reads)
            else summary.work_out(self._database)
            for summary in SUMMARIES
        }

    def cursor(self) -> DuckDBPyConnection:
        """A connection for one request, as threads cannot share one."""
        return self._database.cursor()

    def has(self, table: Table) -> bool:
        return any(file.rows for file in self.manifest.files_of(table))

    def summary(self, summary: Summary[Answer]) -> Answer:
        answer: Answer = self._summaries[summary]
        return answer

    @cached_property
    def matcher(self) -> Matcher:
        return open_matcher(self._store, self.manifest)

    @cached_property
    def decided(self) -> dict[str, Match]:
        return decided_matches(self._store, self.matcher)


class Editions:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.current = Edition(store, store.manifest())

    def refresh(self) -> None:
        manifest, known = self.store.manifest(), self.current.manifest
        if (manifest.datasets, manifest.failures) != (known.datasets, known.failures):
            self.current = Edition(self.store, manifest, self.current)

    @contextmanager
    def watched(self) -> Iterator[None]:
        stopped = Event()
        watcher = Thread(target=self._watch, args=(stopped,), daemon=True)
        watcher.start()
        try:
            yield
        finally:
            stopped.set()
            watcher.join()

    def _watch(self, stopped: Event) -> None:
        last_fault = ""
        while not stopped.wait(SECONDS_BETWEEN_LOOKS):
            try:
                self.refresh()
                last_fault = ""
            except Exception as error:
                if str(error) != last_fault:
                    logger.warning("The store cannot be read, so the site shows what it had. %s", error)
                last_fault = str(error)
