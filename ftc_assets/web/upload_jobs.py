"""The uploads that are being matched: how far each has come, and who waits for it."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Lock

from fastapi import HTTPException, Response

MAX_AT_ONCE = 4


@dataclass
class UploadJob:
    ticket: str
    """Chosen at random for the form that sent it, which asks after it by this."""
    rows: int = 0
    done: int = 0
    reply: Future[Response] = field(default_factory=Future)


class UploadJobs:
    def __init__(self) -> None:
        self._running: dict[tuple[str, Hashable], UploadJob] = {}
        self._lock = Lock()

    def with_ticket(self, ticket: str) -> UploadJob | None:
        with self._lock:
            return next((job for job in self._running.values() if job.ticket == ticket), None)

    def run(self, ticket: str, content: Hashable, work: Callable[[UploadJob], Response]) -> Response:
        """A form that is sent again while its work goes on, as by a second click, gets the reply of that work."""
        key, own = (ticket, content), UploadJob(ticket)
        with self._lock:
            if key not in self._running and len(self._running) >= MAX_AT_ONCE:
                advice = "Other spreadsheets are being matched. Try again shortly."
                raise HTTPException(503, advice, {"Retry-After": "10"})
            job = self._running.setdefault(key, own)
        if job is own:
            try:
                job.reply.set_result(work(job))
            except BaseException as error:
                job.reply.set_exception(error)
            finally:
                with self._lock:
                    del self._running[key]
        return job.reply.result()
