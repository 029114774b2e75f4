"""Runs a source in a forked process that is killed outright at its nth file operation."""

import multiprocessing
import os
import signal
import sys

import time_machine

_OPERATIONS = {"open", "os.rename", "os.remove", "os.mkdir", "shutil.rmtree"}
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["ftc_assets_tests.support.driver"])


def killed_at(operation, ftc, *names, now=None):
    """Whether the run was killed. It is not, if it finishes in fewer operations."""
    process = _PROCESSES.Process(target=_run, args=(operation, ftc, names, now))
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


def _run(operations_left, ftc, names, now):
    def count(event, arguments):
        nonlocal operations_left
        if event in _OPERATIONS and str(arguments[0]).startswith(str(ftc.home)):
            operations_left -= 1
            if operations_left < 0:
                os.kill(os.getpid(), signal.SIGKILL)

    if now:
        time_machine.travel(now).start()
    sys.addaudithook(count)
    ftc.attempt(*names, only=True)
