"""The shape of the asset graph, by name: an asset for each step and each public table of the catalogue."""

from collections.abc import Iterable
from functools import cache

import dagster as dg

from ftc_assets import catalogue
from ftc_assets.pipeline.step import Step
from ftc_assets.report.step import REPORT
from ftc_assets.schema.table import Table

STEPS = {step.name: step for step in (*catalogue.STEPS, REPORT)}


def key_of(name: str) -> dg.AssetKey:
    return dg.AssetKey.from_user_string(name)


def op_of(name: str) -> str:
    """What Dagster calls the asset's step in a run."""
    return key_of(name).to_python_identifier()


def writers_of(table: Table) -> list[Step]:
    return [step for step in STEPS.values() if step.stores.intersection(table.stored_as)]


PARENTS: dict[str, tuple[str, ...]] = {
    **{name: step.after for name, step in STEPS.items()},
    **{name: tuple(step.name for step in writers_of(table)) for name, table in catalogue.PUBLIC_TABLES.items()},
}
"""Every asset, after those that it is built from."""


@cache
def ancestors(name: str) -> frozenset[str]:
    return frozenset(PARENTS[name]).union(*map(ancestors, PARENTS[name]))


def with_descendants(names: Iterable[str]) -> list[str]:
    wanted = set(names)
    return [name for name in PARENTS if name in wanted or wanted & ancestors(name)]


@cache
def owner_of(name: str) -> str | None:
    """The source from which alone the asset is built. The others are the shared assets."""
    owners = {owner_of(parent) for parent in PARENTS[name]} | ({STEPS[name].source} if name in STEPS else set())
    return owners.pop() if len(owners) == 1 else None


@cache
def sources_of(name: str) -> frozenset[str]:
    """The sources without any of which the asset has nothing to hold."""
    if name in STEPS and (source := STEPS[name].source):
        return frozenset([source])
    return frozenset().union(*map(sources_of, PARENTS[name]))


def downloads_of(sources: Iterable[str]) -> list[Step]:
    wanted = set(sources)
    return [step for step in STEPS.values() if step.downloads and step.source in wanted]
