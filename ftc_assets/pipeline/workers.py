"""Runs functions in other processes, so that one which aborts or hangs costs only its own result.

`multiprocessing` would not do: Celery's workers may not start its processes, and it runs a user's script again in each.
"""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from ftc_assets.errors import FtcError

Result = TypeVar("Result")


class WorkerDiedError(Exception):
    """The process ended, or was ended, while it ran a function. The message says how."""


class Worker:
    """A process that runs what it is sent. It starts at the first call, and again after it has died."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._dismissed = False

    def call(self, function: Callable[[], Result], seconds: float) -> Result:
        if self._dismissed:
            raise FtcError("it was interrupted.")
        if self._process is None or self._process.poll() is not None:
            self.close()
            command = [sys.executable, "-P", "-m", __name__]
            environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        process, started = self._process, False
        assert process.stdin
        assert process.stdout
        timer = threading.Timer(seconds, process.kill)
        try:
            pickle.dump((sys.path, pickle.dumps(function)), process.stdin)
            process.stdin.flush()
            started = pickle.load(process.stdout)
            timer.start()
            result, error = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            timed_out = timer.finished.wait(0.1)
            self.close()
            if not started:
                raise FtcError(f"a worker process could not start (exit code {process.returncode}).") from None
            how = (
                f"did not end within {seconds:,.0f} seconds"
                if timed_out
                else f"crashed (exit code {process.returncode})"
            )
            raise WorkerDiedError(how) from None
        finally:
            timer.cancel()
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    def dismiss(self) -> None:
        """End its work for good, from any thread."""
        self._dismissed = True
        if process := self._process:
            process.kill()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(OSError), process:
                pass


class ThisProcess(Worker):
    """Stands in a team for the process that leads it."""

    def call(self, function: Callable[[], Result], seconds: float) -> Result:
        return function()


_spare: SimpleQueue[Worker] = SimpleQueue()
"""One worker is kept, as starting it costs more than parsing a day's files."""


@contextmanager
def workers(count: int) -> Iterator[list[Worker]]:
    """The last of them is the one to use first, as it may have started already."""
    team = [*(Worker() for _ in range(count - 1)), *(_take_spare() or [Worker()])]
    try:
        yield team
        if _spare.empty():
            _spare.put(team.pop())
    finally:
        for worker in team:
            worker.close()


def _take_spare() -> list[Worker]:
    with suppress(Empty):
        return [_spare.get_nowait()]
    return []


@atexit.register
def _close_spare() -> None:
    for worker in _take_spare():
        worker.close()


def _serve() -> None:
    # Ctrl-C ends it without a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Whatever a library prints must not mix with the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def reply(message: Any) -> None:
        replies.write(pickle.dumps(message))
        replies.flush()

    with suppress(EOFError, BrokenPipeError):
        while True:
            sys.path[:], request = pickle.load(sys.stdin.buffer)
            function = pickle.loads(request)
            # Parsers make many small objects, and each full collection would walk all the libraries' too.
            if not gc.get_freeze_count():
                gc.freeze()
            reply(True)
            try:
                result = function()
            except Exception as error:
                reply((None, error))
            else:
                reply((result, None))
    # Its parent has gone, so closing the pipe would only print an error.
    os._exit(0)


if hasattr(os, "register_at_fork"):
    # A forked process would share its parent's pipes to the spare worker.
    os.register_at_fork(after_in_child=_take_spare)

if __name__ == "__main__":
    _serve()
