"""How the sources stand, for `ftc status` and the end of `ftc run`."""

from collections.abc import Sequence
from dataclasses import replace

from ftc_assets.cli.common import printable, tell
from ftc_assets.cli.health import kept_files
from ftc_assets.cli.output import print_rows
from ftc_assets.ingestion.status import Status
from ftc_assets.queries.outlines import outlines
from ftc_assets.storage.examination import glance
from ftc_assets.storage.store import Store

_MOST_DAMAGE_TOLD = 3


def print_summary(store: Store, sources: Sequence[str]) -> None:
    print_statuses(statuses_of(store, sources))


def statuses_of(store: Store, sources: Sequence[str]) -> list[Status]:
    """Each with any damage to its own files, or to those that all sources share. The damage is also told."""
    manifest, known = store.manifest(), outlines()
    damage = {key: str(store.damage(key, flaw)) for key, flaw in glance(store, manifest, kept_files(store)).items()}
    for sentence in list(damage.values())[:_MOST_DAMAGE_TOLD]:
        tell(sentence)
    by_owner = {owner if (owner := key.split("/")[1]) in known else None: text for key, text in damage.items()}
    statuses = [Status.of(known[name], manifest) for name in sources]
    return [
        replace(status, damage=by_owner.get(status.about.name) or (by_owner.get(None) if status.load else None))
        for status in statuses
    ]


def print_statuses(statuses: Sequence[Status]) -> None:
    shown = ["source", "records", "data_date", "last_fetched", "origin"]
    print_rows([*shown, "state"], [[*map(status.as_record().get, shown), _state(status)] for status in statuses])
    for message in (message for status in statuses for message in status.missed):
        print(printable(f"\n{message}"))


def _state(status: Status) -> str:
    faults = {"not loaded": status.load is None, "stale": status.stale, "failed": status.failure is not None}
    faults |= {"blocked": bool(status.failure and status.failure.blocked)}
    faults |= {"damaged": status.damage is not None, "rolled back": status.rolled_back}
    return ", ".join(fault for fault, holds in faults.items() if holds) or "ok"
