"""How the sources stand, for `ftc status` and the end of `ftc run`."""

from collections.abc import Sequence

from ftc_assets.catalogue import SOURCES
from ftc_assets.cli.common import printable
from ftc_assets.cli.output import print_rows
from ftc_assets.ingestion.status import Status
from ftc_assets.storage.store import Store


def print_summary(store: Store, sources: Sequence[str]) -> None:
    manifest = store.manifest()
    print_statuses([Status.of(SOURCES[name], manifest) for name in sources])


def print_statuses(statuses: Sequence[Status]) -> None:
    shown = ["source", "records", "data_date", "last_fetched", "origin"]
    print_rows([*shown, "state"], [[*map(status.as_record().get, shown), _state(status)] for status in statuses])
    for message in (message for status in statuses for message in status.missed):
        print(printable(f"\n{message}"))


def _state(status: Status) -> str:
    faults = {"not loaded": status.load is None, "stale": status.stale, "failed": status.failure is not None}
    return ", ".join(fault for fault, holds in faults.items() if holds) or "ok"
