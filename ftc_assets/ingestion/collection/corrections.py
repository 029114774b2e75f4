"""A user's corrections to a collection: removing files, rolling back a load, and merging two publishers.

No bytes are deleted, so each can be undone. Each returns a sentence, and takes effect at the next build.
"""

from collections.abc import Sequence
from pathlib import PurePath

from ftc_assets import clock
from ftc_assets.errors import FtcError
from ftc_assets.ingestion.collection.accounts import Accounts
from ftc_assets.ingestion.collection.declaration import Collection
from ftc_assets.ingestion.collection.files import HeldFile
from ftc_assets.ingestion.collection.holdings import Additions, Holdings, Removal, change_additions
from ftc_assets.ingestion.collection.publishers import PublisherNames, plain
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store
from ftc_assets.wording import counted

_MOST_LISTED = 10


class Corrections:
    def __init__(self, settings: Settings, collection: Collection) -> None:
        self._collection = collection
        self._store = Store.open(settings)
        self._manifest = self._store.manifest()
        self._holdings = Holdings.load(collection, self._store, self._manifest, collection.publishers(settings))

    def remove(self, typed: Sequence[str], publisher: str = "") -> str:
        files = [self._one_file(text, publisher, removed=False) for text in typed]
        self._withdraw(files, Removal(at=clock.now()))
        undo = f"ftc remove {self._collection.name} {' '.join(file.id for file in files)} --undo"
        return f"Removed {_listed(files)}. To undo that: {undo}"

    def bring_back(self, typed: Sequence[str], publisher: str = "") -> str:
        return self._restore([self._one_file(text, publisher, removed=True) for text in typed])

    def roll_back(self) -> str:
        """Remove the files that the last load brought."""
        name, removals = self._collection.name, self._holdings.removals
        loads = Accounts.load(self._store, self._manifest.dataset(self._collection.load_step)).loads
        standing = [file for file in self._holdings.files.values() if loads.get(file.id) and file.id not in removals]
        if not standing:
            raise FtcError(f"{name} has no load to undo. To withdraw one file, use `ftc remove {name} FILE`.")
        last = max(loads[file.id] for file in standing)
        files = [file for file in standing if loads[file.id] == last]
        self._withdraw(files, Removal(at=clock.now(), rollback=self._last_rollback + 1))
        return f"Removed what the last load of {name} brought: {_listed(files)}."

    def undo_rollback(self) -> str:
        if not (last := self._last_rollback):
            raise FtcError(f"{self._collection.name} has no rollback to undo.")
        removed = self._holdings.additions.removed
        return self._restore(
            [f for f in self._holdings.files.values() if f.id in removed and removed[f.id].rollback == last]
        )

    def merge(self, name: str, into: str) -> str:
        gone, kept = _publisher_id(self._holdings.names, name), _publisher_id(self._holdings.names, into)
        if gone == kept:
            raise FtcError(f"{name!r} and {into!r} are one publisher already: {kept}.")
        if gone in self._holdings.names.configured:
            raise FtcError(f"{gone} is a configured publisher, so it cannot go. Merge the other into it.")
        change_additions(self._collection, self._store, lambda additions: additions.merged.update({gone: kept}))
        return f"{gone!r} is now another name for {kept}. The same command with --undo parts them again."

    def unmerge(self, name: str) -> str:
        unmerged = PublisherNames(self._holdings.configured)
        merged = self._holdings.additions.merged
        gone = [one for one in merged if plain(unmerged.id_of(one)) == plain(unmerged.id_of(name))]
        if not gone:
            raise FtcError(f"{name!r} has not been merged into another publisher.")

        def part(additions: Additions) -> None:
            additions.merged = {one: into for one, into in additions.merged.items() if one not in gone}

        change_additions(self._collection, self._store, part)
        return f"{gone[0]!r} is a publisher of its own again."

    @property
    def _last_rollback(self) -> int:
        return max((removal.rollback for removal in self._holdings.additions.removed.values()), default=0)

    def _withdraw(self, files: list[HeldFile], removal: Removal) -> None:
        removed = {file.id: removal for file in files}
        change_additions(self._collection, self._store, lambda additions: additions.removed.update(removed))

    def _restore(self, files: list[HeldFile]) -> str:
        removed = self._holdings.additions.removed
        # A file that is out only as the copy of a removed one comes back with that one.
        copied = {(file.publisher, file.sha256) for file in files if file.id not in removed}
        originals = [file for file in self._holdings.files.values() if (file.publisher, file.sha256) in copied]
        ids = {file.id for file in (*files, *originals)}

        def restore(additions: Additions) -> None:
            additions.removed = {key: removal for key, removal in additions.removed.items() if key not in ids}

        change_additions(self._collection, self._store, restore)
        return f"Brought back {_listed(files)}."

    def _one_file(self, typed: str, publisher: str, removed: bool) -> HeldFile:
        owner = publisher and _publisher_id(self._holdings.names, publisher)
        spellings = {typed.strip().casefold(), PurePath(typed.strip()).name.casefold()}
        named = [
            file
            for file in self._holdings.files.values()
            if (file.id in spellings or file.name.casefold() in spellings) and owner in ("", file.publisher)
        ]
        if not named:
            whose = f" of {owner}" if owner else ""
            raise FtcError(f"No stored {self._collection.name} file{whose} has the id or name {typed!r}.")
        found = [file for file in named if (file.id in self._holdings.removals) == removed]
        if not found:
            raise FtcError(f"{typed!r} {'has not been removed' if removed else 'is removed already'}.")
        if len(found) > 1:
            raise FtcError(f"{typed!r} could be any of {_listed(found)}. Give its id, or --publisher.")
        return found[0]


def _publisher_id(names: PublisherNames, typed: str) -> str:
    if found := names.find(typed):
        return found.id
    raise FtcError(f"There is no publisher called {typed!r}. {names.did_you_mean(typed)}".strip())


def _listed(files: list[HeldFile]) -> str:
    some = "; ".join(f"{f.name} ({f.id}, {f.publisher}, stored {f.fetched:%F %R})" for f in files[:_MOST_LISTED])
    rest = len(files) - _MOST_LISTED
    return f"{some}; and {counted(rest, 'other file')}" if rest > 0 else some
