"""Where a store's Dagster history is kept, and whether it is whole. This does not import Dagster."""

import sqlite3
from contextlib import closing
from pathlib import Path

from ftc_assets.settings import Settings
from ftc_assets.storage.manifest import fingerprint
from ftc_assets.storage.store import Store

_SPECIAL_IN_URLS = set("%?")


def history_folder(store: Store) -> Path:
    """Dagster puts its databases' paths into URLs unescaped, so for some stores they have to be elsewhere."""
    workspace = store.folder.workspace
    if _SPECIAL_IN_URLS & set(str(workspace)):
        workspace = Settings.load().workspace.expanduser().absolute() / fingerprint(workspace)
    return workspace / "dagster"


def damaged_history(store: Store) -> list[Path]:
    return [file for file in sorted(history_folder(store).rglob("*.db")) if not _is_whole(file)]


def _is_whole(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(file)) as database:
            return bool(database.execute("PRAGMA quick_check").fetchone() == ("ok",))
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
