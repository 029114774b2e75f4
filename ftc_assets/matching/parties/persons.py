"""Saves which parties are persons or redactions, so that a connection need not work that out."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from ftc_assets.persons.names import rules_version
from ftc_assets.pipeline.revision import MOST_PATCHED_SHARE
from ftc_assets.pipeline.step import Run, Step
from ftc_assets.schema.table import Table
from ftc_assets.schema.withholding import naming_roles
from ftc_assets.storage.database import parquet_rows, save_for_look_ups
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.screening import SCREENING_STEP, VERDICT, Screen, mark_of
from ftc_assets.wording import counted

_OLDER, _RECENT = "verdicts.parquet", "recent.parquet"
"""New names go in a small file, until it is worth joining to the other."""


def screening_step(declared: Iterable[Table], group: str) -> Step:
    tables = tuple(dict.fromkeys(one for table in declared for one in table.stored_as if naming_roles(one)))
    description = "Which names read as private persons' or as redactions. Readers screen any newer file themselves."
    return Step(SCREENING_STEP, description, partial(_save_verdicts, tables), group, reads=tables)


def _save_verdicts(tables: tuple[Table, ...], run: Run) -> Draft | None:
    files = {table: run.manifest.files_of(table) for table in tables}
    if not (any(files.values()) or run.previous.version):
        return None
    database, is_kept = run.connect(), not run.options.fresh and run.previous.state.get("judged_by") == rules_version()
    last = run.previous.files if is_kept else {}
    screen = Screen(run.store, run.manifest if is_kept else run.manifest.model_copy(update={"datasets": {}}), database)
    recent = parquet_rows(VERDICT, [run.store.local(last[_RECENT])] if _RECENT in last else [])
    database.execute(f"CREATE TEMP TABLE recent AS {screen.new_verdicts(files)}")
    counts = "SELECT count(*), count(_shown_as), (SELECT count(*) FROM recent) FROM ({} UNION ALL FROM recent)"
    ((names, found, new),) = database.sql(counts.format(screen.saved)).fetchall()
    saved: dict[str, Path | str] = dict(last)
    if new:
        database.execute(f"INSERT INTO recent {recent}")
        if _OLDER in last and database.table("recent").shape[0] <= names * MOST_PATCHED_SHARE:
            saved[_RECENT] = _written(database, "FROM recent", run.scratch)
        else:
            saved = {_OLDER: _written(database, f"{screen.saved} UNION FROM recent", run.scratch)}
    screened = " ".join(mark_of(key) for own in files.values() for file in own for key in file.keys)
    state = {"judged_by": rules_version(), "screened": screened}
    return Draft(f"{counted(found, 'name')} of persons or redactions", files=saved, state=state)


def _written(database: DuckDBPyConnection, verdicts: str, folder: Path) -> Path:
    """The few that are withheld come first, and are all that most connections read."""
    return save_for_look_ups(database, VERDICT, f"FROM ({verdicts}) ORDER BY _shown_as IS NULL, _party", folder)
