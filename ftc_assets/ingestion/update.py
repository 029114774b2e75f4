"""From a source's newest snapshot to its next tables: parse, check, then bring the history up to date."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from itertools import pairwise
from pathlib import Path
from uuid import uuid4

from ftc_assets.errors import Cause, FtcError, HeldBackError, UnreadableFileError
from ftc_assets.fetching.snapshot import Origin, Snapshot
from ftc_assets.ingestion import checks
from ftc_assets.ingestion.data_dates import date_in_names
from ftc_assets.ingestion.judgement import Judgement, require_accepted
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.load_state import LoadState
from ftc_assets.ingestion.redating import set_dates_right
from ftc_assets.ingestion.retention import Retention, require_fit
from ftc_assets.ingestion.selection import Selection, layers, select
from ftc_assets.ingestion.source import Source
from ftc_assets.ingestion.status import SideLoad, renewed_at
from ftc_assets.ingestion.stored_snapshots import snapshots_in
from ftc_assets.pipeline.attempt import way_forward
from ftc_assets.pipeline.provenance import provenance
from ftc_assets.pipeline.step import Run
from ftc_assets.reading.files import InputFile
from ftc_assets.schema.provenance import REJECTED_ROW
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Dataset, LoadSummary
from ftc_assets.wording import counted

log = logging.getLogger(__name__)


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
        names = [name for file in load.files(source.parts[0]) for name in (file.name, file.outer_name)]
        load.data_date = date_in_names(names, load.day)
        source.parse(load)
        yield load


def format_faults(source: Source, load: Load) -> list[str]:
    """What is wrong with a load on its own terms, whatever came before it."""
    if faults := list(checks.unreadable_files(load.profiles)):
        return faults
    main = load.profiles.get(source.parts[0].name)
    if main and not main.records:
        return [f"{main.file} has no records: it is empty, or has only a header"]
    # A file that is reduced may rightly have only records that are not kept.
    if not (source.reduce and main) and not any(load.count(table) for table in source.tables):
        files = [file.name for part in source.parts for file in load.files(part)]
        reasons = [profile.first_reason for profile in load.profiles.values() if profile.first_reason]
        return [f"{', '.join(files[:3])} gives no records{f' ({reasons[0]})' if reasons else ''}"]
    return []


def load_newest(source: Source, run: Run) -> Draft | None:
    set_dates_right(source, run.store, run.manifest)
    last, loaded = LoadState.of(run.previous), run.previous.load
    may_reuse = source.parser_version(run.settings) == last.parser and not run.options.fresh
    if news := _news(source, run, last):
        snapshot, selection = news
        if source.tables[0].accumulates_by and _load_replaced_files(source, run, snapshot):
            may_reuse = False
        if loaded and may_reuse and selection.content == last.selection.content:
            return _confirmation(source, run, loaded, snapshot, selection)
        return _load(source, run, snapshot, selection)
    if loaded is None or may_reuse or not last.selection.is_among(run.previous.files):
        return None
    return _load(source, run, _snapshot_behind(loaded, last), last.selection)


def replay(source: Source, run: Run, loaded: Dataset) -> Draft | None:
    """Make that load again, on top of `run.previous` and with no checks. None if its files are lost."""
    state = LoadState.of(loaded)
    if loaded.load is None or not state.selection.is_among(loaded.files):
        return None
    run.id = state.scrape_id or run.id
    return _load(source, run, _snapshot_behind(loaded.load, state), state.selection, checked=False)


def audit(source: Source, run: Run, day: date) -> str:
    """Parse and check the snapshot that stood on a past day."""
    snapshots = snapshots_in(run.manifest.dataset(source.download_step))
    on_day = [snapshot for snapshot in snapshots if snapshot.taken_at.date() <= day <= snapshot.confirmed_at.date()]
    if not on_day:
        raise FtcError(f"no snapshot of {day} is kept.")
    selection = select(source, on_day[-1], run.store, Selection())
    with parsed(source, selection.inputs(run.store), run.settings, run.scratch, day=day) as load:
        _require_readable(source, load)
        return f"the snapshot of {day} has {load.count(source.tables[0]):,} records and passes its checks"


def _news(source: Source, run: Run, last: LoadState) -> tuple[Snapshot, Selection] | None:
    """The newest snapshot and the files to build from, unless it has been loaded, or was rolled back."""
    snapshots, loaded = snapshots_in(run.manifest.dataset(source.download_step)), run.previous.load
    if not snapshots or (loaded and snapshots[-1].confirmed_at <= loaded.fetched_at):
        return None
    snapshot, insisting = snapshots[-1], run.options.force and source.name in run.options.named
    if last.undid(snapshot.confirmed_at) and not insisting:
        return None
    selection = select(source, snapshot, run.store, last.selection.among(run.previous.files))
    repeats = any(undone.is_repeated_by(selection) for undone in last.rolled_back)
    if insisting or not repeats or selection.content == last.selection.content:
        return snapshot, selection
    text = "these are the files of a load that was rolled back"
    advice = f"`ftc run {source.name} --force` loads them after all."
    if snapshot.origin == "added":
        raise HeldBackError(f"{text}. {advice}", [Cause("rolled_back", text)])
    log.info("%s: %s, so they are not loaded. %s", run.name, text, advice)
    return None


def _load_replaced_files(source: Source, run: Run, snapshot: Snapshot) -> bool:
    """Loads, in turn, the added files that a later `ftc add` replaces, as they may be of other years. True if any."""
    before = run.previous
    held = LoadState.of(before).selection.among(before.files)
    for selection, later in pairwise(layers(source, snapshot, run.store, held)):
        replaced = [file.name for file in selection.files if file in snapshot.files and file not in later.files]
        at = max(file.fetched_at for file in selection.files) if replaced else None
        if at and not (before.load and at <= before.load.fetched_at):
            then = Snapshot(files=selection.files, origin="added", taken_at=at, confirmed_at=at)
            try:
                run.publish(_load(source, run, then, selection))
            except (HeldBackError, UnreadableFileError) as error:
                cause = error.causes[0].text if isinstance(error, HeldBackError) else str(error).rstrip(".")
                log.warning("%s goes without %s: %s.", source.name, ", ".join(replaced), cause)
            run.id = uuid4().hex
    return run.previous.version != before.version


def _snapshot_behind(loaded: LoadSummary, state: LoadState) -> Snapshot:
    origin: Origin = "added" if loaded.origin == "added" else "download"
    return Snapshot(
        files=state.selection.files, origin=origin, taken_at=loaded.changed_at, confirmed_at=loaded.fetched_at
    )


def _load(source: Source, run: Run, snapshot: Snapshot, selection: Selection, checked: bool = True) -> Draft:
    last, loaded, parser = LoadState.of(run.previous), run.previous.load, source.parser_version(run.settings)
    for table in source.tables if parser != last.parser else ():
        require_fit(table, run)
    same_files = loaded is not None and selection.content == last.selection.content
    changed_at = loaded.changed_at if loaded and same_files else snapshot.taken_at
    with parsed(source, selection.inputs(run.store), run.settings, run.scratch, run.id, changed_at.date()) as load:
        _require_readable(source, load)
        reread = _reread(source, run, last, load, same_files) if loaded and parser != last.parser else None
        retention = Retention(run, load, reread, snapshot.taken_at, bool(loaded) and load.edition != last.edition)
        causes, turnover = [], last.turnover
        if checked and same_files:
            causes = list(checks.losses(last.profiles, load.profiles))
            checks.carry_peaks(last.profiles, load.profiles, snapshot.confirmed_at)
        elif checked:
            judgement = Judgement(source, run, snapshot, selection, load, retention)
            causes, turnover = judgement.causes, judgement.turnover
        require_accepted(source, run, snapshot, causes)
        # A loss that was accepted must not count against later loads.
        for profile in load.profiles.values() if causes else ():
            profile.peaks = []
        load.notes += [f"accepted with --force: {cause.text}" for cause in causes]
        tables = {stored: pieces for table in source.tables for stored, pieces in retention.apply(table).items()}

    summary = LoadSummary(
        source=source.name,
        records=retention.records[source.tables[0]],
        changed_at=changed_at,
        fetched_at=snapshot.confirmed_at,
        origin=snapshot.origin,
        stated_date=load.data_date,
    )
    rejected = load.rejected
    notes = [*load.notes, *(f"{name} is not one of this source's files, and was not used" for name in selection.unused)]
    words = [f"{counted(summary.records, 'record')}{retention.changes}"]
    words += [f"{counted(len(rejected), 'row')} set aside in rejected_row"] if len(rejected) else []
    links = [(file.name, file.url) for file in selection.files]
    state = LoadState(
        selection=selection,
        profiles=load.profiles,
        turnover=turnover,
        parser=parser,
        edition=load.edition,
        scrape_id=run.id,
        last_stated_date=load.data_date or last.last_stated_date,
        rolled_back=[undone for undone in last.rolled_back if not undone.is_repeated_by(selection)],
        side_load=_side_load(source, run.previous, snapshot, selection),
    )
    return Draft(
        "; ".join([*words, *notes[:3]]),
        tables={**tables, REJECTED_ROW: [rejected], **provenance(run, source, summary, links, len(rejected), notes)},
        files={file.key: file.key for file in selection.files},
        state=state.model_dump(mode="json", exclude_defaults=True),
        load=summary,
        new_load=not same_files,
    )


def _confirmation(source: Source, run: Run, loaded: LoadSummary, snapshot: Snapshot, selection: Selection) -> Draft:
    """The draft for bytes that were seen again: only the time of the last good fetch moves."""
    summary = loaded.model_copy(update={"fetched_at": snapshot.confirmed_at, "origin": snapshot.origin})
    stored = [*source.tables, *(table.earlier for table in source.tables), REJECTED_ROW]
    kept = {table: run.previous.tables[table.name] for table in stored if table.name in run.previous.tables}
    news = {"selection": selection, "side_load": _side_load(source, run.previous, snapshot, selection)}
    return Draft(
        f"{counted(loaded.records, 'record')}, unchanged",
        tables={**kept, **provenance(run, source, summary)},
        files={file.key: file.key for file in selection.files},
        state=LoadState.of(run.previous).model_copy(update=news).model_dump(mode="json", exclude_defaults=True),
        load=summary,
    )


def _side_load(source: Source, previous: Dataset, snapshot: Snapshot, selection: Selection) -> SideLoad | None:
    held = LoadState.of(previous).selection.files
    main = [chosen.file for part in source.main_download for chosen in selection.parts.get(part, [])]
    renews = snapshot.origin == "download" or any(file not in held for file in main)
    return None if renews else SideLoad(main_fetched_at=renewed_at(previous))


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
    if faults := load.gaps or format_faults(source, load):
        causes = [Cause("unreadable", fault) for fault in faults]
        raise HeldBackError(f"{'; '.join(faults)}. {way_forward(source.name)}", causes)
