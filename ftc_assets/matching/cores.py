"""Shares a long list of queries among the processor's cores. Each process maps the same index files."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue

from ftc_assets.errors import FtcError
from ftc_assets.ingestion.collection.workers import WorkerDiedError, workers
from ftc_assets.matching.matcher.answers import Answer, Matcher, Query

Share = Callable[[], list[Answer]]

_SHARE = 1000
_WORTH_A_PROCESS = 2500
_SECONDS_FOR_A_SHARE = 3600


def match_on_every_core(matcher: Matcher, queries: Sequence[Query], limit: int, look_up_ids: bool) -> list[Answer]:
    """The answers that `Matcher.match` gives. This process works too, so a short list starts no other."""
    helpers = min(os.cpu_count() or 1, len(queries) // _WORTH_A_PROCESS) - 1
    if helpers < 1:
        return matcher.match(queries, limit, look_up_ids)
    waiting: SimpleQueue[int] = SimpleQueue()
    for start in (starts := range(0, len(queries), _SHARE)):
        waiting.put(start)
    answers: dict[int, list[Answer]] = {}

    def work(do: Callable[[Share], list[Answer]]) -> None:
        with suppress(Empty):
            while True:
                start = waiting.get_nowait()
                answers[start] = do(partial(matcher.match, queries[start : start + _SHARE], limit, look_up_ids))

    with workers(helpers) as team, ThreadPoolExecutor(helpers) as threads:
        try:
            jobs = [threads.submit(work, partial(each.call, seconds=_SECONDS_FOR_A_SHARE)) for each in team]
            work(lambda share: share())
            for job in jobs:
                job.result()
        except BaseException as error:
            for each in team:
                each.dismiss()
            if isinstance(error, WorkerDiedError):
                raise FtcError(f"A process that was matching names {error}.") from None
            raise
    return [answer for start in starts for answer in answers[start]]
