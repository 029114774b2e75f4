"""What the asset of a step or a table does in a run. One that was not built has no materialisation."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

import dagster as dg

from ftc_assets.catalogue import SOURCES
from ftc_assets.errors import FtcError
from ftc_assets.fetching.progress import activity
from ftc_assets.ingestion.collection.declaration import Collection
from ftc_assets.ingestion.collection.shards import clear_used_shards
from ftc_assets.orchestration.checks import check_results
from ftc_assets.orchestration.contents import DATA_VERSION_TAG, Contents
from ftc_assets.orchestration.days import holders, last_published, nothing_seen, was_seen_on
from ftc_assets.orchestration.lineage import STEPS, ancestors, data_version, downloads_of
from ftc_assets.orchestration.plans import withdraw_plans
from ftc_assets.orchestration.runs import CLAIM_TAG, FROM_THE_COMMAND, op_of
from ftc_assets.orchestration.session import Session
from ftc_assets.pipeline.attempt import Outcome, attempt
from ftc_assets.pipeline.step import Run, Step
from ftc_assets.schema.table import Table
from ftc_assets.storage.manifest import Manifest
from ftc_assets.storage.store import Store

_CODE_VERSION_TAG = "dagster/code_version"

Rows = Sequence[Mapping[str, str | int]]


def describe(table: Table, context: dg.AssetExecutionContext, session: Session) -> Iterator[Any]:
    store = Store.open(session.settings)
    manifest, day = store.prepare(), session.timing.past_day
    if day and last_published(holders(manifest, table)) != day:
        raise nothing_seen(table.name, day)
    version = dg.DataVersion(data_version(table.name, manifest))
    if not session.has_data(table.name, manifest):
        yield from unused(context)
    elif figures := _figures_shown(context, version):
        yield dg.MaterializeResult(metadata={**figures, "outcome": "unchanged"}, data_version=version)
    else:
        yield _built(table.name, store, manifest, "a view of what its steps last published", previewed=True)


def _figures_shown(context: dg.AssetExecutionContext, version: dg.DataVersion) -> Mapping[str, Any]:
    """The last count and preview, if they are of the same data and code. Making them again would scan the table."""
    event = context.instance.get_latest_materialization_event(context.asset_key)
    if not (last := event and event.asset_materialization):
        return {}
    versions = {DATA_VERSION_TAG: version.value, _CODE_VERSION_TAG: context.assets_def.get_asset_spec().code_version}
    return last.metadata if versions.items() <= (last.tags or {}).items() else {}


def build_or_audit(step: Step, context: dg.AssetExecutionContext, session: Session) -> Iterator[Any]:
    if not context.selected_asset_keys:
        yield from check_results(step, Store.open(session.settings).manifest(), context.selected_asset_check_keys)
    elif day := session.timing.past_day:
        with session.open(step) as run:
            yield _audit(step, run, day)
    else:
        if context.run.parent_run_id:
            _fetch_again(step, session)
        with session.open(step) as run:
            yield from _build(context, step, run, session)


def _build(context: dg.AssetExecutionContext, step: Step, run: Run, session: Session) -> Iterator[Any]:
    if step.source and not SOURCES[step.source].is_wanted(run.manifest, session.settings, run.options.named):
        yield from unused(context)
        return
    # The command chose its assets before any of them had run.
    if context.run.job_name == FROM_THE_COMMAND and step.on_request(run.manifest):
        yield from unused(context, "it is built on request")
        return
    outcome = _attempt(step, run)
    if isinstance(source := SOURCES.get(step.source or ""), Collection) and step.name == source.load_step:
        clear_used_shards(source, run.store)
    checks = check_results(step, run.store.manifest(), context.selected_asset_check_keys)
    try:
        yield from _outcome_shown(context, step, run.store, outcome, session)
    except FtcError:
        yield from checks
        raise
    # A check speaks of the materialisation that went before it.
    yield from checks


def _outcome_shown(
    context: dg.AssetExecutionContext, step: Step, store: Store, outcome: Outcome, session: Session
) -> Iterator[dg.MaterializeResult[None]]:
    manifest = store.manifest()
    if error := outcome.error or (not outcome.summary and _why_idle(step, manifest, session)):
        raise FtcError(error)
    if manifest.dataset(step.name).version if step.downloads else session.has_data(step.name, manifest):
        said = outcome.summary or "nothing to do"
        yield _built(step.name, store, manifest, said, bool(outcome.summary), outcome.publishers)
    else:
        yield from unused(context)


def _attempt(step: Step, run: Run) -> Outcome:
    with activity(step.name):
        return attempt(step, run)


def _why_idle(step: Step, manifest: Manifest, session: Session) -> str | None:
    """The error that stands for a step that did nothing: its own last one, or that of its download in this run."""
    if failure := manifest.failures.get(step.name):
        return failure.message
    failures = (manifest.failures.get(name) for name in step.after if STEPS[name].downloads and step.source)
    return next((failure.message for failure in failures if failure and session.is_recent(failure)), None)


def _fetch_again(step: Step, session: Session) -> None:
    """Downloads a held-back load's files again. Re-executing from a failure leaves out a download that succeeded."""
    if step.source and step.name in Store.open(session.settings).manifest().failures:
        for download in downloads_of([step.source]):
            if download.name in ancestors(step.name) and op_of(download.name) not in session.ops:
                with session.open(download) as run:
                    _attempt(download, run)


def _built(
    name: str, store: Store, manifest: Manifest, outcome: str, previewed: bool, publishers: Rows = ()
) -> dg.MaterializeResult[None]:
    metadata: dict[str, Any] = {"outcome": outcome, **publishers_shown(publishers)}
    if contents := Contents.of(name, store, manifest):
        load = manifest.dataset(name).load
        metadata |= contents.figures(load.records if load else None, previewed and (bool(load) or name not in STEPS))
    return dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(data_version(name, manifest)))


def publishers_shown(rows: Rows) -> dict[str, dg.TableMetadataValue]:
    return {"publishers": dg.MetadataValue.table([dg.TableRecord(row) for row in rows])} if rows else {}


def unused(
    context: dg.AssetExecutionContext, why: str = "its source is not in use"
) -> Iterator[dg.MaterializeResult[None]]:
    """Leaves the asset unbuilt. Any executor but ours would then skip, in silence, all that follows it."""
    if CLAIM_TAG not in context.run.tags:
        yield dg.MaterializeResult(metadata={"outcome": why})
        return
    context.log.info(f"Not built: {why}.")
    withdraw_plans(context.instance, context.asset_key)


def _audit(step: Step, run: Run, day: date) -> dg.MaterializeResult[None]:
    if not step.audit and not was_seen_on(day, run.previous):
        raise nothing_seen(step.name, day)
    try:
        outcome = step.audit(run, day) if step.audit else f"what was seen on {day} is kept"
    except FtcError as error:
        raise FtcError(f"{step.name} cannot be built for {day}: {error}") from None
    return dg.MaterializeResult(metadata={"outcome": outcome})
