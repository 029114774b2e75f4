"""A run's progress on the screen, and its full log in the store."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ftc_assets import clock
from ftc_assets.cli.common import printable
from ftc_assets.cli.run_progress import console, showing_progress
from ftc_assets.storage.store import Store

LOGS_KEPT = 100
_OUR_LOG = re.compile(r"\d{8}T\d{6}\.\d{6}\.log")


@dataclass
class RunLog:
    path: Path
    shown: set[str] = field(default_factory=set)
    """What has been on the screen."""


class _Terminal(logging.Handler):
    def __init__(self, shown: set[str]) -> None:
        super().__init__(logging.INFO)
        self._shown = shown

    def emit(self, record: logging.LogRecord) -> None:
        self._shown.add(record.getMessage())
        console.print(printable(record.getMessage()), markup=False, emoji=False)


class _File(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """A full disk is reported by the step that meets it."""


@contextmanager
def logging_to(store: Store) -> Iterator[RunLog]:
    folder = store.folder.workspace / "logs"
    folder.mkdir(parents=True, exist_ok=True)
    ours = [log for log in folder.iterdir() if _OUR_LOG.fullmatch(log.name)]
    for old in sorted(ours, reverse=True)[LOGS_KEPT:]:
        old.unlink(missing_ok=True)
    run_log = RunLog(folder / f"{clock.now():%Y%m%dT%H%M%S.%f}.log")
    file, screen = _File(run_log.path, encoding="utf-8"), _Terminal(run_log.shown)
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logger = logging.getLogger("ftc_assets")
    logger.setLevel(logging.DEBUG)
    logger.handlers += [file, screen]
    try:
        with showing_progress():
            yield run_log
    finally:
        logger.handlers = [handler for handler in logger.handlers if handler not in (file, screen)]
        with suppress(OSError):
            file.close()
