"""Makes an asset of each step and of each public table."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import dagster as dg

from ftc_assets.catalogue import SOURCES
from ftc_assets.errors import FtcError
from ftc_assets.ingestion.source import Source
from ftc_assets.orchestration.building import build_or_audit, describe
from ftc_assets.orchestration.checks import check_specs
from ftc_assets.orchestration.contents import describe_table, table_of
from ftc_assets.orchestration.lineage import PARENTS, with_descendants
from ftc_assets.orchestration.options import DAILY
from ftc_assets.orchestration.runs import CLAIM_TAG, COMPUTES, PUBLISHER_TAG, WAITS, WORK_TAG, key_of, op_of
from ftc_assets.orchestration.session import Session
from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.step import Step
from ftc_assets.schema.table import Table
from ftc_assets.storage.manifest import fingerprint

_PRIORITY_TAG = "dagster/priority"
_NO_GOING_ON = (
    "The steps after it do not run, as this run has another executor than ours, as under `dg.materialize`. "
    "To go on from the last good data, use `dg.execute_job` with `ftc_assets.definitions.everything`."
)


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
        step.name, [spec], partial(build_or_audit, step), tags | {_PRIORITY_TAG: _priority(step)}, check_specs(step)
    )


def table_asset(table: Table) -> dg.AssetsDefinition:
    spec = _spec(
        table.name,
        description=f"{table.description}.",
        group_name="tables",
        code_version=fingerprint(table.query, table.arrow),
        kinds={"duckdb", "parquet"},
    )
    return asset_of(table.name, [spec], partial(describe, table))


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
