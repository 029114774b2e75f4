"""A step of the pipeline, as plain Python. The orchestration layer makes an asset of each."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from uuid import uuid4

from duckdb import DuckDBPyConnection

from ftc_assets import clock
from ftc_assets.fetching.client import Client
from ftc_assets.schema.table import Table
from ftc_assets.settings import Settings
from ftc_assets.storage.database import connect
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Dataset
from ftc_assets.storage.store import Store


@dataclass(frozen=True)
class Options:
    """What the user asked of a whole run."""

    offline: bool = False
    fresh: bool = False
    force: bool = False
    named: tuple[str, ...] = ()
    """The sources that were asked for by their own names."""
    publishers: tuple[str, ...] = ()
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

    @classmethod
    @contextmanager
    def open(cls, name: str, settings: Settings, options: Options) -> Iterator["Run"]:
        with ExitStack() as exits:
            yield cls(name, settings, options, exits)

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
    def http(self) -> Client:
        client = Client(self.settings, self.offline)
        self._exits.callback(client.close)
        return client

    def connect(self, *tables: Table, memory_limit: str = "1500MB") -> DuckDBPyConnection:
        return self._exits.enter_context(connect(self.store, tables, self.manifest, memory_limit, scratch=self.scratch))

    def publish(self, draft: Draft) -> None:
        """A long step may call this as it goes, so that an interrupted run can resume."""
        self.manifest.datasets[self.name] = self.store.publish(self.name, draft, self.previous)


@dataclass(frozen=True)
class Step:
    name: str
    """Names its asset and its dataset, as in `ccew/parsed`."""
    description: str
    build: Callable[[Run], Draft | None]
    """Returns None if there is nothing to do."""
    group: str
    source: str | None = None
    """The source that it belongs to; None for a step that draws on several."""
    after: tuple[str, ...] = ()
    writes: tuple[Table, ...] = ()
    inputs: Callable[[Run], object] | None = None
    """Everything that the result depends on, as JSON. While that and the step's code stay the same, it is skipped."""
    downloads: bool = False
    """It asks a publisher, so doing nothing says nothing about whether its last failure is over."""
    audit: Callable[[Run, date], str] | None = None
    """What it can say of a past day, changing nothing."""
