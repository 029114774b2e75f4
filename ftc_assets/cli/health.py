"""What `ftc doctor` and `ftc status` look at besides the files that the manifest names."""

import os
from collections.abc import Iterator
from contextlib import suppress

from ftc_assets import clock
from ftc_assets.errors import DamageError
from ftc_assets.ingestion.collection.holdings import stored_files
from ftc_assets.queries.outlines import outlines
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store


def kept_files(store: Store) -> dict[str, str]:
    """By key, the kept files that collections are built from, each with a sentence on what it is."""
    manifest, kept = store.manifest(), {}
    for name, datasets in ((name, one.holdings) for name, one in outlines().items() if one.holdings):
        # A record that is damaged is reported as itself.
        with suppress(DamageError, ValueError):
            for file in stored_files(store, *map(manifest.dataset, datasets)):
                without = f"`ftc remove {name} {file.id}` does without it"
                kept[file.key] = f"It is {file.url or file.name}, of {file.publisher}; {without}."
    return kept


def set_up_faults(settings: Settings, store: Store) -> Iterator[str]:
    workspace = store.folder.workspace
    if not os.access(next(folder for folder in (workspace, *workspace.parents) if folder.exists()), os.W_OK):
        yield f"This user cannot write to {workspace}, so no run can."
    if settings.spending_publishers and not settings.spending_publishers.is_file():
        yield f"FTC_SPENDING_PUBLISHERS names {settings.spending_publishers}, which is not a file."
    for load in (dataset.load for dataset in store.manifest().datasets.values()):
        if load and clock.is_ahead(load.fetched_at):
            yield (
                f"{load.source} was fetched on {load.fetched_at:%Y-%m-%d}, which is in the future. "
                f"Check this machine's clock, then run `ftc run {load.source}`."
            )
