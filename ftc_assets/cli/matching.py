"""`ftc match`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ftc_assets.cli.common import Format, Sample, tell
from ftc_assets.errors import FtcError


def match(
    file: Annotated[Path, typer.Argument(help="CSV, xlsx, xls, ODS, JSON or Parquet.")],
    column: Annotated[str, typer.Option(help="The heading of the names. A cell may hold an id or a number instead.")],
    output: Annotated[
        Path | None, typer.Option(help="Ends in .csv, .xlsx, .ods, .jsonl or .parquet. By default, CSV is printed.")
    ] = None,
    postcode_column: Annotated[str | None, typer.Option(help="Postcodes, which tell namesakes apart.")] = None,
    date_column: Annotated[str | None, typer.Option(help="Dates, which rule out companies formed later.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet, if several have the column.")] = None,
    register: Annotated[
        Path | None, typer.Option(help="Match against this list, with columns id and name, and not the store.")
    ] = None,
    sample: Sample = False,
) -> None:
    """Add the id of the organisation, a score and a reason to each row of a spreadsheet."""
    from ftc_assets.cli.output import print_rows
    from ftc_assets.matching.own_data import match_file
    from ftc_assets.storage.exports import export, require_writable

    if output:
        require_writable(output)
        if output.exists() and any(output.samefile(given) for given in (file, register) if given):
            raise FtcError(f"{output} is one of the input files. Give --output another name.")
    table = match_file(file, (column, postcode_column, date_column), sheet, register, sample)
    if output:
        export(table.to_reader(), output)
    else:
        print_rows(table.column_names, zip(*(cells.to_pylist() for cells in table.columns), strict=True), Format.CSV)
    counts = Counter(table["match_status"].to_pylist())
    tell(f"{counts['matched']:,} matched, {counts['review']:,} to review and {counts['none']:,} not found.")
