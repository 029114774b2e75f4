"""The publishers and files behind the payments, found by what a person types."""

import shutil
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.ingestion.collection.publishers import NamedPublisher, PublisherNames
from ftc_assets.queries.spending import publishers
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.publishers import known_publishers
from ftc_assets.storage.database import records
from ftc_assets.storage.store import Store

_MOST_NAMESAKES_LISTED = 10


def publisher_id(database: DuckDBPyConnection, settings: Settings, typed: str) -> str:
    loaded = [NamedPublisher(id=row["publisher"], name=row["name"]) for row in publishers(database)]
    configured = {publisher.id: publisher for publisher in (*loaded, *known_publishers(settings))}
    names = PublisherNames(configured.values())
    if found := names.find(typed):
        return found.id
    hint = names.did_you_mean(typed) or f"The publishers are: {', '.join(one.id for one in loaded) or 'none yet'}."
    raise FtcError(f"There is no publisher called '{typed}'. {hint}")


def one_file(database: DuckDBPyConnection, typed: str) -> dict[str, Any]:
    """The row of `spending_file` that has this id or name."""
    query = "FROM spending_file WHERE lower($typed) IN (file_id, lower(file)) ORDER BY publisher, published"
    found = records(database, query, typed=typed.strip())
    if not found:
        raise FtcError(f"No spending file has the id or name '{typed}'. The table spending_file lists them.")
    if len(found) > 1:
        some = ", ".join(f"{file['file_id']} ({file['publisher']})" for file in found[:_MOST_NAMESAKES_LISTED])
        raise FtcError(f"{len(found):,} files are called '{typed}'. Give the id of one, such as {some}.")
    return found[0]


def save_original(store: Store, file: dict[str, Any], target: Path) -> Path:
    from ftc_assets.ingestion.collection.holdings import Holdings
    from ftc_assets.sources.spending.steps import SPENDING

    held = Holdings.load(SPENDING, store, store.manifest()).files
    if file["file_id"] not in held:
        raise FtcError(f"{file['file']} is not in the store. {file['reason']}")
    kept = held[file["file_id"]]
    if target.is_dir():
        # The publisher chose the name, so only its ending is trusted.
        target /= f"{kept.id}{Path(kept.key).suffix}"
    with store.local(kept.key).open("rb") as original, target.open("xb") as copy:
        shutil.copyfileobj(original, copy)
    return target
