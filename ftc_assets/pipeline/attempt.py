"""Runs one step. Whatever goes wrong becomes a recorded sentence, and stops no other step."""

import logging
import signal
import traceback
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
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
from ftc_assets.pipeline.staleness import basis_of
from ftc_assets.pipeline.step import Options, Run, Step
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.examination import damage_behind
from ftc_assets.storage.manifest import Failure
from ftc_assets.storage.store import SupersededError

log = logging.getLogger(__name__)
_MOST_BUILDS = 6
_KEPT = "What was published before is unchanged."
_PASSING_TROUBLE = OSError | MemoryError | StoreError | duckdb.OperationalError


@dataclass(frozen=True)
class Outcome:
    summary: str | None = None
    """What was published, if anything was."""
    error: str | None = None
    publishers: Sequence[Mapping[str, str | int]] = ()


def attempt(step: Step, run: Run) -> Outcome:
    """Builds and publishes the step's dataset, if it is out of date."""
    run.confine_to(step)
    outcome = Outcome()
    try:
        if draft := _published(step, run):
            outcome = Outcome(run.settings.redact(draft.summary), publishers=draft.publishers)
            log.info("%s: %s", step.name, outcome.summary)
            if draft.failure:
                raise FtcError(draft.failure)
    except Exception as error:
        if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
            # DuckDB swallows a Ctrl-C that arrives during a query, and the run would go on.
            signal.raise_signal(signal.SIGINT)
        return replace(outcome, error=_recorded(step, run, damage_behind(error, run.store) or error))
    return outcome


def run_step(step: Step, settings: Settings, options: Options) -> Outcome:
    with Run.open(step.name, settings, options) as run:
        return attempt(step, run)


def rebuild(steps: Iterable[Step], settings: Settings) -> str | None:
    """Run the steps offline, in order, until one fails. Returns its error."""
    for step in steps:
        if error := run_step(step, settings, Options(offline=True)).error:
            return error
    return None


def way_forward(source: str) -> str:
    return f"{_KEPT} Run it again later, or give it good files with `ftc add {source} FILE...`."


def _published(step: Step, run: Run) -> Draft | None:
    """It builds again if another run publishes this dataset first, or replaces an input and deletes its file."""
    for _ in range(_MOST_BUILDS):
        try:
            if draft := _built(step, run):
                run.publish(draft)
            return draft
        except SupersededError:
            pass
        except (DamageError, FileNotFoundError, duckdb.IOException):
            if run.manifest.needed_keys() <= run.store.manifest().needed_keys():
                raise
        run.manifest = run.store.manifest()
    raise StoreError("other runs keep changing what it works on. Try again when they have finished.")


def _built(step: Step, run: Run) -> Draft | None:
    run.basis = basis = basis_of(step, run)
    has_failed = step.name in run.manifest.failures
    if basis and basis.stamp == run.previous.fingerprint and not (run.options.fresh or has_failed):
        return None
    draft = step.build(run)
    if draft and basis:
        return replace(draft, fingerprint=basis.stamp, basis=basis if step.traces or step.watches else None)
    if not draft and has_failed and not step.downloads:
        run.store.set_failure(step.name, None)
    return draft


def _recorded(step: Step, run: Run, error: Exception) -> str:
    """The error as a sentence, once that is in the log and the manifest."""
    message = run.settings.redact(_explain(step, error))
    log.info("%s", message)
    log.debug("%s", run.settings.redact(traceback.format_exc()))
    failure = Failure(
        source=step.source,
        at=clock.now(),
        message=message,
        passing=isinstance(error, _PASSING_TROUBLE),
        causes=error.causes if isinstance(error, HeldBackError) else [],
        blocked=isinstance(error, BlockedError),
        met_damage=isinstance(error, DamageError),
    )
    # A full disk or a damaged store may be the very failure, and then it cannot be recorded.
    with suppress(OSError, DamageError):
        run.store.set_failure(step.name, failure)
        if step.source:
            held_back = isinstance(error, HeldBackError | UnreadableFileError)
            record_failed_scrape(run, step.source, "held_back" if held_back else "failed", message)
    return message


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
