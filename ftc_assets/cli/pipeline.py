"""`ftc run`."""

import gc
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from ftc_assets.cli.common import Sample, fail, tell
from ftc_assets.cli.identity import show
from ftc_assets.cli.ui import settings_for_steps
from ftc_assets.cli.ui import ui as ui

_SAMPLE_CHARITY = "9000001"


def run(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Sources, or the groups registers, spending and funding. By default, all."),
    ] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Send no request; build from stored snapshots.")] = False,
    only: Annotated[bool, typer.Option("--only", help="Stop at the named sources' own tables.")] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ignore caches and rebuild. History is kept.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Publish a source even though it has shrunk.")] = False,
    publisher: Annotated[
        list[str] | None,
        typer.Option(help="For spending: ministerial, non-ministerial or a publisher's name. May be repeated."),
    ] = None,
    sample: Sample = False,
) -> None:
    """Fetch, check and publish sources, and rebuild what depends on them."""
    with _stopping_at_once(), _importing_quickly():
        from ftc_assets import catalogue
        from ftc_assets.cli.run_log import logging_to
        from ftc_assets.cli.summary import print_summary
        from ftc_assets.orchestration.launch import materialize
        from ftc_assets.pipeline.step import Options
        from ftc_assets.storage.store import Store

    sources = catalogue.expand(names or catalogue.GROUPS)
    named = tuple({name.lower() for name in names or []} & set(sources))
    settings = settings_for_steps(sample)
    store = Store.open(settings)
    store.prepare()
    with _stopping_at_once(), logging_to(store) as log_file:
        errors = materialize(settings, sources, Options(offline, fresh, force, named, tuple(publisher or ())), only)
    print_summary(store, sources)
    if settings.sample and not names and not errors:
        _show_off_the_sample()
    if errors:
        fail(*errors, f"The log is {log_file}")


@contextmanager
def _stopping_at_once() -> Iterator[None]:
    """Ends the process at Ctrl-C. Steps in other threads cannot be interrupted, and the store is safe from a kill."""
    try:
        yield
    except KeyboardInterrupt:
        tell("Stopped. What had finished is kept, and the next run goes on from there.")
        os._exit(128 + signal.SIGINT)


@contextmanager
def _importing_quickly() -> Iterator[None]:
    """Modules last as long as the process, so the collector need not go through them, now or later."""
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            gc.freeze()
        gc.enable()


def _show_off_the_sample() -> None:
    print(f"\nEverything above is invented. Here is one body, as `ftc show {_SAMPLE_CHARITY} --sample` prints it:\n")
    show([_SAMPLE_CHARITY], sample=True)
    print("\nNext, try `ftc serve --sample` for the website, or `ftc ui --sample` for the asset graph.")
