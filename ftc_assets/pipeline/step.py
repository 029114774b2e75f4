"""A step of the pipeline, as plain Python. The orchestration layer makes an asset of each."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias
from uuid import uuid4

from duckdb import DuckDBPyConnection

from ftc_assets import clock
from ftc_assets.pipeline.declared import UndeclaredError, only_declared, require_names, require_settings
from ftc_assets.schema.table import Excerpt, Table
from ftc_assets.settings import Settings
from ftc_assets.storage.database import connect
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Basis, Dataset, Manifest
from ftc_assets.storage.store import Store

if TYPE_CHECKING:
    from ftc_assets.fetching.client import Client

Read: TypeAlias = Table | Excerpt | str
"""A table, a part of one, or the name of a dataset whose other files or state are read."""


@dataclass(frozen=True)
class Options:
    """What the user asked of a whole run."""

    offline: bool = False
    fresh: bool = False
    force: bool = False
    named: tuple[str, ...] = ()
    """The sources that were asked for by their own names."""
    publishers: tuple[str, ...] = ()
    since: date | None = None
    """Fetch no spending or awards that are older."""
    started_at: datetime = field(default_factory=clock.now)


class Run:
    """What a step works with: the store as it stood when the step began, scratch space and the HTTP client."""

    def __init__(self, name: str, settings: Settings, options: Options, exits: ExitStack) -> None:
        self.name = name
        self.settings = settings
        self.options = options
        self.id = uuid4().hex
        self.started_at = clock.now()
        self.store = Store.open(settings)
        self.manifest = self.store.prepare()
        self._exits = exits
        self._all_settings = settings
        self.step: Step | None = None
        self.basis: Basis | None = None

    @classmethod
    @contextmanager
    def open(cls, name: str, settings: Settings, options: Options) -> Iterator["Run"]:
        with ExitStack() as exits:
            yield cls(name, settings, options, exits)

    def confine_to(self, step: "Step") -> None:
        """From now on it reads and writes only what the step declares."""
        self.step = step
        if not step.never_skipped:
            self.settings = only_declared(self._all_settings, step.settings, step.name)

    @property
    def previous(self) -> Dataset:
        """What this step last published."""
        return self.manifest.dataset(self.name)

    @property
    def offline(self) -> bool:
        """The sample is never offline, as its requests do not leave the process."""
        return self.options.offline and not self.settings.sample

    @cached_property
    def scratch(self) -> Path:
        return self._exits.enter_context(self.store.scratch())

    @cached_property
    def http(self) -> "Client":
        from ftc_assets.fetching.client import Client

        client = Client(self._all_settings, self.offline)
        self._exits.callback(client.close)
        return client

    def connect(self, *, memory_limit: str = "1500MB") -> DuckDBPyConnection:
        """A database with a view of each table, or part of one, that the step reads or recalls. Nothing is withheld."""
        reads = (*self.step.reads, *self.step.recalls) if self.step else ()
        tables = [read for read in reads if not isinstance(read, str)]
        database = connect(self.store, tables, self.manifest, memory_limit, scratch=self.scratch, include_personal=True)
        return self._exits.enter_context(database)

    def publish(self, draft: Draft) -> None:
        """A long step may call this as it goes, so that an interrupted run can resume."""
        self.require_declared(*draft.tables)
        self.manifest.datasets[self.name] = self.store.publish(self.name, draft, self.previous)

    def require_declared(self, *written: Table) -> None:
        if self.step and (undeclared := sorted(table.name for table in set(written) - self.step.stores)):
            raise UndeclaredError(f"{self.name} writes {', '.join(undeclared)}, which is not in its `writes`")


@dataclass(frozen=True)
class Step:
    """One function that builds one dataset. Its order, its staleness and its connection follow from what it reads."""

    name: str
    """Names its asset and its dataset, as in `ccew/parsed`."""
    description: str
    build: Callable[[Run], Draft | None]
    """Returns None if there is nothing to do."""
    group: str
    source: str | None = None
    """The source that it belongs to; None for a step that draws on several."""
    reads: tuple[Read, ...] = ()
    """It waits for the steps that write these, and is skipped while they stay the same.

    A table that it writes too is its own memory, which it neither waits for nor is rebuilt by.
    """
    writes: tuple[Table, ...] = ()
    watches: tuple[str, ...] = ()
    """Datasets among `reads`, or `inputs`, whose changes leave a `Revision` partial. It says which have changed."""
    traces: Mapping[Table | Excerpt, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """Stored tables behind `reads` whose changed rows a `Revision` lists, each with the columns to list.

    Given an excerpt, a row counts as changed only if those columns have.
    """
    settings: tuple[str, ...] = ()
    """The fields of `Settings` that its result depends on."""
    inputs: Callable[[Run], object] | None = None
    """Whatever else its result depends on, as JSON, such as people's decisions."""
    follows: tuple[Table, ...] = ()
    """Tables that it does not read, but after whose steps it is checked."""
    recalls: tuple[Table, ...] = ()
    """Tables that later steps write, which it reads as the last run left them."""
    downloads: bool = False
    """It asks a publisher. It is never skipped, and a failure stands until it has fetched something."""
    always: bool = False
    """It is never skipped, as it works out for itself whether there is anything to do."""
    on_request: Callable[[Manifest], bool] = lambda _: False
    """Whether, in a store like this, `ftc run` and the sensors leave it for somebody to materialise."""
    audit: Callable[[Run, date], str] | None = None
    """What it can say of a past day, changing nothing."""
    after: tuple[str, ...] = field(default=(), init=False)
    """The steps that it waits for. `in_order` fills this in."""

    def __post_init__(self) -> None:
        require_names(*self.name.split("/"), self.group)
        require_settings(self.settings, self.name)
        if derived := [table.name for table in self.writes if table.query]:
            raise ValueError(f"{self.name} cannot write {', '.join(derived)}, which a query derives")
        read = {table for one in self.reads if not isinstance(one, str) for table in Excerpt.of(one).table.stored_as}
        if unfit := {Excerpt.of(one).table for one in self.traces} - (read - self.stores):
            raise ValueError(f"{self.name} cannot trace {unfit.pop().name}: it is no stored table behind its `reads`")

    @property
    def never_skipped(self) -> bool:
        return self.downloads or self.always or not (self.reads or self.inputs)

    @cached_property
    def stores(self) -> set[Table]:
        """What it writes, with the earlier versions of each."""
        return {stored for table in self.writes for stored in (table, table.earlier)}
