"""What a source's `download` function works with."""

import logging
import re
import shutil
from collections.abc import Iterable, Mapping
from functools import partial
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from ftc_assets import clock
from ftc_assets.errors import BlockedError, FetchError, NotFoundError
from ftc_assets.fetching.lanes import Lanes
from ftc_assets.fetching.snapshot import Snapshot, SnapshotFile
from ftc_assets.fetching.transfer import Download
from ftc_assets.fetching.walls import by_hand
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.step import Run
from ftc_assets.reading.files import InputFile
from ftc_assets.storage.manifest import fingerprint
from ftc_assets.storage.store import sha256_of
from ftc_assets.wording import counted

if TYPE_CHECKING:
    from ftc_assets.ingestion.source import Reduce, Source


log = logging.getLogger(__name__)


class Downloader:
    """Collects the files of one snapshot. Use `http` for pages that only lead to them."""

    is_probe = False
    """Only a sign of life is wanted, so one page of a long list will do."""

    def __init__(
        self,
        run: Run,
        source: "Source",
        earlier: list[Snapshot],
        shared: dict[str, SnapshotFile],
        conditional: bool = True,
    ) -> None:
        """`shared` holds, by URL, files that another source has only just fetched.

        With `conditional`, a file that an earlier snapshot holds is sent again only if it has changed.
        """
        self.run = run
        self.http = run.http
        self.settings = run.settings
        self.source = source
        self._scratch = run.scratch
        self._by_hand = by_hand(source.website, f"ftc add {source.name} FILE...")
        self.absent: list[str] = []
        self.missed: list[str] = []
        self._stored = [file for snapshot in earlier for file in snapshot.files]
        self._shared = shared
        self._conditional = conditional
        self._fetched: list[tuple[SnapshotFile, Path | None]] = []
        self._reduced_shelf = run.store.folder.workspace / "unfinished" / f"{source.name}.reduced"

    def collect(self) -> list[SnapshotFile]:
        """Run the source's `download`, and move what it fetched into the store."""
        try:
            self.source.download(self)
        except BlockedError as error:
            raise BlockedError(f"{error} {self._by_hand}") from error
        files = self._store_files()
        shutil.rmtree(self._reduced_shelf, ignore_errors=True)
        return files

    def fetch(
        self, url: str, part: Part | None = None, *, name: str = "", optional: bool = False, **options: Any
    ) -> None:
        """Add the file at the URL. Leave out `part` for a zip of several. `options` are `Client.download`'s."""
        self.fetch_first([url], part, name=name, optional=optional, **options)

    def fetch_first(
        self,
        urls: Iterable[str],
        part: Part | None = None,
        *,
        name: str = "",
        optional: bool = False,
        passing_over: type[FetchError] = NotFoundError,
        absent_if: tuple[int, ...] = (),
        **options: Any,
    ) -> None:
        """Add the first that exists. An optional part may be absent, and then keeps its last values.

        It may also fail, unless it is the first that its source asks for. `absent_if` holds any statuses
        besides 404 and 410 by which the publisher says that there is no such file.
        """
        label = part.name if part else name
        try:
            self._fetch_first(urls, part, name, passing_over, options)
        except FetchError as error:
            if optional and (isinstance(error, NotFoundError) or error.status in absent_if):
                self.absent.append(label)
            elif optional and (self._fetched or self.absent) and not self.http.is_closed:
                self.go_without(label, error)
            else:
                raise

    def fetch_each(self, urls: Mapping[str, Part]) -> None:
        """Add optional files, asking for several at once."""
        before = len(self._fetched)
        with Lanes(self.http) as lanes:
            for job in [lanes.submit(url, partial(self.fetch, url, urls[url], optional=True)) for url in urls]:
                job.result()
        self._fetched[before:] = sorted(self._fetched[before:], key=lambda fetched: str(fetched[0].part))

    def go_without(self, label: str, error: FetchError) -> None:
        """Say that a file failed, which costs only its own records."""
        message = f"{self.source.name} goes without its file '{label}', whose records stay as they were: {error}"
        self.missed.append(f"{message} {self._by_hand}" if isinstance(error, BlockedError) else message)
        log.warning("%s", self.missed[-1])

    def fetch_newest(self, urls: Iterable[str], part: Part, *, optional: bool = False) -> None:
        """Add the first dated edition that the site will send, but none older than one that was fetched before."""
        newest_first, fetched = list(urls), {file.url for file in self._stored}
        oldest = next((at for at, url in enumerate(newest_first) if url in fetched), len(newest_first))
        self.fetch_first(newest_first[: oldest + 1], part, optional=optional, passing_over=FetchError)

    def link(self, page: str, pattern: str, expected: str) -> str:
        """The page's first link whose decoded path fits the pattern, with its own escapes left as they are."""
        for url, href in self.http.links(page).items():
            if re.search(pattern, unquote(re.split("[?#]", href)[0]), re.IGNORECASE):
                return url
        raise NotFoundError(f"{page} is an HTML page with no link to {expected}.")

    def attach(self, path: Path, url: str, part: Part | None = None) -> None:
        """Add a file that was put together in `run.scratch` from several requests."""
        file = SnapshotFile(
            name=path.name,
            key="",
            sha256=sha256_of(path),
            size=path.stat().st_size,
            fetched_at=clock.now(),
            url=self.settings.redact(url),
            part=part.name if part else None,
        )
        self._fetched.append((file, path))

    def latest(self, part: Part) -> InputFile | None:
        """The part's file: the one just fetched, or else the newest that an earlier snapshot holds."""
        for file, path in reversed([*((file, None) for file in self._stored), *self._fetched]):
            if file.part == part.name:
                return InputFile(path or self.run.store.local(file.key), file.name)
        return None

    def _store_files(self) -> list[SnapshotFile]:
        """Moves the fetched files into the store. Bytes that it has keep their key, and `--fresh` renews them."""
        keys = {file.sha256: file.key for file in self._stored}
        files = []
        for file, path in self._fetched:
            if path and file.sha256 not in keys:
                keys[file.sha256] = self.run.store.stage(self.run.name, path)
            elif path and self.run.options.fresh:
                self.run.store.folder.put(path, keys[file.sha256])
            files.append(file.model_copy(update={"key": file.key or keys[file.sha256]}))
        return files

    def _fetch_first(
        self, urls: Iterable[str], part: Part | None, name: str, passing_over: type[FetchError], options: dict[str, Any]
    ) -> None:
        refusals = []
        for url in urls:
            try:
                return self._fetch(url, part, name or unquote(PurePosixPath(urlsplit(url).path).name), options)
            except passing_over as error:
                if error.status in (None, HTTPStatus.TOO_MANY_REQUESTS):
                    raise
                refusals.append(error)
        worst = min(refusals, key=lambda error: isinstance(error, NotFoundError))
        others = f" No file was at the {counted(len(refusals) - 1, 'other address', 'other addresses')} tried."
        raise worst if len(refusals) == 1 else type(worst)(f"{worst}{others}")

    def _fetch(self, url: str, part: Part | None, name: str, options: dict[str, Any]) -> None:
        shown = self.settings.redact(url)
        known: dict[str, Any] = {"part": part.name if part else None}
        repeatable = not options.keys() & {"method", "params", "data"}
        if repeatable and shown in self._shared:
            self._fetched.append((self._shared[shown].model_copy(update=known), None))
            return

        before = next((file for file in reversed(self._stored) if file.url == shown), None)
        validators = before.validators if before and repeatable and self._conditional else None
        target = self._new_path(name)
        if self.source.reduce:
            download = self._download_reduced(self.source.reduce, url, target, validators, options)
        else:
            download = self.http.download(url, target, validators, shelf=self._shelf(part), slow=True, **options)
        if download:
            name = name or target.name
            file = SnapshotFile(name=name, key="", fetched_at=clock.now(), url=shown, **known, **vars(download))
            self._fetched.append((file, target))
        elif before:
            self._fetched.append((before.model_copy(update={**known, "fetched_at": clock.now()}), None))

    def _download_reduced(
        self, reduce: "Reduce", url: str, target: Path, validators: dict[str, str] | None, options: dict[str, Any]
    ) -> Download | None:
        """Downloads a file to scratch space and reduces it. The reduction waits on a shelf until all are fetched."""
        shelved, fresh = self._reduced_shelf / fingerprint(url, clock.now().date()), self.run.options.fresh
        known: dict[str, str] = {}
        if fresh or not shelved.is_file():
            whole = self._new_path(target.name)
            if not (download := self.http.download(url, whole, validators, slow=True, **options)):
                return None
            reduce(InputFile.at(whole), target, self.settings, self.run.manifest.id)
            whole.unlink()
            shelved.parent.mkdir(parents=True, exist_ok=True)
            target.replace(shelved)
            known = download.validators
        shutil.copyfile(shelved, target)
        return Download(sha256_of(target), target.stat().st_size, known)

    def _new_path(self, name: str) -> Path:
        """The publisher's name for the file, less what Windows would refuse."""
        safe = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)[-100:].strip(". ") or "download"
        return Path(mkdtemp(dir=self._scratch)) / safe

    def _shelf(self, part: Part | None) -> Path:
        """Where a download that was cut off waits for the next run. Each part has one place, so they do not pile up."""
        return self.run.store.folder.workspace / "unfinished" / f"{self.source.name}.{part.name if part else 'all'}"
