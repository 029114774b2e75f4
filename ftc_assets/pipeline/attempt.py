"""Runs one step. Whatever goes wrong becomes a recorded sentence, and stops no other step."""

import logging
import signal
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import duckdb

from ftc_assets import clock
from ftc_assets.errors import (
    BlockedError,
    DamageError,
    FetchError,
    FtcError,
    HeldBackError,
    StoreError,
    UnreadableFileError,
)
from ftc_assets.pipeline.provenance import record_failed_scrape
from ftc_assets.pipeline.staleness import basis_of, stamp_for
from ftc_assets.pipeline.step import Options, Run, Step
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.examination import damage_behind
from ftc_assets.storage.manifest import Failure
from ftc_assets.storage.store import SupersededError

log = logging.getLogger(__name__)
_RACES_ALLOWED = 5
_KEPT = "What was published before is unchanged."
_PASSING_TROUBLE = OSError | MemoryError | StoreError | duckdb.OperationalError


@dataclass(frozen=True)
class Outcome:
    summary: str | None = None
    """What was published, if anything was."""
    error: str | None = None
    publishers: Sequence[Mapping[str, str | int]] = ()


class Attempt:
    """`build`, then `publish`. Neither raises: `outcome` says how they went."""

    def __init__(self, step: Step, run: Run) -> None:
        self.step = step
        self.run = run
        run.confine_to(step)
        self.draft: Draft | None = None
        self.outcome = Outcome()
        self._overtaken = False

    def finish(self) -> Outcome:
        self.build()
        self.publish()
        return self.outcome

    def build(self) -> None:
        with self._contained(), self._noting_races():
            self._build()

    def publish(self) -> None:
        with self._contained():
            with self._noting_races():
                self._publish()
            for _ in range(_RACES_ALLOWED):
                if self._overtaken:
                    self._rebuild_and_publish()
            if self._overtaken:
                raise StoreError("other runs keep changing what it works on. Try again when they have finished.")
            if self.draft and self.draft.failure:
                raise FtcError(self.draft.failure)

    def _build(self) -> None:
        step, run = self.step, self.run
        run.basis = None if step.never_skipped else basis_of(step, run)
        stamp = run.basis and stamp_for(run.basis)
        current = stamp == run.previous.fingerprint and not run.options.fresh and step.name not in run.manifest.failures
        self.draft = None
        if not current and (draft := step.build(run)):
            self.draft = (
                replace(draft, fingerprint=stamp, basis=run.basis if step.traces or step.watches else None)
                if stamp
                else draft
            )
        elif step.name in run.manifest.failures and not step.downloads:
            run.store.set_failure(step.name, None)

    def _publish(self) -> None:
        if self.draft:
            self.run.publish(self.draft)
            self.outcome = Outcome(self.run.settings.redact(self.draft.summary), publishers=self.draft.publishers)
            log.info("%s: %s", self.step.name, self.outcome.summary)

    def _rebuild_and_publish(self) -> None:
        self._overtaken = False
        self.run.manifest = self.run.store.manifest()
        with self._noting_races():
            self._build()
            self._publish()

    @contextmanager
    def _noting_races(self) -> Iterator[None]:
        """Notes that another run published this dataset first, or replaced an input and deleted its file."""
        try:
            yield
        except SupersededError:
            self._overtaken = True
        except (DamageError, FileNotFoundError, duckdb.IOException):
            if self.run.manifest.needed_keys() <= self.run.store.manifest().needed_keys():
                raise
            self._overtaken = True

    @contextmanager
    def _contained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
                # DuckDB swallows a Ctrl-C that arrives during a query, and the run would go on.
                signal.raise_signal(signal.SIGINT)
            step, run = self.step, self.run
            error = damage_behind(error, run.store) or error
            message = run.settings.redact(_explain(step, error))
            self.draft = None
            self.outcome = replace(self.outcome, error=message)
            log.info("%s", message)
            log.debug("%s", run.settings.redact(traceback.format_exc()))
            # A full disk or a damaged store may be the very failure, and then it cannot be recorded.
            with suppress(OSError, DamageError):
                failure = Failure(
                    source=step.source,
                    at=clock.now(),
                    message=message,
                    passing=isinstance(error, _PASSING_TROUBLE),
                    causes=error.causes if isinstance(error, HeldBackError) else [],
                    blocked=isinstance(error, BlockedError),
                    met_damage=isinstance(error, DamageError),
                )
                run.store.set_failure(step.name, failure)
                if step.source:
                    held_back = isinstance(error, HeldBackError | UnreadableFileError)
                    record_failed_scrape(run, step.source, "held_back" if held_back else "failed", message)


def run_step(step: Step, settings: Settings, options: Options) -> Outcome:
    with Run.open(step.name, settings, options) as run:
        return Attempt(step, run).finish()


def rebuild(steps: Iterable[Step], settings: Settings) -> str | None:
    """Run the steps offline, in order, until one fails. Returns its error."""
    for step in steps:
        if error := run_step(step, settings, Options(offline=True)).error:
            return error
    return None


def way_forward(source: str) -> str:
    return f"{_KEPT} Run it again later, or give it good files with `ftc add {source} FILE...`."


def _explain(step: Step, error: Exception) -> str:
    subject = step.source or step.name
    advice = way_forward(step.source) if step.source else _KEPT
    match error:
        case HeldBackError():
            return f"{subject} is held back: {error}"
        case UnreadableFileError():
            return f"{subject} is held back: {error} {advice}"
        case BlockedError():
            return f"{subject} failed: {error} {_KEPT}"
        case FetchError():
            return f"{subject} failed: {error} {advice}"
        case FtcError():
            return f"{subject} failed: {error}"
        case OSError() | duckdb.IOException():
            return f"{subject} failed: a file could not be read or written ({error}). {_KEPT}"
        case _:
            return f"{subject} failed on an unexpected {type(error).__name__}: {error}. {_KEPT} The log says more."
