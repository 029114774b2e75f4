"""360Giving's registry: which datasets there are, where, and on what terms."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath
from typing import Annotated, Any, Self
from urllib.parse import unquote, urlsplit

from pydantic import AliasPath, BaseModel, Field, StringConstraints, ValidationError

from ftc_assets import clock
from ftc_assets.errors import FetchError, FtcError
from ftc_assets.fetching.client import Client
from ftc_assets.fetching.findings import Finding
from ftc_assets.ingestion.collection.downloads import Fetcher
from ftc_assets.ingestion.collection.files import HeldFile, ListedFile
from ftc_assets.ingestion.collection.holdings import Holdings
from ftc_assets.ingestion.collection.record import Record, appended
from ftc_assets.pipeline.step import Run
from ftc_assets.reading.dates import parse_date
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets.wording import counted

REGISTRY_URL = "https://registry.threesixtygiving.org/data.json"

_MOST_WITHDRAWN_UNASKED = 20
"""A registry that loses more than this many at once, and more than half, is probably broken."""
_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class RegistryEntry(BaseModel, frozen=True, validate_by_name=True):
    """One dataset."""

    identifier: _Text
    title: str | None = None
    publisher_name: _Text = Field(validation_alias=AliasPath("publisher", "name"))
    license: str | None = None
    license_name: str | None = None
    modified: str | None = None
    url: _Text = Field(
        validation_alias=AliasPath("distribution", 0, "downloadURL"), pattern=r"(?i)^https?://[^\[\]/]+(/|$)"
    )
    page_url: str | None = Field(None, validation_alias=AliasPath("distribution", 0, "accessURL"))
    earlier_urls: tuple[str, ...] = ()
    """Latest first. Its last good file may be from one of them."""

    @property
    def file_name(self) -> str:
        return PurePosixPath(unquote(urlsplit(self.url).path)).name or self.identifier

    def following(self, last: "RegistryEntry | None") -> Self:
        urls = (last.url, *last.earlier_urls) if last else ()
        return self.model_copy(update={"earlier_urls": tuple(url for url in urls if url != self.url)})


class Registry(Record):
    entries: dict[str, RegistryEntry] = Field(default_factory=dict)
    checked_at: datetime | None = None

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls.load(run.store, run.manifest.dataset("grants/listing"))

    def by_url(self) -> dict[str, RegistryEntry]:
        """The dataset for each address: the first that has it now, or else one that had it."""
        entries = [self.entries[key] for key in sorted(self.entries, reverse=True)]
        return {url: one for one in entries for url in one.earlier_urls} | {one.url: one for one in entries}


def list_datasets(run: Run, _: Fetcher) -> Draft:
    registry = Registry.of(run)
    known, (entries, faulty) = registry.entries, _ask(run.http)
    registry.entries = {key: entry.following(known.get(key)) for key, entry in entries.items()}
    registry.entries |= {key: known[key] for key in faulty if key in known}
    withdrawn = len(known.keys() - registry.entries.keys())
    if withdrawn > max(_MOST_WITHDRAWN_UNASKED, len(known) / 2) and not run.options.force:
        raise FtcError(
            f"the registry has lost {withdrawn:,} of {len(known):,} datasets. If that is right, add --force."
        )
    registry.checked_at = clock.now()
    summary = f"{counted(len(entries), 'dataset')} listed; {withdrawn:,} withdrawn"
    summary += f"; no usable address or publisher for {', '.join(faulty[:5])}" if faulty else ""
    return Draft(summary, files=appended(run.store, run.previous, registry.take_changes(), run.scratch))


def _ask(http: Client) -> tuple[dict[str, RegistryEntry], list[str]]:
    """The sound entries by identifier, and the identifiers of the others."""
    listed: Any = http.json(REGISTRY_URL)
    listed = [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []
    entries = {}
    for stated in listed:
        with suppress(ValidationError):
            entry = RegistryEntry.model_validate(stated)
            entries[entry.identifier] = entry
    if not entries:
        raise FetchError(f"{REGISTRY_URL} lists no datasets. Those that were loaded before stay.")
    return entries, [key for entry in listed if (key := str(entry.get("identifier")).strip()) not in entries]


def wanted_files(run: Run) -> Iterator[ListedFile]:
    """Every dataset's file. One can change while its entry does not, so each run asks if it has."""
    for url, entry in Registry.of(run).by_url().items():
        if url == entry.url:
            modified = parse_date((entry.modified or "")[:10])
            yield ListedFile(
                publisher=entry.publisher_name,
                url=url,
                name=entry.file_name,
                title=entry.title or "",
                published=datetime.combine(modified, datetime.min.time()) if modified else None,
                revision=run.options.started_at.isoformat(),
                guessed=True,
            )


def editions(run: Run, holdings: Holdings) -> list[list[HeldFile]]:
    """The files of each dataset that is still listed, newest first, and each added file by itself."""
    entries = Registry.of(run).by_url()
    files: dict[str, list[HeldFile]] = {}
    for file in sorted(holdings.files.values(), key=lambda file: (file.fetched, file.id), reverse=True):
        if not file.url:
            files[file.id] = [file]
        elif entry := entries.get(file.url):
            own = files.setdefault(entry.identifier, [])
            own.append(file.given_to(holdings.names.id_of(entry.publisher_name)))
            own.sort(key=lambda file: (entry.url, *entry.earlier_urls).index(file.url))
    return list(files.values())


def probe_registry(http: Client, _: Settings) -> list[Finding]:
    try:
        return [Finding("registry", "ok", f"lists {counted(len(_ask(http)[0]), 'dataset')}")]
    except FetchError as error:
        return [Finding.of("registry", error)]
