"""The shape of the asset graph, by name: an asset for each step and each public table. This does not import Dagster."""

from collections.abc import Iterable
from functools import cache

from ftc_assets import catalogue
from ftc_assets.pipeline.step import Step
from ftc_assets.report.step import REPORT
from ftc_assets.schema import provenance
from ftc_assets.schema.table import Table
from ftc_assets.storage.manifest import Manifest, fingerprint

STEPS = {step.name: step for step in (*catalogue.STEPS, REPORT)}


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


def data_version(name: str, manifest: Manifest) -> str:
    if name not in STEPS:
        return manifest.version_of(catalogue.PUBLIC_TABLES[name])
    dataset = manifest.dataset(name)
    tables = [table for table in STEPS[name].writes if table not in provenance.TABLES]
    rows = [key for table in tables for file in dataset.files_of(table) for key in file.keys]
    return fingerprint(rows or sorted(dataset.in_use))
