"""Shows what a run is busy with: bars on a terminal, and a line now and then in a pipe."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from ftc_assets.cli.common import printable
from ftc_assets.fetching.progress import Activity, under_way

log = logging.getLogger(__name__)
console = Console(stderr=True, highlight=False, soft_wrap=True)
SECONDS_BETWEEN_LINES = 10.0
_MOST_SHOWN = 6


@contextmanager
def showing_progress() -> Iterator[None]:
    with Live(get_renderable=_bars, console=console, transient=True) if console.is_terminal else _lines():
        yield


@contextmanager
def _lines() -> Iterator[None]:
    started, done = time.monotonic(), threading.Event()

    def report() -> None:
        while not done.wait(SECONDS_BETWEEN_LINES):
            shown, others = _busiest()
            words = [f"{one.name} {_amount(one)}".strip() for one in shown] + others
            elapsed = timedelta(seconds=round(time.monotonic() - started))
            log.info("Still working after %s%s", elapsed, f": {', '.join(words)}" if words else "")

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        done.set()
        reporter.join()


def _bars() -> Table:
    shown, others = _busiest()
    table = Table.grid(padding=(0, 1))
    for one in shown:
        bar = ProgressBar(one.total, one.received or 0, width=24)
        table.add_row(Text(printable(one.name), no_wrap=True), bar, _amount(one))
    for words in others:
        table.add_row(words)
    return table


def _busiest() -> tuple[list[Activity], list[str]]:
    """The largest downloads and the oldest steps, and words for the rest."""
    everything = under_way()
    downloads = sorted((one for one in everything if one.received), key=lambda one: -(one.total or one.received or 0))
    steps = [one for one in everything if one.received is None]
    shown = [*steps[:_MOST_SHOWN], *downloads[: _MOST_SHOWN // 2]]
    rest = len(steps) + len(downloads) - len(shown)
    return shown, [f"and {rest} more"] if rest else []


def _amount(one: Activity) -> str:
    if one.received is None:
        return ""
    return f"{one.received / 1e6:,.1f}{f' of {one.total / 1e6:,.1f}' if one.total else ''} MB"
