"""Who publishes a source, on what terms, and how often."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from ftc_assets.fetching.findings import Finding
from ftc_assets.pipeline.declared import require_names
from ftc_assets.settings import Settings
from ftc_assets.storage.manifest import Manifest

if TYPE_CHECKING:
    from ftc_assets.fetching.client import Client


@dataclass(frozen=True)
class Licence:
    name: str
    url: str


@dataclass(frozen=True)
class Cadence:
    cron: str
    """When its schedule runs, in UTC."""
    interval: timedelta
    """It is due this long after its last good fetch."""
    rechecks: bool = False
    """Its schedule ignores caches, as `--fresh` does."""
    once_a_day: bool = False
    """Its publisher rebuilds it daily, so a good download stays cached for the rest of the day (UTC)."""

    @property
    def stale_after(self) -> timedelta:
        return self.interval + min(max(self.interval, timedelta(days=2)), timedelta(days=14))


OGL = Licence(
    "Open Government Licence v3.0", "https://www.nationalarchives.gov.uk/doc/open-government-licence/version/3/"
)
CC_BY = Licence("Creative Commons Attribution 4.0", "https://creativecommons.org/licenses/by/4.0/")
CC0 = Licence("Creative Commons CC0 1.0", "https://creativecommons.org/publicdomain/zero/1.0/")
ODBL = Licence("Open Database Licence 1.0", "https://opendatacommons.org/licenses/odbl/1-0/")

DAILY = Cadence("0 7 * * *", timedelta(days=1))
WEEKLY = Cadence("0 7 * * 1", timedelta(days=7))
MONTHLY = Cadence("0 7 9 * *", timedelta(days=31))


@dataclass(frozen=True, kw_only=True)
class About:
    name: str
    """What users call it on the command line."""
    title: str
    description: str
    publisher: str
    website: str
    licence: Licence
    cadence: Cadence
    group: str = "registers"
    other_groups: tuple[str, ...] = ()
    """More names under which `ftc run` takes it, such as `charities`."""
    credit: str = ""
    """The words that the licence asks for, if naming the publisher and the licence is not enough."""
    large: bool = False
    """It is fetched only once a user has named it, and from then on like any other."""
    is_asked_for: Callable[[Settings], bool] = lambda _: False
    """Whether a setting stands for naming it. If so, any run that goes on to the shared steps keeps it up to date."""
    megabytes: float = 1
    """Roughly what a first run downloads, for the plan."""
    more_megabytes: Callable[[Settings, Manifest, Sequence[str]], float] = lambda *_: 0
    """What the publishers that a run names add to that."""
    requests: int = 1
    """Roughly how many requests a first run sends to its busiest host."""
    known_wall: bool = False
    """Its site is known to refuse some networks for good, so being blocked fails only a run that names it."""
    is_used: Callable[[Settings], bool] = lambda _: True
    """False if the settings choose something else in its place."""
    probe: Callable[["Client", Settings], Iterable[Finding]] | None = None
    """What `ftc doctor --live` asks. A `Source` needs none: its `download` is tried on the start of each file."""
    known_as: str = ""
    """Its value in `source` columns, where that is not its name."""

    def __post_init__(self) -> None:
        require_names(self.name, self.group, *self.other_groups)

    @property
    def identifier(self) -> str:
        return self.known_as or self.name

    def is_wanted(self, manifest: Manifest, settings: Settings, named: Collection[str] = ()) -> bool:
        """Whether runs should keep it up to date. Once a large source has been named, the store holds a trace of it."""
        tried = any(name.partition("/")[0] == self.name for name in (*manifest.datasets, *manifest.failures))
        return not self.large or self.name in named or tried or settings.sample or self.is_asked_for(settings)
