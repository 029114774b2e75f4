"""A source's load checks as asset checks, each with its figures."""

from collections.abc import Iterator, Set

import dagster as dg

from ftc_assets.catalogue import SOURCES
from ftc_assets.ingestion import judgement
from ftc_assets.ingestion.source import Source
from ftc_assets.ingestion.status import Status
from ftc_assets.orchestration.runs import key_of
from ftc_assets.pipeline.step import Step
from ftc_assets.schema.provenance import SOURCE
from ftc_assets.storage.manifest import Manifest

_DESCRIPTIONS = {**judgement.CHECK_GROUPS, "fresh": "The last good fetch is recent enough."}


def check_specs(step: Step) -> list[dg.AssetCheckSpec]:
    """The checks of a source's load. A collection, which is not compared with its last load, has only `fresh`."""
    if not step.source or SOURCE not in step.writes:
        return []
    names = _DESCRIPTIONS if isinstance(SOURCES[step.source], Source) else ["fresh"]
    return [dg.AssetCheckSpec(name, asset=key_of(step.name), description=_DESCRIPTIONS[name]) for name in names]


def check_results(step: Step, manifest: Manifest, selected: Set[dg.AssetCheckKey]) -> Iterator[dg.AssetCheckResult]:
    """The results of the last load that was tried. A check that it did not reach has none."""
    names = {key.name for key in selected}
    for found in judgement.check_results(manifest, step.name) if names & judgement.CHECK_GROUPS.keys() else ():
        if found.group in names:
            yield dg.AssetCheckResult(
                check_name=found.group, passed=found.passed, description=found.message or None, metadata=found.figures
            )
    if step.source and "fresh" in names:
        yield _freshness(Status.of(SOURCES[step.source], manifest))


def _freshness(status: Status) -> dg.AssetCheckResult:
    fetched = f"Last good fetch: {status.fetched_at:%Y-%m-%d %H:%M} UTC." if status.load else "Never loaded."
    return dg.AssetCheckResult(
        check_name="fresh",
        passed=status.load is not None and not status.stale,
        severity=dg.AssetCheckSeverity.WARN,
        description=fetched,
    )
