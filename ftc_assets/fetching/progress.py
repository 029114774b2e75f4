"""Progress bars for downloads, drawn only on a terminal."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TransferSpeedColumn

console = Console(stderr=True, highlight=False, soft_wrap=True)


@contextmanager
def download_bar(name: str, total: int | None) -> Iterator[Callable[[int], None]]:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn(), TransferSpeedColumn()
    shown = console.is_terminal and threading.current_thread() is threading.main_thread()
    with Progress(*columns, console=console, transient=True, disable=not shown) as progress:
        task = progress.add_task(name, total=total)
        yield lambda size: progress.advance(task, size)
