"""Shares work that holds Python's lock between this process and some workers."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import TypeVar

from ftc_assets.errors import FtcError
from ftc_assets.ingestion.collection.workers import Worker, WorkerDiedError, workers

Item = TypeVar("Item")
Result = TypeVar("Result")

_SHARES_FOR_A_PROCESS = 3
_SECONDS_FOR_A_SHARE = 3600


def on_every_core(
    work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], worth_a_process: int, doing: str
) -> list[Result]:
    """What `work(items)` gives. A process is used for each so many items, so a short list starts no other."""
    helpers = min(os.cpu_count() or 1, len(items) // worth_a_process) - 1
    if helpers < 1:
        return work(items)
    size = -(-worth_a_process // _SHARES_FOR_A_PROCESS)
    waiting: SimpleQueue[int] = SimpleQueue()
    for start in (starts := range(0, len(items), size)):
        waiting.put(start)
    results: dict[int, list[Result]] = {}

    def take_shares(do: Callable[[Callable[[], list[Result]]], list[Result]]) -> None:
        with suppress(Empty):
            while True:
                start = waiting.get_nowait()
                results[start] = do(partial(work, items[start : start + size]))

    with team_of(helpers, f"A process that was {doing}") as (team, threads):
        jobs = [threads.submit(take_shares, partial(each.call, seconds=_SECONDS_FOR_A_SHARE)) for each in team]
        take_shares(lambda share: share())
        for job in jobs:
            job.result()
    return [result for start in starts for result in results[start]]


@contextmanager
def team_of(count: int, who: str) -> Iterator[tuple[Sequence[Worker], ThreadPoolExecutor]]:
    """Workers, and a thread to wait on each. Any error dismisses them all, and `who` names one that has died."""
    with workers(count) as team, ThreadPoolExecutor(count) as threads:
        try:
            yield team, threads
        except BaseException as error:
            for each in team:
                each.dismiss()
            if isinstance(error, WorkerDiedError):
                raise FtcError(f"{who} {error}.") from None
            raise
