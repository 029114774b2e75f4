"""The store as the site sees it. A request uses one edition throughout, while a thread watches for the next."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from threading import Event, Thread
from typing import Any, TypeVar

from duckdb import DuckDBPyConnection

from ftc_assets.catalogue import TABLES
from ftc_assets.matching.columns import Match
from ftc_assets.matching.decisions import decided_matches
from ftc_assets.matching.matcher.answers import Matcher
from ftc_assets.matching.stored import open_matcher
from ftc_assets.persons.names import likeness
from ftc_assets.schema.organisations import COMPANY, ORGANISATION
from ftc_assets.schema.table import Table
from ftc_assets.storage.database import connect
from ftc_assets.storage.manifest import Manifest
from ftc_assets.storage.screening import withheld_version
from ftc_assets.storage.store import Store
from ftc_assets.web.copies import COPY_PLANS, Copies
from ftc_assets.web.copy_folder import copy_folder
from ftc_assets.web.summaries import SUMMARIES, Summary

SECONDS_BETWEEN_LOOKS = 1.0
QUIET_SECONDS = 15.0
"""Tables are copied once the store has been still for this long, as a run changes some of them many times."""
MOST_ROWS_SEARCHED_WITHOUT_AN_INDEX = 50_000
"""Past this, each search during a run would take seconds, so the last index serves until the run has made the next."""
MEMORY_LIMIT = "2GB"
SETTLED = "The indexes are ready, so pages are at full speed."

Answer = TypeVar("Answer")
logger = logging.getLogger(__name__)


class Edition:
    """The tables and the matcher of one manifest."""

    def __init__(
        self, store: Store, manifest: Manifest, previous: "Edition | None" = None, include_personal: bool = False
    ) -> None:
        self.manifest = manifest
        self._store = store
        self._include_personal = include_personal
        is_large = manifest.rows(ORGANISATION) + manifest.rows(COMPANY) > MOST_ROWS_SEARCHED_WITHOUT_AN_INDEX
        tables = [*TABLES.values(), *COPY_PLANS]
        self._database = connect(
            store, tables, manifest, MEMORY_LIMIT, stale_indexes=is_large, include_personal=include_personal
        )
        self._withheld = None if include_personal else withheld_version(self._database)
        self._has_cleared = False
        self._uncopied = [
            table
            for table, plan in COPY_PLANS.items()
            if manifest.files_of(table, stale_indexes=is_large) and manifest.rows(table) <= plan.most_rows
        ]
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
        return self.manifest.rows(table) > 0

    def summary(self, summary: Summary[Answer]) -> Answer:
        answer: Answer = self._summaries[summary]
        return answer

    @cached_property
    def matcher(self) -> Matcher:
        return open_matcher(self._store, self.manifest)

    @cached_property
    def decided(self) -> dict[str, Match]:
        """That a person's name was rejected would show that it was paid."""
        decided = decided_matches(self._store, self.matcher)
        return {
            name: one for name, one in decided.items() if one.match_id or self._include_personal or not likeness(name)
        }

    def use(self, copies: Copies) -> None:
        """Turn to those copies that are ready."""
        for table in [table for table in self._uncopied if copies.has(table, self.manifest, self._withheld)]:
            self._uncopied.remove(table)
            copies.put_in_place(table, self.manifest, self._database)

    def copy_a_table(self, copies: Copies) -> bool:
        """Returns whether there was one to copy. One that cannot be copied is left as it is."""
        if not self._has_cleared:
            copies.clear_outdated(self.manifest, self._withheld)
            self._has_cleared = True
        if not self._uncopied:
            copies.rest()
            return False
        table = self._uncopied.pop(0)
        copies.make(table, self.manifest, self._withheld)
        copies.put_in_place(table, self.manifest, self._database)
        return True


class Editions:
    def __init__(self, store: Store, include_personal: bool = False) -> None:
        self.store = store
        self._include_personal = include_personal
        self.current = Edition(store, store.manifest(), None, include_personal)
        self.settled = Event()
        """Set while the current edition has all its copies."""

    def refresh(self, copies: Copies | None = None) -> bool:
        """Returns whether the store had changed."""
        manifest, known = self.store.manifest(), self.current.manifest
        if (manifest.datasets, manifest.failures) == (known.datasets, known.failures):
            return False
        edition = Edition(self.store, manifest, self.current, self._include_personal)
        if copies:
            edition.use(copies)
        self.settled.clear()
        self.current = edition
        return True

    @contextmanager
    def watched(self) -> Iterator[None]:
        with copy_folder(
            self.store, keep=bool(self.current.manifest.datasets) and not self._include_personal
        ) as folder:
            stopped, copies = Event(), Copies(self.store, folder, self._include_personal)
            watcher = Thread(target=self._watch, args=(stopped, copies), daemon=True)
            watcher.start()
            try:
                yield
            finally:
                stopped.set()
                while watcher.is_alive():
                    copies.interrupt()
                    watcher.join(0.1)

    def _watch(self, stopped: Event, copies: Copies) -> None:
        last_fault, copy_from, pause = "", 0.0, 0.0
        while not stopped.wait(pause):
            pause = SECONDS_BETWEEN_LOOKS
            try:
                if self.refresh(copies):
                    copy_from = time.monotonic() + QUIET_SECONDS
                elif time.monotonic() >= copy_from:
                    if self.current.copy_a_table(copies):
                        pause = 0
                    elif not self.settled.is_set():
                        self.settled.set()
                        logger.info(SETTLED)
                last_fault = ""
            except Exception as error:
                if str(error) != last_fault and not stopped.is_set():
                    logger.warning("The site goes on with the data that it has. %s", error)
                last_fault = str(error)
