"""What is under way in this process, for whoever shows progress."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(eq=False)
class Activity:
    """A step, or a download."""

    name: str
    received: int | None = None
    """A download's bytes so far."""
    total: int | None = None


_under_way: list[Activity] = []


@contextmanager
def activity(name: str, received: int | None = None) -> Iterator[Activity]:
    started = Activity(name, received)
    _under_way.append(started)
    try:
        yield started
    finally:
        _under_way.remove(started)


def under_way() -> list[Activity]:
    """The activities that have not ended, oldest first."""
    return list(_under_way)
