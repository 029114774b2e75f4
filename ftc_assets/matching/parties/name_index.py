"""The step that builds the store's name index, in three segments.

Companies are most of the names and change monthly, so they are the base, which knows nothing of the other registers.
Above it are the organisations, and the companies that are linked, dissolved or have aliases: the file of
`indexed_record`. The third segment is that file's patch.
"""

from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from ftc_assets.matching.aliases.tables import BODY_ALIAS
from ftc_assets.matching.matcher.writer import BATCH_ROWS, build_index
from ftc_assets.matching.parties import bodies
from ftc_assets.matching.stored import CHANGES_FILE, COMPANIES_FILE, INDEX_FILE, INDEX_STEP
from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.revision import Revision
from ftc_assets.pipeline.step import Run, Step
from ftc_assets.pipeline.touched import LINKED, NAMES, PLACES, RECORDS, Traces, changed_ids, narrow_to_bodies
from ftc_assets.schema.dissolved import DISSOLVED_COMPANY
from ftc_assets.schema.name_index import INDEXED_RECORD
from ftc_assets.schema.organisations import COMPANY, ORGANISATION
from ftc_assets.storage.database import GONE, parquet_scan
from ftc_assets.storage.draft import Draft, Patched
from ftc_assets.storage.keys import sha256_of
from ftc_assets.storage.manifest import fingerprint

_TRACES: Traces = RECORDS | PLACES | NAMES | LINKED | {BODY_ALIAS: ("org_id",), DISSOLVED_COMPANY: ("id",)}
_GOVERNMENT = "GB-GOR-"
"""Its records look at each other's names."""


def build_name_index(run: Run) -> Draft | None:
    if not any(run.manifest.files_of(table) for table in (ORGANISATION, COMPANY)):
        return None
    database = run.connect(memory_limit="1GB")
    revision = Revision(run, database)
    files: dict[str, Path | str] = dict(run.previous.files)
    state = dict(run.previous.state)

    def file(name: str, records: str, beneath: Sequence[str] = (), withdrawn: Sequence[str] = ()) -> str:
        """Writes a segment of records that are in order of id, and returns its checksum."""
        paths = [path if isinstance(path := files[one], Path) else run.store.local(path) for one in beneath]
        files[name] = target = run.scratch / name
        state["names"] = build_index(database.sql(records).to_arrow_reader(BATCH_ROWS), target, paths, withdrawn)
        return sha256_of(target)

    companies = fingerprint(run.manifest.version_of(COMPANY), code_version(build_name_index))
    if revision.is_partial:
        _narrow(revision, database)
    elif state.get("companies") != companies or run.options.fresh:
        state = {"companies": companies}
        state["companies_sha256"] = file(COMPANIES_FILE, bodies.LISTED_COMPANIES)
    database.execute(bodies.PREPARE)
    saved = revision.save(INDEXED_RECORD, bodies.INDEXED)
    if not revision.is_partial:
        files = {COMPANIES_FILE: files[COMPANIES_FILE]}
        state["sha256"] = file(INDEX_FILE, f"FROM ({revision.saved(INDEXED_RECORD)}) ORDER BY id", [COMPANIES_FILE])
    elif isinstance(saved, Patched):
        patch = parquet_scan([saved.patch], "union_by_name")
        gone = [org_id for (org_id,) in database.execute(f"SELECT id FROM {patch} WHERE {GONE}").fetchall()]
        changed = f"SELECT * EXCLUDE ({GONE}) FROM {patch} WHERE NOT {GONE} ORDER BY id"
        state["sha256"] = fingerprint(state["sha256"], file(CHANGES_FILE, changed, [COMPANIES_FILE, INDEX_FILE], gone))
    return Draft(f"{state['names']:,} names", tables={INDEXED_RECORD: [saved]}, files=files, state=state)


def _narrow(revision: Revision, database: DuckDBPyConnection) -> None:
    revision.touch(changed_ids(_TRACES))
    if database.execute(f"FROM touched WHERE key ^@ '{_GOVERNMENT}' LIMIT 1").fetchall():
        revision.touch(f"SELECT id FROM id_holder WHERE id ^@ '{_GOVERNMENT}'")
    narrow_to_bodies(revision, _TRACES)


NAME_INDEX = Step(
    INDEX_STEP,
    "Every current and former name of every organisation and company, filed for the matcher.",
    build_name_index,
    "matching",
    reads=bodies.READS,
    traces=_TRACES,
    writes=(INDEXED_RECORD,),
)
