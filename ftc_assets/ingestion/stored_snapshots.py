"""The snapshots that a dataset holds. Reading them takes none of the code that fetches or parses."""

from ftc_assets.fetching.snapshot import Snapshot
from ftc_assets.storage.manifest import Dataset


def snapshots_in(dataset: Dataset) -> list[Snapshot]:
    """The dataset's snapshots, oldest first."""
    return [Snapshot.model_validate(snapshot) for snapshot in dataset.state.get("snapshots", [])]
