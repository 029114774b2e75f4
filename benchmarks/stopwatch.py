"""Runs a command, and prints its wall time, CPU time, peak memory and the CPU time for which only one thread worked.

It is a small process of its own, since a child starts with its parent's peak memory. On Linux it looks at the command's
whole process tree ten times a second. Memory is then the largest sum of the processes' own pages and the most that
any has of mapped files, as they map the same libraries and indexes.

An interval's CPU time is one thread's if at its end no two threads were running or ready to.
Threads that hand Python's lock to each other are both ready for longer on a busy machine, so measure on a quiet one.
"""

import os
import select
import sys
import time
from collections.abc import Iterable
from contextlib import suppress

SECONDS_BETWEEN_LOOKS = 0.1


def words_in(path: str) -> list[bytes]:
    """In a `stat` file, those after the program's name. There are none if the process has just ended."""
    with suppress(OSError), open(path, "rb") as file:  # noqa: PTH123
        return file.read().rpartition(b")")[2].split()
    return []


def threads_under(process: int) -> dict[int, list[str]]:
    """By process, the folders of its threads."""
    tree = {}
    with suppress(OSError):
        tree[process] = [entry.path for entry in os.scandir(f"/proc/{process}/task")]
        for child in (child for thread in tree[process] for child in words_in(f"{thread}/children")):
            tree |= threads_under(int(child))
    return tree


def pages_of(processes: Iterable[int]) -> int:
    sizes = [(int(size[1]), int(size[2])) for process in processes if (size := words_in(f"/proc/{process}/statm"))]
    return sum(resident - mapped for resident, mapped in sizes) + max((mapped for _, mapped in sizes), default=0)


def watch(command: int) -> tuple[int, float]:
    """Until it ends. Returns the tree's peak bytes, and the share of its CPU time that was one thread's."""
    ended, ticks, peak_pages, alone = os.pidfd_open(command), {}, 0, 0
    while not select.select([ended], [], [], SECONDS_BETWEEN_LOOKS)[0]:
        tree, before = threads_under(command), sum(ticks.values())
        stats = {process: stat for process in tree if (stat := words_in(f"/proc/{process}/stat"))}
        ticks |= {process: int(stat[11]) + int(stat[12]) for process, stat in stats.items()}
        peak_pages = max(peak_pages, pages_of(tree))
        if sum(words_in(f"{thread}/stat")[:1] == [b"R"] for threads in tree.values() for thread in threads) < 2:
            alone += sum(ticks.values()) - before
    return peak_pages * os.sysconf("SC_PAGE_SIZE"), alone / (sum(ticks.values()) or 1)


if __name__ == "__main__":
    started, silenced = time.perf_counter(), [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    command = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=silenced)
    tree_bytes, share = watch(command) if sys.platform == "linux" else (0, float("nan"))
    _, status, usage = os.wait4(command, 0)
    cpu, own_bytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(time.perf_counter() - started, cpu, max(tree_bytes, own_bytes) / 1e6, cpu * share)
    sys.exit(bool(status))
