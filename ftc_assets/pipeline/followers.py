"""Brings up to date the steps that follow a dataset which was changed outside a run."""

from collections.abc import Collection, Sequence

from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.step import Options, Step
from ftc_assets.settings import Settings
from ftc_assets.storage.manifest import Dataset, is_irreplaceable
from ftc_assets.storage.store import Store


def followers(names: Collection[str], steps: Sequence[Step]) -> list[Step]:
    """The steps that wait for any of these, directly or not, in order."""
    found: dict[str, Step] = {}
    for step in steps:
        if any(name in names or name in found for name in step.after):
            found[step.name] = step
    return list(found.values())


def rebuild_from(
    names: Collection[str], steps: Sequence[Step], settings: Settings, including: Collection[str] = ()
) -> dict[str, str]:
    """Run, offline, the steps that follow these datasets and those in `including`. Returns the errors, by step."""
    wanted = {*including, *(step.name for step in followers(names, steps))}
    outcomes = {step.name: run_step(step, settings, Options(offline=True)) for step in steps if step.name in wanted}
    return {name: outcome.error for name, outcome in outcomes.items() if outcome.error}


def empty_followers(name: str, steps: Sequence[Step], store: Store) -> None:
    """Empties what follows a dataset that has become empty. A step with nothing to do would keep its last result."""
    for step in followers([name], steps):
        if (built := store.manifest().dataset(step.name)).fingerprint:
            memory = {table.name for table in step.writes if table in step.reads}
            kept = {table: files for table, files in built.tables.items() if table in memory or is_irreplaceable(table)}
            store.replace(step.name, Dataset(tables=kept, replaced=[sorted(built.in_use)]), built)
