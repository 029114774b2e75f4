"""The headings of the columns that a user's table gains."""

from collections.abc import Callable, Sequence
from itertools import count

from ftc_assets.matching.columns import Match


def new_headings(added: Sequence[str], taken: Sequence[object], is_there: Callable[[str, str], bool]) -> dict[str, str]:
    """The heading for each column that is to be added. None replaces the user's, and none is added a second time.

    `is_there` says whether a heading that is taken already has under it just what the column holds.
    """

    def fits(name: str, heading: str) -> bool:
        return heading not in taken or (taken.count(heading) == 1 and is_there(name, heading))

    headings: dict[str, str] = {}
    # The match columns keep one ending among them, so that they can be told from another match's.
    for group in (Match._fields, *([name] for name in added if name not in Match._fields)):
        endings = ("" if number == 1 else f"_{number}" for number in count(1))
        ending = next(ending for ending in endings if all(fits(name, name + ending) for name in group))
        headings |= {name: name + ending for name in group if name + ending not in taken}
    return headings
