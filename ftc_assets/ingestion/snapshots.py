"""A source's snapshots: when to take one, adding one by hand, and which to keep."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from ftc_assets import clock
from ftc_assets.errors import FtcError
from ftc_assets.fetching.snapshot import Snapshot, SnapshotFile
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.new_snapshots import (
    add_copies,
    awaits_run,
    draft_of,
    new_snapshot,
    refusal_of,
    was_rolled_back,
)
from ftc_assets.ingestion.parts import sort_into_parts
from ftc_assets.ingestion.redating import set_dates_right
from ftc_assets.ingestion.source import Source
from ftc_assets.ingestion.status import Status
from ftc_assets.ingestion.stored_snapshots import snapshots_in
from ftc_assets.pipeline.step import Options, Run
from ftc_assets.reading.files import InputFile
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Manifest
from ftc_assets.storage.store import Store
from ftc_assets.wording import counted

log = logging.getLogger(__name__)


def download(source: Source, run: Run) -> Draft | None:
    was_misdated = set_dates_right(source, run.store, run.manifest)
    snapshots = snapshots_in(run.previous)
    if run.offline:
        if not snapshots and source.name in run.options.named:
            raise FtcError(f"it has no stored snapshot. Run it without --offline, or use `ftc add {source.name} FILE`.")
        return None
    ask_anyway = was_misdated and snapshots and snapshots[-1].origin == "download"
    if not (ask_anyway or is_due(source, run.manifest, run.settings, run.options)):
        if (newest := snapshots[-1]).origin == "download":
            log.info("%s: using the download of %s UTC; --fresh asks again", run.name, f"{newest.confirmed_at:%F %R}")
        return None

    # A copy that failed its checks may be damaged, though the publisher's file has not changed.
    trusted = not run.options.fresh and source.load_step not in run.manifest.failures
    downloader = Downloader(run, source, snapshots, _just_fetched_by_others(run), conditional=trusted)
    waiting = snapshots[-1].files if snapshots and _awaits_main_file(source, snapshots[-1], run.manifest) else []
    taken = new_snapshot([*downloader.collect(), *waiting], "download", source.name, run.manifest)
    taken = taken.model_copy(update={"missed": downloader.missed})
    if snapshots and snapshots[-1].origin == "download" and snapshots[-1].content == taken.content:
        taken = taken.model_copy(update={"taken_at": snapshots.pop().taken_at})
        summary = "the publisher's files are unchanged"
    else:
        summary = f"fetched {counted(len(taken.files), 'file')}, {sum(file.size for file in taken.files) / 1e6:,.1f} MB"
    if downloader.absent:
        summary += f"; not on offer: {', '.join(downloader.absent)}"
    return draft_of(summary, [*_worth_keeping(source, snapshots, run), taken])


def add_files(store: Store, source: Source, paths: Sequence[Path]) -> None:
    """Make the files the source's newest snapshot, together with any added since it was last run."""
    set_dates_right(source, store, store.prepare())
    add_copies(store, source.name, {path: _dependent_part(source, path) for path in paths})


def is_due(source: Source, manifest: Manifest, settings: Settings, options: Options) -> bool:
    """Whether a run that is online would ask the publisher."""
    snapshots = snapshots_in(manifest.dataset(source.download_step))
    return not (snapshots and _stands(source, snapshots[-1], manifest, settings, options))


def _stands(source: Source, newest: Snapshot, manifest: Manifest, settings: Settings, options: Options) -> bool:
    """Whether to build from the newest snapshot without asking the publisher."""
    failure = manifest.failures.get(source.load_step)
    starting_again = options.fresh and failure and failure.at > newest.taken_at
    if awaits_run(source.name, newest, manifest) and not starting_again:
        return not _awaits_main_file(source, newest, manifest)
    accepting = options.force and newest.origin == "added"
    undone = newest.origin == "added" and was_rolled_back(source.name, newest, manifest)
    if options.fresh or ((undone or refusal_of(source.name, manifest)) and not accepting):
        return False
    age = clock.age(newest.confirmed_at)
    if newest.origin == "added":
        status = Status.of(source, manifest)
        is_loaded = status.load is not None and status.load.fetched_at >= newest.taken_at
        return not status.due if is_loaded else age < source.cadence.interval
    cached_for = timedelta(hours=settings.cache_hours)
    if cached_for and source.large and source.name not in options.named:
        # Gigabytes are not fetched again unasked until they are nearly due; a schedule may come a few days early.
        cached_for = max(cached_for, 0.9 * source.cadence.interval)
    done_today = source.cadence.once_a_day and bool(cached_for) and newest.confirmed_at.date() == clock.now().date()
    return source.download_step not in manifest.failures and (age < cached_for or done_today)


def _awaits_main_file(source: Source, snapshot: Snapshot, manifest: Manifest) -> bool:
    """Whether its files can be loaded only together with the source's first download."""
    all_dependent = all(file.part in source.dependent_parts for file in snapshot.files)
    return all_dependent and not manifest.dataset(source.load_step).load and awaits_run(source.name, snapshot, manifest)


def _dependent_part(source: Source, path: Path) -> str | None:
    if not source.dependent_parts:
        return None
    found, _ = sort_into_parts(source.parts, [(InputFile.at(path), None)])
    return min(found) if found and found.keys() <= source.dependent_parts else None


def _just_fetched_by_others(run: Run) -> dict[str, SnapshotFile]:
    troubled = {failure.source for failure in run.manifest.failures.values()}
    cached_since = clock.now() - timedelta(hours=run.settings.cache_hours)
    shared: dict[str, SnapshotFile] = {}
    for name, dataset in run.manifest.datasets.items():
        distrusted = run.options.fresh or troubled & {name.partition("/")[0], run.name.partition("/")[0]}
        since = run.options.started_at if distrusted else min(cached_since, run.options.started_at)
        for snapshot in snapshots_in(dataset)[-1:] if name != run.name else []:
            recent = [file for file in snapshot.files if file.fetched_at >= since]
            shared |= {file.url: file for file in recent if file.url and not clock.is_ahead(file.fetched_at)}
    return shared


def _worth_keeping(source: Source, superseded: list[Snapshot], run: Run) -> list[Snapshot]:
    load = run.manifest.dataset(source.load_step).load
    downloads = [snapshot for snapshot in reversed(superseded) if snapshot.origin == "download"]
    surplus = downloads[run.settings.keep_downloads :]
    return [s for s in superseded if s not in surplus or (load and s.taken_at <= load.fetched_at <= s.confirmed_at)]
