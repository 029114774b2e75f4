"""What `ftc run` says and checks before it starts."""

import shutil
from pathlib import Path

from ftc_assets import catalogue, clock
from ftc_assets.cli.common import tell
from ftc_assets.cli.output import print_rows
from ftc_assets.errors import FtcError
from ftc_assets.fetching.network import Outage, find_outage
from ftc_assets.ingestion.plan import MEGABYTES_A_SECOND, Plan
from ftc_assets.ingestion.source import Source
from ftc_assets.ingestion.status import Status
from ftc_assets.settings import Settings
from ftc_assets.storage.manifest import Failure
from ftc_assets.storage.store import Store
from ftc_assets.wording import counted


def print_plan(plan: Plan, store: Store) -> None:
    rows = [[one.about.name, str(one.intent), _size(one.megabytes) if one.megabytes else ""] for one in plan.errands]
    print_rows(["source", "plan", "size"], rows)
    print(f"\n{_describe(plan, store)}")
    _require_room(plan, store)


def announce(plan: Plan, store: Store, settings: Settings) -> None:
    """Say what is to come, and raise if there is too little disk, or no network."""
    tell(_describe(plan, store))
    _require_room(plan, store)
    if outage := find_outage(settings, [errand.about.website for errand in plan.online]):
        _stop_for(outage, plan, store)


def _describe(plan: Plan, store: Store) -> str:
    free = f"{_size(_free_megabytes(store))} is free"
    if not plan.online:
        return f"Nothing needs fetching. On disk, {free}."
    names = ", ".join(errand.about.name for errand in plan.online)
    if not plan.megabytes:
        return f"To fetch: what is new in {names}. On disk, {free}."
    minutes = counted(max(1, round(plan.duration.total_seconds() / 60)), "minute")
    amount = f"{'up to ' * plan.is_upper_bound}about {_size(plan.megabytes)}, and {minutes}"
    disk = f"It needs about {_size(plan.disk_megabytes)} of disk, and" if plan.disk_megabytes else "On disk,"
    return f"To fetch: {names}.\nThat is {amount} at {MEGABYTES_A_SECOND} MB a second. {disk} {free}."


def _require_room(plan: Plan, store: Store) -> None:
    if (free := _free_megabytes(store)) < plan.disk_megabytes:
        raise FtcError(
            f"There is too little free disk: {store.folder.workspace} has {_size(free)}, and this run needs about "
            f"{_size(plan.disk_megabytes)}. Make room, move the store with FTC_HOME, or run fewer sources, "
            "as in `ftc run charities`."
        )


def _stop_for(outage: Outage, plan: Plan, store: Store) -> None:
    """End the run in one message, unless it would soon fail in one by itself, or has added files to build."""
    manifest = store.manifest()
    has_other_work = any(Status.of(errand.about, manifest).added_at for errand in plan.errands)
    is_one_download = len(plan.online) == 1 and isinstance(plan.online[0].about, Source)
    if not outage.is_silent and (is_one_download or has_other_work):
        return
    for name in (errand.about.name for errand in plan.online):
        step = next(step for step in catalogue.STEPS if step.source == name and step.downloads)
        message = f"{name} failed: there was no network."
        store.set_failure(step.name, Failure(source=name, at=clock.now(), message=message, passing=True))
    raise FtcError(
        f"{outage.message} Nothing was fetched. Check the connection, or name your proxy in HTTPS_PROXY. "
        "`ftc run --offline` builds from what is stored."
    )


def _free_megabytes(store: Store) -> float:
    folder = Path(store.folder.workspace).absolute()
    return shutil.disk_usage(next(place for place in (folder, *folder.parents) if place.exists())).free / 1e6


def _size(megabytes: float) -> str:
    return f"{megabytes / 1000:,.1f} GB" if megabytes >= 1000 else f"{max(1, megabytes):.0f} MB"
