"""Shares work that holds Python's lock among the machine's cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from itertools import chain
from queue import LifoQueue
from typing import TypeVar

from ftc_assets.errors import FtcError
from ftc_assets.pipeline.workers import ThisProcess, Worker, WorkerDiedError, workers

Item = TypeVar("Item")
Result = TypeVar("Result")

_SHARES_FOR_A_PROCESS = 3
_SECONDS_FOR_AN_ITEM = 3600


def side_by_side(
    tasks: Sequence[Callable[[Worker], Result]], most_workers: int, doing: str, here_too: bool = False
) -> list[Result]:
    """Gives each task, in turn, to a worker that is free. There is at most one for each core, and an error ends all."""
    count = max(1, min(os.cpu_count() or 1, most_workers))
    free: LifoQueue[Worker] = LifoQueue()

    def do(task: Callable[[Worker], Result]) -> Result:
        try:
            return task(worker := free.get())
        finally:
            free.put(worker)

    with workers(count - here_too) as team, ThreadPoolExecutor(count) as threads:
        for worker in [*team, ThisProcess()] if here_too else team:
            free.put(worker)
        try:
            begun = [threads.submit(do, task) for task in tasks]
            for done in as_completed(begun):
                done.result()
        except BaseException as error:
            threads.shutdown(wait=False, cancel_futures=True)
            for worker in team:
                worker.dismiss()
            if isinstance(error, WorkerDiedError):
                raise FtcError(f"a process that was {doing} {error}.") from None
            raise
    return [done.result() for done in begun]


def on_every_core(
    work: Callable[[Item], Result], items: Sequence[Item], doing: str, worth_a_process: int = 1
) -> list[Result]:
    """As `map`, with a process for each so many items. This is the first, so a few items start no other."""

    def task(item: Item, worker: Worker) -> Result:
        return worker.call(partial(work, item), _SECONDS_FOR_AN_ITEM)

    if (count := min(os.cpu_count() or 1, len(items) // worth_a_process)) < 2:
        return list(map(work, items))
    return side_by_side([partial(task, item) for item in items], count, doing, here_too=True)


def in_shares(
    work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], doing: str, worth_a_process: int
) -> list[Result]:
    """What `work(items)` gives, on every core."""
    if len(items) < 2 * worth_a_process:
        return work(items)
    size = -(-worth_a_process // _SHARES_FOR_A_PROCESS)
    shares = [items[at : at + size] for at in range(0, len(items), size)]
    return list(chain.from_iterable(on_every_core(work, shares, doing, _SHARES_FOR_A_PROCESS)))
