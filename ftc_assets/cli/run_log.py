"""A run's progress on the screen, and its full log in the store."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ftc_assets import clock
from ftc_assets.cli.common import printable
from ftc_assets.fetching.progress import console
from ftc_assets.storage.store import Store

LOGS_KEPT = 100


class _Screen(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        console.print(printable(record.getMessage()), markup=False, emoji=False)


class _File(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """A full disk is reported by the step that meets it."""


@contextmanager
def logging_to(store: Store) -> Iterator[Path]:
    folder = store.folder.workspace / "logs"
    folder.mkdir(parents=True, exist_ok=True)
    for old in sorted(folder.glob("*.log"), reverse=True)[LOGS_KEPT:]:
        old.unlink(missing_ok=True)
    path = folder / f"{clock.now():%Y%m%dT%H%M%S.%f}.log"
    file, screen = _File(path, encoding="utf-8"), _Screen(logging.INFO)
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logger = logging.getLogger("ftc_assets")
    logger.setLevel(logging.DEBUG)
    logger.handlers += [file, screen]
    try:
        yield path
    finally:
        logger.handlers = [handler for handler in logger.handlers if handler not in (file, screen)]
        with suppress(OSError):
            file.close()
