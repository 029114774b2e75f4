"""Shares work that holds Python's lock among the machine's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from queue import LifoQueue
from typing import TypeVar

from ftc_assets.errors import FtcError
from ftc_assets.pipeline.workers import ThisProcess, Worker, WorkerDiedError, workers

Item = TypeVar("Item")
Result = TypeVar("Result")

_SHARES_FOR_A_PROCESS = 3
_SECONDS_FOR_AN_ITEM = 3600


def side_by_side(
    tasks: Iterable[Callable[[Worker], Result]], most_workers: int, doing: str, here_too: bool = False
) -> Iterator[Result]:
    """Gives each task to the first worker that is free, and yields the results in order. Any error dismisses them all.

    There is at most one worker for each core. A stream of tasks is read no further ahead than they can work.
    """
    count = max(1, min(os.cpu_count() or 1, most_workers))
    free: LifoQueue[Worker] = LifoQueue()
    begun: deque[Future[Result]] = deque()

    def do(task: Callable[[Worker], Result]) -> Result:
        try:
            return task(worker := free.get())
        finally:
            free.put(worker)

    with workers(count - here_too) as team, ThreadPoolExecutor(count) as threads:
        for worker in [*team, ThisProcess()] if here_too else team:
            free.put(worker)
        try:
            for task in tasks:
                begun.append(threads.submit(do, task))
                if len(begun) > count and not isinstance(tasks, Sized):
                    yield begun.popleft().result()
            while begun:
                yield begun.popleft().result()
        except BaseException as error:
            threads.shutdown(wait=False, cancel_futures=True)
            for worker in team:
                worker.dismiss()
            if isinstance(error, WorkerDiedError):
                raise FtcError(f"a process that was {doing} {error}.") from None
            raise


def on_every_core(
    work: Callable[[Item], Result], items: Iterable[Item], doing: str, worth_a_process: int = 1, most_processes: int = 0
) -> Iterator[Result]:
    """As `map`, with a process for each so many items, so that a few start no other.

    This process takes its share of a list. With a stream, it has that to read.
    """

    def task(item: Item, worker: Worker) -> Result:
        return worker.call(partial(work, item), _SECONDS_FOR_AN_ITEM)

    cores, rest = os.cpu_count() or 1, iter(items)
    first = list(islice(rest, worth_a_process * min(cores, most_processes or cores)))
    if (count := len(first) // worth_a_process) < 2:
        return map(work, chain(first, rest))
    tasks, is_list = (partial(task, item) for item in chain(first, rest)), isinstance(items, Sized)
    return side_by_side(list(tasks) if is_list else tasks, count, doing, here_too=is_list)


def in_shares(
    work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], doing: str, worth_a_process: int
) -> list[Result]:
    """What `work(items)` gives, with a process for each so many items."""
    size = -(-worth_a_process // _SHARES_FOR_A_PROCESS)
    shares = [items[at : at + size] for at in range(0, len(items), size)]
    is_short = len(items) < 2 * worth_a_process
    return work(items) if is_short else list(chain(*on_every_core(work, shares, doing, _SHARES_FOR_A_PROCESS)))
