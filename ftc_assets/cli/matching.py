"""`ftc match`."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from ftc_assets.cli.common import Sample, tell
from ftc_assets.cli.review import Reviewer, work_through
from ftc_assets.errors import FtcError


def match(
    file: Annotated[Path, typer.Argument(help="CSV, xlsx, xls, ODS, JSON or Parquet.")],
    column: Annotated[str, typer.Option(help="The heading of the names. A cell may hold an id or a number instead.")],
    output: Annotated[
        Path | None, typer.Option(help="Ends in .csv, .xlsx, .ods, .jsonl or .parquet. By default, CSV is printed.")
    ] = None,
    id_column: Annotated[
        list[str] | None, typer.Option(help="Charity or company numbers, or ids, where known. May be repeated.")
    ] = None,
    postcode_column: Annotated[str | None, typer.Option(help="Postcodes, which tell namesakes apart.")] = None,
    date_column: Annotated[str | None, typer.Option(help="Dates, which rule out companies formed later.")] = None,
    add: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN,...", help="Columns of `body` to add, such as region,income,warnings."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet, if several have the column.")] = None,
    register: Annotated[
        Path | None, typer.Option(help="Match against this list, with columns id and name, and not the store.")
    ] = None,
    review: Annotated[bool, typer.Option("--review", help="Ask about each doubtful row, and remember.")] = False,
    decide: Annotated[
        list[str] | None, typer.Option(help="Ask about the rows with this name, whatever their status.")
    ] = None,
    by: Reviewer = None,
    sample: Sample = False,
) -> None:
    """Add the id of the organisation, a score and a reason to each row of a spreadsheet."""
    from ftc_assets.cli.output import print_lines
    from ftc_assets.exports.files import require_writable
    from ftc_assets.matching.spreadsheets.own_data import Headings, matching
    from ftc_assets.matching.spreadsheets.returning import save, table_as_csv
    from ftc_assets.matching.spreadsheets.spreadsheet import read_spreadsheet
    from ftc_assets.queries.details import details_named, outcome_of, with_stored_details

    if output:
        require_writable(output)
        if output.exists() and any(output.samefile(given) for given in (file, register) if given):
            raise FtcError(f"{output} is one of the input files. Give --output another name.")
    elif review or decide:
        raise FtcError("The questions take the screen, so give --output a file for the result.")
    details = details_named(add or (), register)
    headings = Headings(column, postcode_column or None, date_column or None, id_column or ())
    spreadsheet = read_spreadsheet(file, headings.given, sheet)
    with matching(headings.read_sheet(spreadsheet), register, sample) as own:
        if decide:
            work_through(own.review(by or getpass.getuser()), own.cases(spreadsheet, decide))
        if review:
            work_through(own.review(by or getpass.getuser()), own.cases(spreadsheet))
        matches = with_stored_details(own.matches(), details, own.store)
    if output:
        save(spreadsheet, matches, output)
    else:
        print_lines([table_as_csv(spreadsheet, matches)])
    counts, *caveats = outcome_of(own.rows, matches, None if register else own.store.manifest())
    has_doubts = not review and "review" in matches["match_status"].to_pylist()
    tell(counts + " Add --review to decide the doubtful rows." * has_doubts, *caveats)
