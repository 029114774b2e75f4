"""What a run would fetch, and roughly what that takes, from the declarations and the manifest alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from ftc_assets.ingestion.snapshots import is_due
from ftc_assets.ingestion.source import Source
from ftc_assets.ingestion.status import Status
from ftc_assets.ingestion.stored_snapshots import snapshots_in
from ftc_assets.pipeline.about import About
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
from ftc_assets.storage.manifest import Manifest

MEGABYTES_A_SECOND = 5
# Both are from the full-size store in docs/benchmarks.md.
_BUILT_MEGABYTES_A_SECOND = 10
_STORED_PER_DOWNLOADED = 2.5


class Intent(StrEnum):
    FETCH = "fetch"
    FETCH_PART = "fetch some or all"
    CHECK = "fetch if changed"
    LIST = "fetch new files"
    BUILD_ADDED = "build the added files"
    KEEP = "use what is stored"


@dataclass(frozen=True)
class Errand:
    """What a run would do for one source."""

    about: About
    intent: Intent
    megabytes: float = 0
    """The most that it is expected to download."""
    requests: int = 0


@dataclass(frozen=True)
class Plan:
    errands: list[Errand]
    requests_per_second: float

    @classmethod
    def of(cls, sources: Iterable[About], manifest: Manifest, settings: Settings, options: Options) -> "Plan":
        wanted = [one for one in sources if one.is_wanted(manifest, settings, options.named) and one.is_used(settings)]
        return cls([_errand(about, manifest, settings, options) for about in wanted], settings.requests_per_second)

    @property
    def online(self) -> list[Errand]:
        return [errand for errand in self.errands if errand.requests]

    @property
    def megabytes(self) -> float:
        return sum(errand.megabytes for errand in self.errands)

    @property
    def is_upper_bound(self) -> bool:
        return any(errand.intent is not Intent.FETCH for errand in self.online)

    @property
    def duration(self) -> timedelta:
        paced = max((errand.requests for errand in self.errands), default=0) / self.requests_per_second
        waiting = max(paced, self.megabytes / MEGABYTES_A_SECOND)
        return timedelta(seconds=waiting + self.megabytes / _BUILT_MEGABYTES_A_SECOND)

    @property
    def disk_megabytes(self) -> float:
        """Room for all that is new, and for the largest file that may be replaced."""
        new = sum(errand.megabytes for errand in self.errands if errand.intent is Intent.FETCH)
        replaced = max((errand.megabytes for errand in self.errands if errand.intent is Intent.CHECK), default=0)
        return new * _STORED_PER_DOWNLOADED + replaced


def _errand(about: About, manifest: Manifest, settings: Settings, options: Options) -> Errand:
    status = Status.of(about, manifest)
    if options.offline or (isinstance(about, Source) and not is_due(about, manifest, settings, options)):
        return Errand(about, Intent.BUILD_ADDED if status.added_at else Intent.KEEP)
    if isinstance(about, Source):
        downloads = [one for one in snapshots_in(manifest.dataset(about.download_step)) if one.origin == "download"]
        if downloads:
            megabytes = about.megabytes if about.reduce else sum(file.size for file in downloads[-1].files) / 1e6
            return Errand(about, Intent.CHECK, megabytes, about.requests)
    elif options.publishers and (more := about.more_megabytes(settings, manifest, options.publishers)):
        return Errand(about, Intent.FETCH_PART, more + about.megabytes * (not status.load), about.requests)
    elif status.load and status.load.origin == "download" and not options.fresh:
        return Errand(about, Intent.LIST, requests=1)
    elif options.publishers or options.since or status.load:
        return Errand(about, Intent.FETCH_PART, about.megabytes, about.requests)
    return Errand(about, Intent.FETCH, about.megabytes, about.requests)
