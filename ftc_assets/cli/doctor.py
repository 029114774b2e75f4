"""`ftc doctor`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ftc_assets.cli.common import Sample, printable
from ftc_assets.errors import SEE_DOCTOR, FtcError
from ftc_assets.wording import counted

if TYPE_CHECKING:
    from ftc_assets.settings import Settings
    from ftc_assets.storage.store import Store


def doctor(
    repair: Annotated[bool, typer.Option("--repair", help="Mend what is damaged, and say what cannot be.")] = False,
    backup: Annotated[
        list[Path] | None,
        typer.Option("--from", exists=True, help="With --repair: a file or folder that may hold copies of lost files."),
    ] = None,
    live: Annotated[
        bool, typer.Option("--live", help="Ask each publisher whether its address and headings hold, instead.")
    ] = False,
    sample: Sample = False,
) -> None:
    """Check the store's files against their checksums, and the set-up. Exits 1 if anything is wrong."""
    from ftc_assets.settings import Settings
    from ftc_assets.storage.store import Store

    if backup and not repair:
        raise FtcError("--from needs --repair.")
    settings = Settings.load(sample)
    if live:
        from ftc_assets.cli.live_check import check_live

        if repair:
            raise FtcError("--live looks at the publishers and --repair at the store. Run them one after the other.")
        raise typer.Exit(0 if check_live(settings) else 1)
    store = Store.open(settings)
    losses = _repair(settings, store, backup or []) if repair else []
    if not _check(settings, store, repair) or losses:
        raise typer.Exit(1)


def _check(settings: "Settings", store: "Store", repaired: bool) -> bool:
    from ftc_assets.cli.health import kept_files, set_up_faults
    from ftc_assets.orchestration.history_repair import history_flaws
    from ftc_assets.storage.examination import examine

    names = kept_files(store)
    found = examine(store, names)
    damage = [f"{key} {flaw}.{f' {names[key]}' if key in names else ''}" for key, flaw in found.flaws.items()]
    damage += [f"{file} {flaw}." for file, flaw in history_flaws(store).items()]
    faults = [*damage, *set_up_faults(settings, store)]
    _say(*faults)
    checked = f"Checked {counted(len(found.checksums), 'file')} ({found.size / 1e6:,.1f} MB) in {store.url}"
    _say(f"{checked}: {counted(len(faults), 'fault')}." if faults else f"{checked}: all is well.")
    if damage:
        _say("No copy of those is left in the store. Give one with --repair --from PATH." if repaired else SEE_DOCTOR)
    return not faults


def _repair(settings: "Settings", store: "Store", backups: list[Path]) -> list[str]:
    """Returns what the tables have lost for good."""
    from ftc_assets.cli.health import kept_files
    from ftc_assets.orchestration.history_repair import mend_history
    from ftc_assets.storage.examination import examine
    from ftc_assets.storage.mending import mend_manifest

    if mended := mend_manifest(store):
        _say(mended)
    _say(*mend_history(store))
    found = examine(store, kept := kept_files(store))
    if not found.flaws:
        return []
    from ftc_assets import catalogue
    from ftc_assets.ingestion.repair import Repair
    from ftc_assets.report.step import REPORT

    offered = [file for path in backups for file in (path, *path.rglob("*")) if file.is_file()]
    repair = Repair(store, settings, catalogue.SOURCES, (*catalogue.STEPS, REPORT))
    repair.mend(found, kept, offered)
    _say(*repair.done, *repair.lost)
    return repair.lost


def _say(*lines: str) -> None:
    for line in lines:
        print(printable(line))
