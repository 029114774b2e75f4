"""Brings a store of an older format up to date before it is first written to. Readers take every format as it is.

An upgrade only adds files, so it can be killed, repeated, or made by two runs at once.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from ftc_assets.errors import DamageError
from ftc_assets.storage.keys import is_decision
from ftc_assets.storage.manifest import Manifest, is_irreplaceable

if TYPE_CHECKING:
    from ftc_assets.storage.store import Store


def _make_spares(store: "Store", manifest: Manifest) -> None:
    keys = set(filter(is_decision, store.folder.keys("decisions")))
    for dataset in manifest.datasets.values():
        keys |= {file.key for table, files in dataset.tables.items() if is_irreplaceable(table) for file in files}
        if not (dataset.fingerprint or dataset.load or "snapshots" in dataset.state):
            keys |= set(dataset.files.values())
    for key in keys:
        with suppress(DamageError):
            store.make_spare(store.local(key), key)


UPGRADES: dict[int, Callable[["Store", Manifest], None]] = {1: _make_spares}
"""By the format that each starts from."""
