"""`ftc sql` and `ftc export`."""

from pathlib import Path
from typing import Annotated

import typer

from ftc_assets.cli.common import Format, OutputFormat, Sample, open_store, tell


def sql(
    query: Annotated[str, typer.Argument(help="DuckDB SQL. SHOW TABLES lists the tables.")],
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """Query the published tables."""
    from ftc_assets.cli.output import MOST_TABLE_ROWS, print_batches, print_rows
    from ftc_assets.queries.tables import BATCH_ROWS, run_query

    with run_query(open_store(sample), query) as answer:
        if form is Format.TABLE:
            # Python shows intervals and maps more readably than Arrow does.
            print_rows(answer.columns, answer.limit(MOST_TABLE_ROWS + 1).fetchall())
        else:
            print_batches(answer.to_arrow_reader(BATCH_ROWS), form)


def export(
    table: Annotated[str, typer.Argument(help="The table's name.")],
    file: Annotated[Path, typer.Argument(help="Ends in .csv, .xlsx, .ods, .jsonl or .parquet.")],
    where: Annotated[str | None, typer.Option(help="Only the rows that meet this SQL condition.")] = None,
    include_personal: Annotated[
        bool, typer.Option("--include-personal", help="Include contact details and private persons' names.")
    ] = False,
    sample: Sample = False,
) -> None:
    """Save a table as a file. Contact details and private persons' names are left out unless asked for."""
    from ftc_assets.queries.tables import export_table

    export_table(open_store(sample), table, file, where, include_personal)
    tell(f"Wrote {file}")
