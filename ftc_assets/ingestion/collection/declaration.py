"""How a collection is declared. Its steps and `ftc add`, `parse`, `remove`, `merge` and `rollback` follow from this."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from ftc_assets.errors import UnreadableFileError
from ftc_assets.ingestion.collection.files import HeldFile, ListedFile, ReadFiles
from ftc_assets.ingestion.collection.parsing import Parser, Reducer
from ftc_assets.ingestion.collection.publishers import NamedPublisher
from ftc_assets.pipeline.about import About
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.roll_up import RollUp
from ftc_assets.schema.table import Table
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft, Piece

if TYPE_CHECKING:
    from ftc_assets.ingestion.collection.accounts import Accounts
    from ftc_assets.ingestion.collection.downloads import Fetcher
    from ftc_assets.ingestion.collection.holdings import Holdings


class Repeats(NamedTuple):
    """How to find the records that one publisher has published more than once."""

    columns: list[str]
    find: Callable[[ReadFiles, Iterator[pa.Table]], pa.Array]
    """Given its files and those columns of their records, in the same order: each record's `superseded_by`.

    It may run in another process, so it must be a module's function.
    """


class Inventory(NamedTuple):
    """A collection's tables about its files and publishers."""

    tables: Mapping[Table, Sequence[Piece]]
    checked_at: datetime | None
    """When the publishers were last listed."""
    records: int | None = None
    """How many count, if it has set more apart than `Repeats` did."""
    state: Mapping[str, object] = {}
    """What it wants to find in the load's state next time."""


@dataclass(frozen=True, kw_only=True)
class Collection(About):
    load_step: str
    tables: tuple[Table, ...]
    """Those that `parse` fills. Each has `file_id`. The first holds its records, and ends with `superseded_by`."""
    parse: Parser
    """Runs in another process, so it must be a module's function. `ftc parse` gives it no `HeldFile`."""
    list_files: Callable[[Run, "Fetcher"], Draft]
    """Asks the publishers what they have. Files that it offers to the fetcher are downloaded meanwhile."""
    wanted: Callable[[Run], Iterable[ListedFile]]
    """The files in the stored listing that this run should hold. Only the new and changed ones are asked for."""
    inventory_tables: tuple[Table, ...]
    inventory: Callable[[Run, "Holdings", "Accounts"], Inventory | None]
    """None while nothing is listed or held."""
    max_file_bytes: int
    record_noun: str = "record"
    reduce: Reducer | None = None
    """Writes what may be stored of a file to a Parquet file, in another process. The file itself is not kept."""
    second_hints: Callable[[ReadFiles], Mapping[str, dict[str, str]]] | None = None
    """Given one publisher's parsed files: more hints by file id, for those to parse again in the light of the rest.

    It must go by facts that its own hints do not change.
    """
    repeats: Repeats | None = None
    editions: Callable[[Run, "Holdings"], list[list[HeldFile]]] = lambda _, held: [[one] for one in held.files.values()]
    """The files to load, perhaps with hints or another publisher. Each list has one dataset's, newest first.

    The first that gives records is loaded, so a bad download leaves the last good one in use.
    """
    publishers: Callable[[Settings], Sequence[NamedPublisher]] = lambda _: ()
    """Those that are configured."""
    settings: tuple[str, ...] = ()
    """The fields of `Settings` that its tables depend on."""
    default_publisher: str = ""
    """For files that are added without `--publisher`. If it is empty, one must be given."""
    looked_up_by: tuple[str, ...] = ()
    """Columns that get a Bloom filter, so that a look-up of one value skips nearly all the rest."""
    roll_ups: tuple[RollUp, ...] = ()
    """Totals of its records, which are written whenever a publisher's records are."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tables[0].names[-1] != "superseded_by" or any("file_id" not in one.names for one in self.tables):
            raise ValueError(f"{self.name}: each table needs `file_id`, and the first must end with `superseded_by`")

    @property
    def listing_step(self) -> str:
        return f"{self.name}/listing"

    @property
    def download_step(self) -> str:
        return f"{self.name}/files"

    @property
    def additions_dataset(self) -> str:
        return f"{self.name}/added"

    def require_within_limit(self, name: str, size: int) -> None:
        if size > self.max_file_bytes:
            limit = f"{self.max_file_bytes >> 20} MB"
            raise UnreadableFileError(name, f"is larger than the limit of {limit} for a {self.name} file")
