"""Where a store's Dagster history is kept, whether it is whole, and what it last showed, without importing Dagster."""

import json
import os
import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path

from ftc_assets import clock
from ftc_assets.settings import Settings
from ftc_assets.storage.manifest import fingerprint
from ftc_assets.storage.store import Store

_SPECIAL_IN_URLS = set("%?")


def history_folder(store: Store) -> Path:
    """The store's Dagster home. Dagster puts paths into URLs unescaped, so for some stores it is elsewhere."""
    workspace = store.folder.workspace
    if _SPECIAL_IN_URLS & set(str(workspace)):
        workspace = Settings.load().workspace.expanduser().absolute() / fingerprint(workspace)
    return workspace / "dagster"


def note_shown(store: Store, versions: Mapping[str, str]) -> None:
    """Keep the data version of each asset that Dagster shows as built today, for `last_shown`."""
    with suppress(OSError):
        note, occasion = _note_of(store)
        note.write_text(json.dumps({occasion: versions}), "utf-8")


def last_shown(store: Store) -> dict[str, str] | None:
    """What was noted, unless Dagster has to be asked: on another day, after another run, or if it uses a server."""
    with suppress(OSError, ValueError, LookupError):
        note, occasion = _note_of(store)
        return dict(json.loads(note.read_bytes())[occasion])
    return None


def _note_of(store: Store) -> tuple[Path, str]:
    folder = Path(os.environ.get("DAGSTER_HOME") or history_folder(store), "history")
    runs = (folder / "runs.db").stat()
    return folder / "ftc-shown.json", fingerprint(clock.now().date(), runs.st_size, runs.st_mtime_ns)


def damaged_history(store: Store) -> list[Path]:
    return [file for file in sorted(history_folder(store).rglob("*.db")) if not _is_whole(file)]


def _is_whole(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(file)) as database:
            return bool(database.execute("PRAGMA quick_check").fetchone() == ("ok",))
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
