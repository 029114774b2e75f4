"""Works through a queue of questions for an API, saving as it goes, so that a stopped run loses few answers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets import clock
from ftc_assets.errors import FetchError
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.table import Table
from ftc_assets.storage.draft import Draft
from ftc_assets.wording import counted

Row = dict[str, Any]

_SAVE_EVERY = 50
_FAILURES_IN_A_ROW = 5
_GOOD_FOR = timedelta(days=30)


class RefusedError(FetchError):
    """The API will answer no further question in this run."""


def stale_before(run: Run) -> datetime:
    """Answers older than this are asked for again."""
    return run.options.started_at if run.options.fresh else run.started_at - _GOOD_FOR


def look_up(run: Run, table: Table, questions: Sequence[Row], ask: Callable[[Row], object]) -> Draft | None:
    """Fills `table`, whose first column is its key. A question is a row that holds that key and the last `results`.

    A failure is stored in `error` beside the last good results, and so is never taken for an empty answer.
    """
    if not questions:
        return None
    stored = run.store.read(table, run.previous.files_of(table))
    asked: list[Row] = []
    errors: list[str] = []
    in_a_row = 0
    for question in questions[: run.settings.lookups_per_run]:
        try:
            asked.append(question | {"results": ask(question), "error": None, "asked_at": clock.now()})
            in_a_row = 0
        except FetchError as error:
            asked.append(question | {"error": str(error), "asked_at": clock.now()})
            errors.append(str(error))
            in_a_row += 1
            if isinstance(error, RefusedError) or in_a_row == _FAILURES_IN_A_ROW:
                break
        if len(asked) % _SAVE_EVERY == 0:
            run.publish(_draft(table, stored, asked, len(questions)))
    failed = counted(len(errors), "look-up")
    failure = f"{failed} failed, and will be tried again in the next run. {errors[-1]}" if errors else None
    return replace(_draft(table, stored, asked, len(questions)), failure=failure)


def _draft(table: Table, stored: pa.Table, asked: list[Row], total: int) -> Draft:
    key = table.names[0]
    new = pa.Table.from_pylist(asked, table.arrow)
    kept = stored.filter(pc.invert(pc.is_in(stored[key], new[key].combine_chunks())))
    summary = f"made {counted(len(asked), 'look-up')}; {total - len(asked):,} wait for a later run"
    return Draft(summary, tables={table: [pa.concat_tables([kept, new])]})
