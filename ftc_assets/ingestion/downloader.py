"""What a source's `download` function works with."""

import re
from collections.abc import Iterable
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from ftc_assets import clock
from ftc_assets.errors import FetchError, NotFoundError
from ftc_assets.fetching.snapshot import Snapshot, SnapshotFile
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.step import Run
from ftc_assets.reading.files import InputFile
from ftc_assets.storage.store import sha256_of
from ftc_assets.wording import counted


class Downloader:
    """Collects the files of one snapshot. Use `http` for pages that only lead to them."""

    def __init__(
        self, run: Run, earlier: list[Snapshot], shared: dict[str, SnapshotFile], conditional: bool = True
    ) -> None:
        """`shared` holds, by URL, files that another source has only just fetched.

        With `conditional`, a file that an earlier snapshot holds is sent again only if it has changed.
        """
        self.run = run
        self.http = run.http
        self.settings = run.settings
        self.absent: list[str] = []
        self._stored = [file for snapshot in earlier for file in snapshot.files]
        self._shared = shared
        self._conditional = conditional
        self._fetched: list[tuple[SnapshotFile, Path | None]] = []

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
        **options: Any,
    ) -> None:
        """Add the first that exists. An optional part may be absent, and then keeps its last values."""
        refusals = []
        for url in urls:
            try:
                return self._fetch(url, part, name, options)
            except passing_over as error:
                if error.status in (None, HTTPStatus.TOO_MANY_REQUESTS):
                    raise
                refusals.append(error)
        worst = min(refusals, key=lambda error: isinstance(error, NotFoundError))
        if not (optional and isinstance(worst, NotFoundError)):
            others = f" No file was at the {counted(len(refusals) - 1, 'other address', 'other addresses')} tried."
            raise worst if len(refusals) == 1 else type(worst)(f"{worst}{others}")
        self.absent.append(part.name if part else name)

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

    def store_files(self) -> list[SnapshotFile]:
        """Move what was fetched into the store. Bytes that are there already keep their key; `--fresh` renews them."""
        keys = {file.sha256: file.key for file in self._stored}
        files = []
        for file, path in self._fetched:
            if path and file.sha256 not in keys:
                keys[file.sha256] = self.run.store.stage(self.run.name, path)
            elif path and self.run.options.fresh:
                self.run.store.folder.put(path, keys[file.sha256])
            files.append(file.model_copy(update={"key": file.key or keys[file.sha256]}))
        return files

    def _fetch(self, url: str, part: Part | None, name: str, options: dict[str, Any]) -> None:
        shown = self.settings.redact(url)
        known: dict[str, Any] = {"part": part.name if part else None}
        repeatable = not options.keys() & {"method", "params", "data"}
        if repeatable and shown in self._shared:
            self._fetched.append((self._shared[shown].model_copy(update=known), None))
            return

        before = next((file for file in reversed(self._stored) if file.url == shown), None)
        conditional = repeatable and self._conditional
        name = name or unquote(PurePosixPath(urlsplit(url).path).name) or "download"
        target = self.run.scratch / str(len(self._fetched)) / PurePosixPath(name).name[-100:]
        target.parent.mkdir(exist_ok=True)
        download = self.http.download(url, target, before.validators if before and conditional else None, **options)
        if download:
            file = SnapshotFile(name=name, key="", fetched_at=clock.now(), url=shown, **known, **vars(download))
            self._fetched.append((file, target))
        elif before:
            self._fetched.append((before.model_copy(update={**known, "fetched_at": clock.now()}), None))
