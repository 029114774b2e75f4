"""The pages that a crawl has fetched so far, kept on disk so that it can resume after a kill."""

import gzip
import hashlib
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from ftc_assets import clock
from ftc_assets.errors import FtcError
from ftc_assets.pipeline.step import Run

_LONGEST_CRAWL = timedelta(days=4)
_OURS = re.compile("after-([0-9a-f]{32})?")


class Visit(BaseModel, frozen=True):
    """What came of asking for one URL."""

    url: str
    final_url: str = ""
    html: str = ""
    problem: str = ""
    """Why there is no page."""
    not_found: bool = False


class _TimedVisit(BaseModel):
    at: datetime
    visit: Visit


class Journal:
    """A folder with a file for each visit."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, url: str) -> Visit | None:
        # An entry that a kill cut short fails gzip's check, and its page is fetched again.
        with suppress(OSError, EOFError, ValueError, zlib.error):
            entry = _TimedVisit.model_validate_json(gzip.decompress(self._file(url).read_bytes()))
            return entry.visit if clock.age(entry.at) < _LONGEST_CRAWL else None
        return None

    def put(self, visit: Visit) -> None:
        self._file(visit.url).write_bytes(
            gzip.compress(_TimedVisit(at=clock.now(), visit=visit).model_dump_json().encode())
        )

    def forget(self, urls: Iterable[str]) -> None:
        for url in urls:
            self._file(url).unlink(missing_ok=True)

    def _file(self, url: str) -> Path:
        return self._folder / f"{hashlib.sha256(url.encode()).hexdigest()[:32]}.json.gz"


@contextmanager
def open_journal(run: Run) -> Iterator[Journal]:
    """This crawl's journal. It is named after the last snapshot, so it serves until the next is safely stored."""
    parent = run.store.folder.workspace / "crawl"
    folder = parent / f"after-{run.previous.version}"
    with ExitStack() as exits:
        try:
            exits.enter_context(FileLock(parent / "lock", timeout=0))
        except Timeout:
            raise FtcError("another run is crawling the site. Wait until it has finished.") from None
        for earlier in parent.glob("after-*"):
            if _OURS.fullmatch(earlier.name) and (earlier != folder or run.options.fresh):
                shutil.rmtree(earlier)
        folder.mkdir(exist_ok=True)
        yield Journal(folder)
