"""From a source's newest snapshot to its next tables: parse, check, then bring the history up to date."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from pydantic import BaseModel

from ftc_assets.errors import FtcError, HeldBackError
from ftc_assets.fetching.snapshot import Snapshot
from ftc_assets.ingestion import checks
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.retention import Retention
from ftc_assets.ingestion.selection import Selection, select
from ftc_assets.ingestion.snapshots import snapshots_in
from ftc_assets.ingestion.source import Source
from ftc_assets.pipeline.attempt import way_forward
from ftc_assets.pipeline.provenance import provenance
from ftc_assets.pipeline.step import Run
from ftc_assets.reading.files import InputFile
from ftc_assets.schema.provenance import REJECTED_ROW
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import LoadSummary
from ftc_assets.wording import counted

log = logging.getLogger(__name__)


class LoadState(BaseModel):
    """What the next load needs to know of the last good one."""

    selection: Selection = Selection()
    profiles: dict[str, checks.Profile] = {}
    parser: str = ""
    edition: str = ""


@contextmanager
def parsed(
    source: Source,
    files: Mapping[str, list[InputFile]],
    settings: Settings,
    scratch: Path,
    scrape_id: str = "",
    day: date | None = None,
) -> Iterator[Load]:
    with Load(source, files, settings, scratch, scrape_id) as load:
        load.day = day or load.day
        source.parse(load)
        yield load


def format_faults(source: Source, load: Load) -> list[str]:
    """What is wrong with a load on its own terms, whatever came before it."""
    if faults := list(checks.unreadable_files(load.profiles)):
        return faults
    main = load.profiles.get(source.parts[0].name)
    if main and not main.records:
        return [f"{main.file} has no records: it is empty, or has only a header"]
    if not any(load.count(table) for table in source.tables):
        files = [file.name for part in source.parts for file in load.files(part)]
        reasons = [profile.first_reason for profile in load.profiles.values() if profile.first_reason]
        return [f"{', '.join(files[:3])} gives no records{f' ({reasons[0]})' if reasons else ''}"]
    return []


def load_newest(source: Source, run: Run) -> Draft | None:
    snapshots = snapshots_in(run.manifest.dataset(source.download_step))
    if not snapshots:
        return None
    snapshot, last, loaded = snapshots[-1], LoadState.model_validate(run.previous.state), run.previous.load
    parser = source.parser_version(run.settings)
    may_reuse = parser == last.parser and not run.options.fresh
    if loaded and may_reuse and loaded.fetched_at == snapshot.confirmed_at:
        return None

    selection = select(source, snapshot, run.store, last.selection)
    same_files = loaded is not None and selection.content == last.selection.content
    if loaded and may_reuse and same_files:
        return _confirmation(source, run, loaded, snapshot)

    changed_at = loaded.changed_at if loaded and same_files else snapshot.taken_at
    with parsed(source, selection.inputs(run.store), run.settings, run.scratch, run.id, changed_at.date()) as load:
        _require_readable(source, load)
        reread = _reread(source, run, last, load, same_files) if loaded and parser != last.parser else None
        losses = checks.losses(reread.profiles if reread and not same_files else last.profiles, load.profiles)
        doubts_not_yet_accepted = [] if same_files else load.doubts
        causes = [*doubts_not_yet_accepted, *losses, *_cut_files(run, selection, last.selection)]
        _require_no_loss(source, run, snapshot, causes)
        load.notes += [f"accepted with --force: {cause}" for cause in causes]
        retention = Retention(run, load, reread, snapshot.taken_at, bool(loaded) and load.edition != last.edition)
        tables = {stored: pieces for table in source.tables for stored, pieces in retention.apply(table).items()}

    summary = LoadSummary(
        source=source.name,
        records=retention.records[source.tables[0]],
        changed_at=changed_at,
        fetched_at=snapshot.confirmed_at,
        origin=snapshot.origin,
    )
    rejected = load.rejected
    notes = [*load.notes, *(f"{name} is not one of this source's files, and was not used" for name in selection.unused)]
    words = [f"{counted(summary.records, 'record')}{retention.changes}"]
    words += [f"{counted(len(rejected), 'row')} set aside in rejected_row"] if len(rejected) else []
    links = [(file.name, file.url) for file in selection.files]
    state = LoadState(selection=selection, profiles=load.profiles, parser=parser, edition=load.edition)
    return Draft(
        "; ".join([*words, *notes[:3]]),
        tables={**tables, REJECTED_ROW: [rejected], **provenance(run, source, summary, links, len(rejected), notes)},
        files={file.key: file.key for file in selection.files},
        state=state.model_dump(mode="json"),
        load=summary,
    )


def audit(source: Source, run: Run, day: date) -> str:
    """Parse and check the snapshot that stood on a past day."""
    snapshots = snapshots_in(run.manifest.dataset(source.download_step))
    on_day = [snapshot for snapshot in snapshots if snapshot.taken_at.date() <= day <= snapshot.confirmed_at.date()]
    if not on_day:
        return f"no snapshot of {day} is kept"
    selection = select(source, on_day[-1], run.store, Selection())
    with parsed(source, selection.inputs(run.store), run.settings, run.scratch, day=day) as load:
        _require_readable(source, load)
        return f"the snapshot of {day} has {load.count(source.tables[0]):,} records and passes its checks"


def _confirmation(source: Source, run: Run, loaded: LoadSummary, snapshot: Snapshot) -> Draft:
    """The same bytes were seen again: only the time of the last good fetch moves."""
    summary = loaded.model_copy(update={"fetched_at": snapshot.confirmed_at, "origin": snapshot.origin})
    stored = [*source.tables, *(table.earlier for table in source.tables), REJECTED_ROW]
    kept = {table: run.previous.tables[table.name] for table in stored if table.name in run.previous.tables}
    return Draft(
        f"{counted(loaded.records, 'record')}, unchanged",
        tables={**kept, **provenance(run, source, summary)},
        files=run.previous.files,
        state=run.previous.state,
        load=summary,
    )


def _reread(source: Source, run: Run, last: LoadState, load: Load, same_files: bool) -> Load | None:
    """The last good files as today's parser reads them, so that only the publisher's changes count as changes."""
    if same_files:
        return load
    day = run.previous.load.changed_at.date() if run.previous.load else None
    try:
        with parsed(source, last.selection.inputs(run.store), run.settings, run.scratch, day=day) as reread:
            return reread
    except FtcError as error:
        log.info("%s: the last good files can no longer be read, so their stored records stand: %s", source.name, error)
        return None


def _require_readable(source: Source, load: Load) -> None:
    if faults := format_faults(source, load):
        raise HeldBackError(f"{'; '.join(faults)}. {way_forward(source.name)}")


def _cut_files(run: Run, now: Selection, before: Selection) -> Iterator[str]:
    for part, content in before.content.items():
        for file in now.inputs_of(part, run.store) if now.content.get(part) != content else ():
            if checks.cut_short(file, before.inputs_of(part, run.store)):
                yield f"{file.name} is cut short: it ends inside a row that the last good file had whole"


def _require_no_loss(source: Source, run: Run, snapshot: Snapshot, causes: list[str]) -> None:
    """`--force` answers the message that the user last saw, so it does not accept another loss in a later download."""
    accept = f"If the change is real, accept it with `ftc run {source.name} --force`."
    shown = failure.message if (failure := run.manifest.failures.get(run.name)) else ""
    unseen = snapshot.origin == "download" and accept in shown and any(cause not in shown for cause in causes)
    if causes and (unseen or not run.options.force):
        refusal = " That is not what it was held back for before, so --force did not accept it." * run.options.force
        raise HeldBackError(f"{'; '.join(causes)}.{refusal} {way_forward(source.name)} {accept}")
