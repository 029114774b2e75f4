"""The look-up shape: keyed questions for an API, each asked once, and saved so that a stopped run loses few answers."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock

from ftc_assets import clock
from ftc_assets.errors import ChallengeError, FetchError, UnreachableError
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.table import TEXT, Table
from ftc_assets.storage.database import connect, quoted, records
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Dataset
from ftc_assets.wording import counted

log = logging.getLogger(__name__)

Row = dict[str, Any]
Ask = Callable[[Row], Row | None]
"""From a key, with the last answer if there is one, to the new answer's columns. None leaves the last as it is."""

_SAVE_EVERY = 50
_FAILURES_IN_A_ROW = 5
_GOOD_FOR = timedelta(days=30)


class RefusedError(FetchError):
    """The API will answer no further question in this run."""


@dataclass(frozen=True)
class LookUp:
    """One kind of question, and the table of its answers."""

    table: Table
    """Has a key of one text column, and `asked_at`. If it has `error`, a failure is kept beside the last answer."""
    dataset: str = ""
    """Where the answers are kept, if not in the dataset of the step that asks."""
    good_for: timedelta = _GOOD_FOR
    stands: str = "recent"
    """SQL for the answers that need not be asked for again. `recent` says that one is younger than `good_for`."""
    rationed: bool = True
    """A run asks at most FTC_LOOKUPS_PER_RUN questions."""
    at_once: int = 1
    tabulate: Callable[[list[Row]], pa.Table] | None = None
    """Cleans answers many at a time, if they are not yet rows of the table."""

    def __post_init__(self) -> None:
        if len(self.table.key) != 1 or "asked_at" not in self.table.names:
            raise ValueError(f"The table {self.table.name} needs a key of one column, and asked_at, to hold answers.")

    def update(self, run: Run, keys: Iterable[str], ask: Ask) -> Draft | None:
        """Ask about the keys that have no standing answer: new ones first, and otherwise in the order given.

        The answers are published as they come. The draft reports on them; there is none if nothing was due.
        """
        with self._turn(run):
            due = [] if run.offline else self._due(run, keys)
            asked, errors = self._work_through(run, due[: run.settings.lookups_per_run] if self.rationed else due, ask)
        if not due:
            return None
        failed = counted(len(errors), "look-up")
        return Draft(
            f"made {counted(asked, 'look-up')}; {len(due) - asked:,} wait for a later run",
            tables={self.table: self._stored(run).files_of(self.table)},
            failure=f"{failed} failed, and will be tried again in the next run. {errors[-1]}" if errors else None,
        )

    def answers(self, run: Run) -> pa.Table:
        return run.store.read(self.table, self._stored(run).files_of(self.table))

    def _stored(self, run: Run) -> Dataset:
        return run.manifest.dataset(self.dataset or run.name)

    @contextmanager
    def _turn(self, run: Run) -> Iterator[None]:
        """A lock, by which steps that run side by side on one machine ask in turn, and see each other's answers."""
        name = self.dataset or run.name
        with FileLock(run.store.folder.workspace / f"{self.table.name}.lock"):
            if latest := run.store.manifest().datasets.get(name):
                run.manifest.datasets[name] = latest
            yield

    def _due(self, run: Run, keys: Iterable[str]) -> list[Row]:
        key, wanted = quoted(self.table.key[0]), list(dict.fromkeys(keys))
        sound = "error IS NULL" if "error" in self.table.names else "true"
        with connect(run.store, [self.table], run.manifest, scratch=run.scratch, include_personal=True) as database:
            database.register("wanted", pa.table({self.table.key[0]: pa.array(wanted, TEXT), "_n": range(len(wanted))}))
            return records(
                database,
                f"""
                SELECT * EXCLUDE (_n, recent) FROM wanted
                LEFT JOIN (SELECT *, asked_at BETWEEN $old AND $now AS recent FROM {quoted(self.table.name)})
                    USING ({key})
                WHERE NOT coalesce(asked_at >= $since AND {sound} AND ({self.stands}), false)
                ORDER BY asked_at NULLS FIRST, _n
                """,
                old=clock.now() - self.good_for,
                now=clock.now(),
                since=run.options.started_at if run.options.fresh else datetime.min,
            )

    def _work_through(self, run: Run, questions: Sequence[Row], ask: Ask) -> tuple[int, list[FetchError]]:
        """How many questions were asked, and the errors. What has been answered is saved even on Ctrl-C."""
        unsaved: list[Row] = []
        errors: list[FetchError] = []
        asked = in_a_row = 0
        together = 1 if self.at_once == 1 else 3 * self.at_once
        with ThreadPoolExecutor(self.at_once) as threads:
            each = map if self.at_once == 1 else threads.map
            try:
                while asked < len(questions) and in_a_row < _FAILURES_IN_A_ROW:
                    for row, error in each(partial(self._put, ask), questions[asked : asked + together]):
                        unsaved += [row] if row else []
                        errors += [error] if error else []
                        is_final = isinstance(error, RefusedError | ChallengeError | UnreachableError)
                        in_a_row = _FAILURES_IN_A_ROW if is_final else in_a_row + 1 if error else 0
                        asked += 1
                    # Each save rewrites the table, so a long queue saves less often.
                    if len(unsaved) >= max(_SAVE_EVERY, len(questions) // _SAVE_EVERY):
                        self._save(run, unsaved)
                        log.debug("%s: asked %d of %d questions", run.name, asked, len(questions))
            finally:
                self._save(run, unsaved)
        return asked, errors

    def _put(self, ask: Ask, question: Row) -> tuple[Row | None, FetchError | None]:
        key = self.table.key[0]
        try:
            answer = ask(question)
        except FetchError as error:
            failed = question | {"error": str(error), "asked_at": clock.now()}
            return failed if "error" in self.table.names else None, error
        return None if answer is None else {key: question[key], **answer, "asked_at": clock.now()}, None

    def _save(self, run: Run, unsaved: list[Row]) -> None:
        if not unsaved:
            return
        table, key, name = self.table, self.table.key[0], self.dataset or run.name
        new = self.tabulate(unsaved) if self.tabulate else pa.Table.from_pylist(unsaved, table.arrow)

        def extended(previous: Dataset) -> Draft:
            old = run.store.read(table, previous.files_of(table))
            kept = old.filter(pc.invert(pc.is_in(old[key], new[key].combine_chunks())))
            return Draft("answers", tables={table: [pa.concat_tables([kept, new]).combine_chunks()]})

        if name == run.name:
            run.require_declared(table)
        run.manifest.datasets[name] = run.store.update(name, extended)
        unsaved.clear()
