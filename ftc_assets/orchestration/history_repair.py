"""Finds damage to a store's Dagster history, and sets it aside so that Dagster begins anew. No table depends on it."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from ftc_assets import clock
from ftc_assets.orchestration.history import damaged_history, history_folder
from ftc_assets.storage.flaws import ALTERED, CUT_SHORT, MISSING
from ftc_assets.storage.store import Store

_DATABASES = {"history": ("runs.db", "runs/index.db"), "schedules": ("schedules.db",)}
"""By folder, those that refer to each other. Beside them, each run has a database of its own."""
_SETTINGS = Path(__file__).with_name("dagster.yaml")


def history_flaws(store: Store) -> dict[Path, str]:
    home = history_folder(store)
    folders = [home / name for name in _DATABASES if (home / name).is_dir()]
    flaws = {file: ALTERED for file in damaged_history(store) if any(map(file.is_relative_to, folders))}
    for file in (folder / name for folder in folders for name in _DATABASES[folder.name]):
        if not (file.exists() and file.stat().st_size):
            flaws[file] = CUT_SHORT if file.exists() else MISSING
    if folders and not (settings := home / _SETTINGS.name).exists():
        flaws[settings] = MISSING
    return flaws


def mend_history(store: Store) -> Iterator[str]:
    """Yields a sentence on each thing that was done."""
    home = history_folder(store)
    aside = home.parent / "damaged" / f"{clock.now():%Y%m%dT%H%M%S.%f}" / home.name
    for file in history_flaws(store):
        folder = home / file.relative_to(home).parts[0]
        if file.name == _SETTINGS.name:
            shutil.copyfile(_SETTINGS, file)
            yield f"Restored {file}."
        elif folder.exists():
            is_shared = file.relative_to(folder).as_posix() in _DATABASES[folder.name]
            aside.mkdir(parents=True, exist_ok=True)
            for path in [folder] if is_shared else list(file.parent.glob(f"{file.name}*")):
                path.rename(aside / path.name)
            forgotten = _forgotten(folder) if is_shared else "one run's log"
            yield f"Could not restore {file}, so Dagster forgets {forgotten}. No table has lost anything. See {aside}."


def _forgotten(folder: Path) -> str:
    return "its earlier runs" if folder.name == "history" else "which schedules and sensors were switched on"
