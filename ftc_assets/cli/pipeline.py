"""`ftc run`."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from ftc_assets.cli.common import Sample, day_of, fail, tell
from ftc_assets.cli.identity import show
from ftc_assets.cli.ui import settings_for_steps
from ftc_assets.wording import counted

if TYPE_CHECKING:
    from ftc_assets.settings import Settings
    from ftc_assets.storage.store import Store

_SAMPLE_CHARITY = "9000001"


def run(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Sources, or the groups registers, charities, spending and funding. By default, all."),
    ] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Send no request; build from stored snapshots.")] = False,
    only: Annotated[bool, typer.Option("--only", help="Stop at the named sources' own tables.")] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ignore caches and rebuild. History is kept.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Publish a source even though it has shrunk.")] = False,
    publisher: Annotated[
        list[str] | None,
        typer.Option(
            help="For spending: a publisher's name or org id, or departments, ministerial, non-ministerial, councils, "
            "nhs, police, agencies or devolved. May be repeated. What is named once is kept up to date."
        ),
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Fetch no older spending or awards.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be fetched, and send nothing.")] = False,
    sample: Sample = False,
) -> None:
    """Fetch, check and publish sources, and rebuild what depends on them."""
    with _stopping_at_once():
        from ftc_assets import catalogue
        from ftc_assets.cli import run_plan
        from ftc_assets.cli.run_log import logging_to
        from ftc_assets.cli.summary import print_summary
        from ftc_assets.ingestion.plan import Plan
        from ftc_assets.orchestration.launch import materialize
        from ftc_assets.orchestration.selection import check_options
        from ftc_assets.pipeline.step import Options
        from ftc_assets.storage.store import Store

    sources = catalogue.expand(names or catalogue.GROUPS)
    named = tuple({name.lower() for name in names or []} & set(sources))
    settings = settings_for_steps(sample)
    options = Options(offline, fresh, force, named, tuple(publisher or ()), day_of(since) if since else None)
    check_options(options, settings)
    store = Store.open(settings)
    sources += [] if only or offline else _due_by_setting(store, settings, sources)
    plan = Plan.of([catalogue.SOURCES[name] for name in sources], store.manifest(), settings, options)
    if dry_run:
        return run_plan.print_plan(plan, store)
    store.prepare()
    with _stopping_at_once():
        if not (offline or settings.sample):
            run_plan.announce(plan, store, settings)
        with logging_to(store) as run_log:
            errors = _beyond_known_walls(materialize(settings, sources, options, only), store, named)
    print_summary(store, sources)
    if settings.sample and not names and not errors:
        _show_off_the_sample()
    if errors:
        unseen = [error for error in errors if error not in run_log.shown]
        fail(*unseen, f"The run had {counted(len(errors), 'failure')}, shown above. The log is {run_log.path}")


def _due_by_setting(store: "Store", settings: "Settings", taken: list[str]) -> list[str]:
    """The other sources that a setting asks for, and that are due."""
    from ftc_assets.catalogue import SOURCES
    from ftc_assets.ingestion.status import Status

    asked_for = (source for name, source in SOURCES.items() if name not in taken and source.is_asked_for(settings))
    return [source.name for source in asked_for if Status.of(source, store.manifest()).due]


def _beyond_known_walls(errors: list[str], store: "Store", named: tuple[str, ...]) -> list[str]:
    """The errors, less those of sites that always refuse this network. Those would fail every run."""
    from ftc_assets.catalogue import SOURCES

    excused = {name for name, source in SOURCES.items() if source.known_wall and name not in named}
    walls = {one.message for one in store.manifest().failures.values() if one.blocked and one.source in excused}
    return [error for error in errors if error not in walls]


@contextmanager
def _stopping_at_once() -> Iterator[None]:
    """Ends the process at Ctrl-C. Steps in other threads cannot be interrupted, and the store is safe from a kill."""
    try:
        yield
    except KeyboardInterrupt:
        tell("Stopped. What had finished is kept, and the next run goes on from there.")
        os._exit(128 + signal.SIGINT)


def _show_off_the_sample() -> None:
    print(f"\nEverything above is invented. Here is one body, as `ftc show {_SAMPLE_CHARITY} --sample` prints it:\n")
    show([_SAMPLE_CHARITY], sample=True)
    print("\nNext, try `ftc serve --sample` for the website, or `ftc ui --sample` for the asset graph.")
