"""Makes an asset of each step and of each public table. An asset that was not built has no materialisation."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any

import dagster as dg

from ftc_assets.catalogue import SOURCES
from ftc_assets.errors import FtcError
from ftc_assets.fetching.progress import activity
from ftc_assets.ingestion.collection.declaration import Collection
from ftc_assets.ingestion.collection.shards import clear_used_shards
from ftc_assets.ingestion.source import Source
from ftc_assets.orchestration.checks import check_results, check_specs
from ftc_assets.orchestration.contents import DATA_VERSION_TAG, Contents, describe_table, table_of
from ftc_assets.orchestration.days import holders, last_published, nothing_seen, was_seen_on
from ftc_assets.orchestration.lineage import PARENTS, STEPS, ancestors, data_version, downloads_of, with_descendants
from ftc_assets.orchestration.options import DAILY
from ftc_assets.orchestration.plans import withdraw_plans
from ftc_assets.orchestration.runs import (
    CLAIM_TAG,
    COMPUTES,
    FROM_THE_COMMAND,
    PUBLISHER_TAG,
    WAITS,
    WORK_TAG,
    key_of,
    op_of,
)
from ftc_assets.orchestration.session import Session
from ftc_assets.pipeline.attempt import Outcome, attempt
from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.step import Run, Step
from ftc_assets.schema.table import Table
from ftc_assets.storage.manifest import Manifest, fingerprint
from ftc_assets.storage.store import Store

_PRIORITY_TAG = "dagster/priority"
_CODE_VERSION_TAG = "dagster/code_version"
_NO_GOING_ON = (
    "The steps after it do not run, as this run has another executor than ours, as under `dg.materialize`. "
    "To go on from the last good data, use `dg.execute_job` with `ftc_assets.definitions.everything`."
)

Rows = Sequence[Mapping[str, str | int]]


def step_asset(step: Step, shards: Sequence[dg.AssetsDefinition] = ()) -> dg.AssetsDefinition:
    spec = _spec(
        step.name,
        description=step.description,
        # The UI labels an asset with the end of its key, so each register needs a box of its own.
        group_name=f"{step.group}/{step.source}" if step.source and step.group == "registers" else step.group,
        code_version=_code_version(step),
        kinds={"python", "parquet"} if step.writes else {"python"},
    ).merge_attributes(deps=shards)
    publisher = SOURCES[step.source].publisher if step.source and step.downloads else None
    tags = {WORK_TAG: WAITS, PUBLISHER_TAG: publisher} if publisher else {}
    return asset_of(
        step.name, [spec], partial(_run_step, step), tags | {_PRIORITY_TAG: _priority(step)}, check_specs(step)
    )


def table_asset(table: Table) -> dg.AssetsDefinition:
    spec = _spec(
        table.name,
        description=f"{table.description}.",
        group_name="tables",
        code_version=fingerprint(table.query, table.arrow),
        kinds={"duckdb", "parquet"},
    )
    return asset_of(table.name, [spec], partial(_describe, table))


def _spec(name: str, **details: Any) -> dg.AssetSpec:
    return spec_of(name, PARENTS[name], table_of(name), **details)


def spec_of(
    name: str, parents: Iterable[str], table: Table | None, io_manager: str = "parquet", **details: Any
) -> dg.AssetSpec:
    return dg.AssetSpec(
        key_of(name),
        deps=map(key_of, parents),
        partitions_def=DAILY,
        metadata=describe_table(table) if table else {},
        skippable=True,
        **details,
    ).with_io_manager_key(io_manager)


def asset_of(
    name: str,
    specs: list[dg.AssetSpec],
    work: Callable[[dg.AssetExecutionContext, Session], Iterator[Any]],
    tags: Mapping[str, str] | None = None,
    checks: Sequence[dg.AssetCheckSpec] = (),
) -> dg.AssetsDefinition:
    """One of Dagster's steps, which builds these assets."""

    @dg.multi_asset(
        name=op_of(name),
        specs=specs,
        check_specs=checks,
        op_tags={WORK_TAG: COMPUTES, **(tags or {})},
        required_resource_keys={"options"},
        # Dagster otherwise demands a result of every check, reached or not.
        can_subset=bool(checks) or len(specs) > 1,
    )
    def asset(context: dg.AssetExecutionContext) -> Iterator[Any]:
        try:
            yield from work(context, context.resources.options)
        except (FtcError, OSError) as error:
            message = str(error) if CLAIM_TAG in context.run.tags else f"{error}\n{_NO_GOING_ON}"
            raise dg.Failure(message, allow_retries=False) from None

    return asset


def _priority(step: Step) -> str:
    """Higher for large sources and for steps that many wait for, so that no long one is left to run alone."""
    megabytes = SOURCES[step.source].megabytes if step.source else 0
    return str(round(megabytes) + len(with_descendants([step.name])))


def _code_version(step: Step) -> str:
    source = SOURCES.get(step.source or "")
    parser = code_version(source.parse) if isinstance(source, Source) and step.name == source.load_step else None
    return fingerprint(code_version(step.build), parser)


def _describe(table: Table, context: dg.AssetExecutionContext, session: Session) -> Iterator[Any]:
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


def _run_step(step: Step, context: dg.AssetExecutionContext, session: Session) -> Iterator[Any]:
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
