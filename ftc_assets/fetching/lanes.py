"""Runs jobs side by side, with a queue for each host, so that a slow host holds up no other."""

import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, Self, TypeVar

from ftc_assets.fetching.client import Client
from ftc_assets.fetching.hosts import host_of

JOBS_PER_HOST = 6
_JOBS_IN_ALL = 64

Result = TypeVar("Result")


class Lanes:
    """The queues. Leaving the `with` block waits for every job; on an error, only for those that have begun."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._threads = ThreadPoolExecutor(_JOBS_IN_ALL, "lane")
        self._waiting: defaultdict[str, deque[tuple[Future[Any], Callable[[], Any]]]] = defaultdict(deque)
        self._running: Counter[str] = Counter()
        self._dropping = False
        self._changed = threading.Condition()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._dropping = kind is not None
        if kind and not issubclass(kind, Exception | GeneratorExit):
            self._interrupt()
        try:
            with self._changed:
                self._changed.wait_for(lambda: not self._running.total())
        except BaseException:
            self._interrupt()
            raise
        self._threads.shutdown()

    def submit(self, url: str, job: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """Queue a job that asks the URL's host. A job may queue others, but must not wait for them."""
        future: Future[Result] = Future()
        with self._changed:
            self._waiting[host_of(url)].append((future, partial(job, *arguments)))
            self._start_next(host_of(url))
        return future

    def _interrupt(self) -> None:
        self._dropping = True
        self._client.close()

    def _start_next(self, host: str) -> None:
        while self._waiting[host] and self._running[host] < JOBS_PER_HOST:
            future, job = self._waiting[host].popleft()
            if self._dropping:
                future.cancel()
            else:
                self._running[host] += 1
                self._threads.submit(self._run, host, future, job)

    def _run(self, host: str, future: Future[Result], job: Callable[[], Result]) -> None:
        try:
            if self._dropping:
                future.cancel()
            elif future.set_running_or_notify_cancel():
                future.set_result(job())
        except BaseException as error:
            future.set_exception(error)
        finally:
            with self._changed:
                self._running[host] -= 1
                self._start_next(host)
                self._changed.notify_all()
