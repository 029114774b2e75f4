"""The rules that every server shares: whose data may be replaced, and when there is nothing to do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import ClassVar, Self

import pyarrow as pa

from ftc_assets.errors import ServerError
from ftc_assets.schema.table import Table
from ftc_assets.servers import lineage
from ftc_assets.servers.table_state import TableState
from ftc_assets.settings import Settings
from ftc_assets.storage.manifest import Manifest, fingerprint
from ftc_assets.storage.store import Store

CONNECT_SECONDS = 10
SET_ASIDE_SUFFIX = "_before_ftc"
LOOKED_UP_BY = frozenset(
    {
        *("name", "charityNumber", "companyNumber", "postalCode", "orgIDs"),
        *("organisation_id_a", "organisation_id_b", "preferred_id", "match_id", "company_id"),
        *("supplier", "file_id", "month"),
    }
)
"""A column with one of these names gets an index."""


@dataclass(frozen=True)
class Stamp:
    """Who wrote a table, and which version. It is kept on the server, and changes in the same instant as the rows."""

    owner: str | None
    """The id of the store that wrote it, or None if ftc-assets did not make it."""
    version: str = ""


FOREIGN = Stamp(None)


class Server(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    other_name_advice: ClassVar[str]
    errors: ClassVar[tuple[type[Exception], ...]]
    """`ServerError`, and what the driver raises."""
    tables_at_once = 1
    """How many tables are worth writing side by side, each by a `Server` of its own."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._store = Store.open(settings)

    @classmethod
    @contextmanager
    def open(cls, settings: Settings) -> Iterator[Self]:
        with cls.explained(settings):
            server = cls(settings)
            try:
                yield server
            finally:
                server._close()

    @classmethod
    @contextmanager
    def explained(cls, settings: Settings) -> Iterator[None]:
        """Whatever the driver raises becomes a `ServerError` with no password in it."""
        try:
            yield
        except cls.errors as error:
            cause = " ".join(cls._cause(error).split()).rstrip(".")
            raise ServerError(settings.redact(f"{cls.title} failed: {cause}.")) from None

    def prepare(self) -> None:
        """Reach the server, and refuse it if it holds only what others wrote, or what a later copy of us did."""
        with self._turn():
            stamps, manifest = self._stamps(), self._store.prepare()
            if not any(stamp.owner == manifest.id for stamp in stamps.values()):
                self._require_ours(stamps, manifest)
            self._require_known(stamps, manifest)
            self._make_ready(stamps, manifest)

    def behind(self, tables: Iterable[Table], fresh: bool = False) -> list[Table]:
        """The tables for which `publish` may have something to do. Asking about all at once saves a visit for each."""
        with self._turn():
            stamps, manifest = self._stamps(), self._store.prepare()

        def may_differ(table: Table) -> bool:
            if (stamp := stamps.get(self.place_of(table))) is None:
                return bool(manifest.rows(table))
            return fresh or stamp != self._stamp_for(TableState(self._store, manifest, table), manifest)

        return list(filter(may_differ, tables))

    def publish(self, table: Table, fresh: bool = False) -> str | None:
        """After `prepare`, bring the copy up to date, all at once. Says what it did, or None if it did nothing."""
        with self._turn(table):
            place = self.place_of(table)
            stamp, manifest = self._stamps().get(place), self._store.prepare()
            with TableState(self._store, manifest, table) as state:
                if stamp == self._stamp_for(state, manifest) and not fresh:
                    return None
                ours = stamp is not None and stamp.owner == manifest.id
                if state.empty and not (ours and _has_data(manifest)):
                    return None
                if stamp:
                    self._require_ours({place: stamp}, manifest)
                    self._require_known({place: stamp}, manifest)
                return self._write(state, self._recorded_stamp(state, manifest), stamp, fresh)

    @abstractmethod
    def read(self, table: Table) -> pa.Table:
        """The server's copy, with the declared types."""

    @abstractmethod
    def place_of(self, table: Table) -> str:
        """The table's name on the server."""

    @abstractmethod
    def _stamps(self) -> dict[str, Stamp]:
        """By place, for each of our places that is in use."""

    @abstractmethod
    def _write(self, state: TableState, stamp: Stamp, previous: Stamp | None, fresh: bool) -> str: ...

    @abstractmethod
    def _close(self) -> None: ...

    def _turn(self, table: Table | None = None) -> AbstractContextManager[object]:
        """Keeps other writers away from the table, or from all tables, where the server can."""
        return nullcontext()

    def _make_ready(self, stamps: Mapping[str, Stamp], manifest: Manifest) -> None:  # noqa: B027
        """Create whatever must exist before a table is written."""

    def _version(self, state: TableState) -> str:
        return state.version

    @staticmethod
    def _cause(error: Exception) -> str:
        return str(error)

    def _stamp_for(self, state: TableState, manifest: Manifest) -> Stamp:
        return Stamp(manifest.id, lineage.recordable(self._version(state)))

    def _recorded_stamp(self, state: TableState, manifest: Manifest) -> Stamp:
        stamp = self._stamp_for(state, manifest)
        lineage.record(self._store, [stamp.version])
        return stamp

    def _require_known(self, stamps: Mapping[str, Stamp], manifest: Manifest) -> None:
        later = lineage.unknown(self._store, (s.version for s in stamps.values() if s.owner == manifest.id))
        if not later:
            return
        # The word names what the server holds now, so that leaving it set cannot undo later loads.
        word = f"{self.name}-{fingerprint(sorted(later))[:8]}"
        if word not in self.settings.take_over:
            raise ServerError(
                f"it was last written by a newer copy of this store than the one at {self._store.url}, so it is left "
                f"as it is. Point FTC_HOME at that copy. To go back to this older one, run with FTC_TAKE_OVER={word}"
            )
        lineage.record(self._store, later)

    def _require_ours(self, stamps: Mapping[str, Stamp], manifest: Manifest) -> None:
        theirs = {place: stamp for place, stamp in sorted(stamps.items()) if stamp.owner != manifest.id}
        # The word names this store, so that leaving it set gives no later store the same right.
        word = f"{self.name}-{manifest.id[:8]}"
        if not theirs or (word in self.settings.take_over and _has_data(manifest)):
            return
        foreign = [place for place, stamp in theirs.items() if stamp == FOREIGN]
        places = foreign or list(theirs)
        held = ", ".join(places[:3]) + (f" and {len(places) - 3} more" if len(places) > 3 else "")
        whose = "ftc-assets did not make" if foreign else f"a store other than {self._store.url} wrote"
        effect = f"renames what is there to NAME{SET_ASIDE_SUFFIX}" if foreign else "replaces that data"
        when = "" if _has_data(manifest) else "load a source, then "
        raise ServerError(
            f"it holds {held}, which {whose}, so that is left as it is. To publish beside it, "
            f"{self.other_name_advice}. To take it over, which {effect}, {when}run with FTC_TAKE_OVER={word}"
        )


def _has_data(manifest: Manifest) -> bool:
    return any(dataset.load for dataset in manifest.datasets.values())
