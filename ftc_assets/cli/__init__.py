"""The `ftc` command. Each command imports what it needs when it runs, so that the others start quickly."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from ftc_assets.cli import (
    changes,
    corrections,
    doctor,
    freezing,
    funding,
    groups,
    identity,
    matching,
    payments,
    pipeline,
    publishers,
    report,
    review,
    rollback,
    sources,
    tables,
    ui,
    website,
)
from ftc_assets.cli.common import explained
from ftc_assets.cli.subjects import WithSubjectsCommands

_OBJECTS_BETWEEN_COLLECTIONS = 200_000

app = typer.Typer(
    help="Who is this UK organisation, what has government paid it, and what funding is on offer?",
    cls=WithSubjectsCommands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    # Importing what draws the panels would take as long as all the rest of `--help`.
    rich_markup_mode=None,
)
for command in (
    pipeline.run,
    ui.ui,
    sources.add,
    sources.parse,
    sources.status,
    rollback.rollback,
    corrections.remove,
    corrections.merge,
    doctor.doctor,
    tables.sql,
    tables.export,
    freezing.freeze,
    identity.show,
    identity.search,
    identity.link,
    groups.group,
    payments.payments,
    payments.file,
    publishers.publishers,
    publishers.follow,
    changes.changes,
    matching.match,
    review.review,
    report.report,
    website.serve,
):
    app.command()(explained(command))
app.add_typer(funding.app, name="funding")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ftc-assets {version('ftc-assets')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    # uv installs a package whatever upper limit it declares.
    if sys.version_info >= (3, 15):
        sys.exit("ftc-assets needs Python 3.11 to 3.14, as Dagster does. With uv, install it with --python 3.13.")
    # Most objects are of modules, which last as long as the process. Collecting them is a fifth of a short command.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # Conda's SQLite cannot be loaded once a wheel has brought in the system's older C++ library.
    import sqlite3  # noqa: F401

    # JSON and CSV are UTF-8 whatever the locale, which on Windows or under cron may not hold publishers' letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    app()
