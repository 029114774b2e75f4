"""Sets of ids that grow by joining, and refuse a join that would make one body of two."""

from collections import defaultdict
from collections.abc import Iterable

from ftc_assets.linkage.schemes import REPEATABLE, series_of


class Clusters:
    def __init__(self, different: Iterable[tuple[str, str]] = ()) -> None:
        self._members: dict[str, list[str]] = {}
        self._apart: dict[str, list[str]] = defaultdict(list)
        for a, b in different:
            self._apart[a].append(b)
            self._apart[b].append(a)

    def members(self, org_id: str) -> list[str]:
        return self._members.get(org_id) or [org_id]

    def leader(self, org_id: str) -> str:
        """The same for all the ids of a cluster, until the next join."""
        return self.members(org_id)[0]

    def join(self, a: str, b: str, despite_register: bool = False) -> str | None:
        """Join the ids' clusters, or say why not. A decision or a renaming may join two ids of one register."""
        larger, smaller = self.members(a), self.members(b)
        if larger[0] == smaller[0]:
            return None
        if len(larger) < len(smaller):
            larger, smaller = smaller, larger
        if objection := self._decided_apart(larger, smaller) or (not despite_register and _rivals(larger, smaller)):
            return objection
        self._members[larger[0]] = larger
        self._members.update(dict.fromkeys(smaller, larger))
        larger += smaller
        return None

    def leaders(self) -> dict[str, str]:
        """For each id that was joined to another."""
        return {org_id: members[0] for org_id, members in self._members.items()}

    def _decided_apart(self, larger: list[str], smaller: list[str]) -> str | None:
        for org_id in smaller:
            for other in self._apart.get(org_id, ()):
                if self.leader(other) == larger[0]:
                    return f"{' and '.join(sorted((org_id, other)))} were decided not to be the same"
        return None


def _rivals(these: list[str], those: list[str]) -> str | None:
    held = {series_of(org_id): org_id for org_id in those}
    for org_id in these:
        if (series := series_of(org_id)) in held and series not in REPEATABLE:
            return f"it would join {' and '.join(sorted((org_id, held[series])))}, which their register keeps apart"
    return None
