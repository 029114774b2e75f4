"""`ftc changes`."""

from typing import Annotated

import typer

from ftc_assets.cli.common import Format, OutputFormat, Sample, day_of, open_store


def changes(
    since: Annotated[str, typer.Option(help="From the start of this day, month or year (UTC).")],
    source: Annotated[str | None, typer.Option(help="Only this register, or any source with versions.")] = None,
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """List the register records that are new, changed, gone or back since a date, with old and new values."""
    from ftc_assets.catalogue import find_source
    from ftc_assets.cli.output import MOST_TABLE_ROWS, print_batches, print_records
    from ftc_assets.queries.changes import changes, history_among, one_row_for_each_field
    from ftc_assets.schema.organisations import ORGANISATION_HISTORY
    from ftc_assets.storage.database import connect

    about = find_source(source) if source else None
    history = history_among(getattr(about, "tables", ()), about.name) if about else ORGANISATION_HISTORY
    with connect(open_store(sample), [history]) as database:
        found = changes(database, day_of(since), source=about.name if about else None, history=history)
        if form is Format.TABLE:
            print_records(one_row_for_each_field(found.page(MOST_TABLE_ROWS + 1)))
        else:
            print_batches(found.batches(), form)
