"""Shares a load's publishers among machines. Each shard prepares their accounts, and the load publishes them together.

A shard only saves the load some work. Whatever one has not done, or did from other files, the load does itself.
"""

from contextlib import suppress
from heapq import heapreplace

from pydantic import BaseModel

from ftc_assets.ingestion.collection.accounts import Account, Accounts, Bookkeeping
from ftc_assets.ingestion.collection.declaration import Collection
from ftc_assets.ingestion.collection.holdings import Holdings
from ftc_assets.pipeline.step import Run
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Dataset
from ftc_assets.storage.store import Store, SupersededError

SHARDS = 8
"""Dagster's record of a step costs more than a small publisher's files, so publishers get no steps of their own."""
_PREPARED = "prepared.json"


class Prepared(BaseModel):
    """What one shard, or several, made ready."""

    accounts: dict[str, Account] = {}
    parsed: int = 0


def shard_names(collection: Collection) -> list[str]:
    return [f"{collection.name}/shard_{number + 1}" for number in range(SHARDS)]


def prepare_shard(collection: Collection, run: Run) -> Prepared:
    """A shard is published once between two loads, so that its files cannot go while a load is taking them."""
    loaded = run.manifest.dataset(collection.load_step)
    if _follows(run.previous, loaded):
        return Prepared()
    holdings = Holdings.load(collection, run.store, run.manifest, collection.publishers(run.settings))
    last = {} if run.options.fresh else Accounts.load(run.store, loaded).publishers
    books = Bookkeeping(collection, run, holdings, last)
    accounts = books.update(_dealt(books.bytes_to_parse())[shard_names(collection).index(run.name)])
    prepared = Prepared(accounts=accounts, parsed=books.parsed)
    if accounts:
        (file := run.scratch / _PREPARED).write_text(prepared.model_dump_json(exclude_defaults=True), "utf-8")
        pieces = {piece.key: piece.key for account in accounts.values() for piece in account.pieces.values()}
        state = {"follows": loaded.version, "fresh": run.options.fresh}
        with suppress(SupersededError):
            run.publish(Draft("prepared", fingerprint=run.id, files={_PREPARED: file, **pieces}, state=state))
    return prepared


def prepared_for(collection: Collection, load: Run) -> Prepared:
    shards = [
        Prepared.model_validate_json(load.store.local(shard.files[_PREPARED]).read_bytes())
        for shard in map(load.manifest.dataset, shard_names(collection))
        if _follows(shard, load.previous) and (shard.state["fresh"] or not load.options.fresh)
    ]
    accounts = {name: account for shard in shards for name, account in shard.accounts.items()}
    return Prepared(accounts=accounts, parsed=sum(shard.parsed for shard in shards))


def clear_used_shards(collection: Collection, store: Store) -> None:
    manifest = store.manifest()
    for name in shard_names(collection):
        if (shard := manifest.dataset(name)).files and not _follows(shard, manifest.dataset(collection.load_step)):
            with suppress(SupersededError):
                store.replace(name, Dataset(), shard)


def _follows(shard: Dataset, loaded: Dataset) -> bool:
    return bool(shard.state.get("follows") == loaded.version)


def _dealt(sizes: dict[str, int]) -> list[list[str]]:
    """Each shard's publishers: the largest first, each to the shard that has least so far."""
    hands: list[list[str]] = [[] for _ in range(SHARDS)]
    loads = [(0, number) for number in range(SHARDS)]
    for name in sorted(sizes, key=lambda name: (-sizes[name], name)):
        load, number = loads[0]
        hands[number].append(name)
        heapreplace(loads, (load + sizes[name], number))
    return hands
