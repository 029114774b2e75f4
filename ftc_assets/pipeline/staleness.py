"""Whether a step is out of date: a digest of all that it declares."""

from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.step import Read, Run, Step
from ftc_assets.schema.table import Excerpt
from ftc_assets.storage.database import column_list, connect, quoted, share_of
from ftc_assets.storage.manifest import Basis, fingerprint

_MEMORY_LIMIT = "800MB"


def basis_of(step: Step, run: Run) -> Basis | None:
    """Changes with the step's code and with anything that it declares. None for a step that is never skipped."""
    if step.never_skipped:
        return None
    traced = list(map(Excerpt.of, step.traces))
    named = {read: _version(read, step, run, traced) for read in step.reads if isinstance(read, str)}
    named["inputs"] = step.inputs(run) if step.inputs else None
    watched = {name: fingerprint(named.pop(name)) for name in step.watches}
    rest = fingerprint(
        code_version(step.build),
        [_version(read, step, run, traced) for read in step.reads if not isinstance(read, str)],
        [table.definition for table in step.writes],
        [getattr(run.settings, name) for name in step.settings],
        named,
        [(one.table.name, one.columns) for one in traced],
    )
    files = {one.table.name: share_of(run.manifest, one).files_of(one.table) for one in traced}
    return Basis(traced=files, watched=watched, rest=rest)


def _version(read: Read, step: Step, run: Run, traced: list[Excerpt]) -> object:
    if isinstance(read, str):
        return run.manifest.dataset(read).model_dump(include={"tables", "files", "state", "load"})
    excerpt = Excerpt.of(read)
    others = [table for table in excerpt.table.stored_as if table not in step.stores]
    covered = {one.table for one in traced if one.dataset in (None, excerpt.dataset)}
    untraced = [table for table in others if table not in covered]
    files = fingerprint(excerpt.table.definition, share_of(run.manifest, excerpt).version_of(*untraced))
    return _content(excerpt, files, run) if excerpt.columns and others and untraced == others else files


def _content(excerpt: Excerpt, files: str, run: Run) -> str:
    """A digest of the columns' values, in any order of rows. It is worked out once for each version of the files."""
    key = f"digests/{excerpt.table.name}-{fingerprint(excerpt.columns, excerpt.dataset)}"
    of_files, _, digest = (run.store.folder.read(key) or b"").decode(errors="replace").partition(" ")
    if of_files != files:
        sums = f"SELECT count(*), sum(hash(hash({column_list(excerpt.columns)}))) FROM {quoted(excerpt.table.name)}"
        with connect(
            run.store, [excerpt], run.manifest, _MEMORY_LIMIT, scratch=run.scratch, include_personal=True
        ) as database:
            digest = fingerprint(excerpt.columns, database.sql(sums).fetchall())
        (note := run.scratch / "digest").write_text(f"{files} {digest}")
        run.store.folder.put(note, key)
    return digest
