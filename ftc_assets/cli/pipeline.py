"""`ftc run` and `ftc ui`."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from ftc_assets.cli.common import Sample, fail, tell
from ftc_assets.cli.identity import show

if TYPE_CHECKING:
    from ftc_assets.settings import Settings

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
    with _importing_quickly():
        from ftc_assets import catalogue
        from ftc_assets.cli.run_log import logging_to
        from ftc_assets.cli.summary import print_summary
        from ftc_assets.orchestration.launch import materialize
        from ftc_assets.pipeline.step import Options
        from ftc_assets.storage.store import Store

    sources = catalogue.expand(names or catalogue.GROUPS)
    named = tuple({name.lower() for name in names or []} & set(sources))
    settings = _settings_for_steps(sample)
    store = Store.open(settings)
    store.prepare()
    with logging_to(store) as log_file:
        errors = materialize(settings, sources, Options(offline, fresh, force, named, tuple(publisher or ())), only)
    print_summary(store, sources)
    if settings.sample and not names and not errors:
        _show_off_the_sample()
    if errors:
        fail(*errors, f"The log is {log_file}")


def ui(
    port: Annotated[int, typer.Option(help="The port, on this machine only.")] = 3000, sample: Sample = False
) -> None:
    """Open the Dagster UI, with its daemon and the history of every run."""
    from ftc_assets.orchestration.instance import dagster_home, open_instance
    from ftc_assets.orchestration.upkeep import tidy
    from ftc_assets.storage.store import Store

    store = Store.open(_settings_for_steps(sample))
    store.prepare()
    with open_instance(store) as instance:
        tidy(instance, store)
    os.environ["DAGSTER_HOME"] = str(dagster_home(store))
    tell(f"Starting the Dagster UI at http://127.0.0.1:{port}")
    arguments = ["dev", "-m", "ftc_assets.definitions", "--host", "127.0.0.1", "--port", str(port)]
    # A shell starts a background job with SIGINT ignored, and Dagster would then ignore SIGTERM too.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execv(sys.executable, [sys.executable, "-m", "dagster", *arguments])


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


def _settings_for_steps(sample: bool) -> "Settings":
    """Steps read their settings from the environment, wherever they run."""
    from ftc_assets.settings import Settings

    if sample:
        os.environ["FTC_SAMPLE"] = "1"
    return Settings.load()
