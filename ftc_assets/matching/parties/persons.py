"""Saves which parties are persons or redactions, so that a connection need not work that out."""

from collections.abc import Iterable
from functools import partial

from ftc_assets.persons.names import rules_version
from ftc_assets.pipeline.step import Run, Step
from ftc_assets.schema.table import Table
from ftc_assets.schema.withholding import naming_roles
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.screening import SCREENING_STEP, VERDICTS_FILE, Screen
from ftc_assets.wording import counted


def screening_step(declared: Iterable[Table], group: str) -> Step:
    tables = tuple(dict.fromkeys(one for table in declared for one in table.stored_as if naming_roles(one)))
    description = "Which names read as private persons' or as redactions. Readers screen any newer file themselves."
    return Step(SCREENING_STEP, description, partial(_save_verdicts, tables), group, reads=tables)


def _save_verdicts(tables: tuple[Table, ...], run: Run) -> Draft | None:
    files = {table: run.manifest.files_of(table) for table in tables}
    if not (any(files.values()) or run.previous.version):
        return None
    database, target = run.connect(), run.scratch / VERDICTS_FILE
    manifest = run.manifest.model_copy(update={"datasets": {}}) if run.options.fresh else run.manifest
    verdicts = Screen(run.store, manifest, database).verdicts(files)
    # The few that are withheld come first, and are all that most connections read.
    database.sql(f"FROM ({verdicts}) ORDER BY _shown_as IS NULL, _party").to_parquet(str(target))
    ((found,),) = database.execute(f"SELECT count(_shown_as) FROM ({verdicts})").fetchall()
    state = {"rules": rules_version(), "screened": [file.key for own in files.values() for file in own]}
    return Draft(f"{counted(found, 'name')} of persons or redactions", files={VERDICTS_FILE: target}, state=state)
