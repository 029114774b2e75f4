"""The order of the steps, from what each reads and writes."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy

from ftc_assets.errors import FtcError
from ftc_assets.pipeline.step import Step
from ftc_assets.schema.table import Excerpt


def in_order(steps: Iterable[Step]) -> tuple[Step, ...]:
    """The steps with their `after` filled in, each behind those that it waits for and otherwise as they were given."""
    given = {step.name: step for step in steps}
    placed: dict[str, Step] = {}

    def place(step: Step, waiting: tuple[str, ...]) -> None:
        if step.name in waiting:
            raise FtcError(f"These steps each read what the next writes: {', '.join([*waiting, step.name])}.")
        if step.name not in placed:
            after = tuple(dict.fromkeys(_awaited(step, list(given.values()))))
            for name in after:
                place(given[name], (*waiting, step.name))
            placed[step.name] = copy(step)
            object.__setattr__(placed[step.name], "after", after)

    for step in given.values():
        place(step, ())
    return tuple(placed.values())


def _awaited(step: Step, steps: Sequence[Step]) -> Iterator[str]:
    for read in (*step.reads, *step.follows):
        if isinstance(read, str):
            yield from (other.name for other in steps if other.name == read)
        else:
            excerpt = Excerpt.of(read)
            stored = set(excerpt.table.stored_as) - step.stores
            yield from (other.name for other in steps if other.stores & stored and excerpt.covers(other.name))
