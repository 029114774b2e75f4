"""`ftc changes`."""

from typing import Annotated

import typer

from ftc_assets.cli.common import Format, OutputFormat, Sample, day_of, open_store


def changes(
    since: Annotated[str, typer.Option(help="From the start of this day (UTC).")],
    source: Annotated[str | None, typer.Option(help="Only this register.")] = None,
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """List the register records that are new, changed, gone or back since a date."""
    from ftc_assets.catalogue import find_source
    from ftc_assets.cli.output import print_batches
    from ftc_assets.queries.changes import changes
    from ftc_assets.schema.organisations import ORGANISATION_HISTORY
    from ftc_assets.storage.database import connect

    with connect(open_store(sample), [ORGANISATION_HISTORY]) as database:
        found = changes(database, day_of(since), source=find_source(source).name if source else None)
        print_batches(found.batches(), form)
