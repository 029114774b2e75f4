"""`ftc funding`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ftc_assets.cli.common import Format, OutputFormat, Sample, day_of, explained, open_store, printable, tell
from ftc_assets.errors import FtcError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

app = typer.Typer(help="German funding programmes, from the Förderdatenbank.", no_args_is_help=True)

_TABLE_COLUMNS = ("id_url", "title", "funding_type", "funding_location", "status_note")


@app.command()
@explained
def search(
    words: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]", help="Words that must all occur.")] = None,
    region: Annotated[str | None, typer.Option(help="A state, such as Bayern.")] = None,
    funding_type: Annotated[str | None, typer.Option("--type", help="Such as Zuschuss or Darlehen.")] = None,
    applicant: Annotated[str | None, typer.Option(help="Such as Unternehmen or Kommune.")] = None,
    area: Annotated[str | None, typer.Option(help="A subject, such as Digitalisierung.")] = None,
    nationwide: Annotated[bool, typer.Option(help="With --region, also list programmes offered everywhere.")] = True,
    deleted: Annotated[bool, typer.Option("--include-deleted", help="Also list those that have gone.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="List at most so many.")] = None,
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """Find programmes by text, region, type of funding and kind of applicant."""
    from ftc_assets.analysis.funding import search_programmes
    from ftc_assets.cli.output import print_records

    with _database(sample) as database:
        found = search_programmes(
            database,
            " ".join(words or []),
            region=region,
            funding_type=funding_type,
            applicant=applicant,
            area=area,
            nationwide=nationwide,
            include_deleted=deleted,
            limit=limit,
        )
    if form is Format.TABLE:
        shown = (*_TABLE_COLUMNS, "deleted") if deleted else _TABLE_COLUMNS
        found = [{name: row[name] for name in shown} for row in found]
    print_records(found, form)


@app.command()
@explained
def show(
    identifier: Annotated[str, typer.Argument(metavar="ID", help="Its id_url, id_hash or URL.")],
    include_personal: Annotated[bool, typer.Option("--include-personal", help="Add phone and email.")] = False,
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """Print one programme, with its history."""
    from ftc_assets.analysis.funding import find_programme
    from ftc_assets.cli.output import print_records
    from ftc_assets.storage.exports import as_text, to_json

    with _database(sample) as database:
        programme = find_programme(database, identifier, include_personal)
    if programme is None:
        raise FtcError(f"There is no programme '{identifier}'. Look for it with `ftc funding search`.")
    if form is Format.JSON:
        return print(to_json(programme, indent=2))
    history = programme.pop("history")
    if form is Format.CSV:
        return print_records([programme], form)
    for name, value in programme.items():
        if value is not None:
            print(printable(f"{name:<26}{as_text(value).strip()}".replace("\n", f"\n{'':<26}")))
    print()
    print_records([{name: change[name] for name in ("at", "change", "fields")} for change in history])


@app.command()
@explained
def changes(
    since: Annotated[str, typer.Option(help="From the start of this day (UTC).")],
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """List the programmes that are new, changed, gone or back since a date."""
    from ftc_assets.analysis.funding import programme_changes
    from ftc_assets.cli.output import print_records

    with _database(sample) as database:
        print_records(programme_changes(database, day_of(since)), form)


@app.command("import")
@explained
def import_(
    file: Annotated[Path, typer.Argument(help="Its data.parquet, or the parquet_data.zip that holds it.")],
    sample: Sample = False,
) -> None:
    """Take over the dates and the offline programmes from CorrelAid's scraper."""
    from ftc_assets.funding.inheritance import import_programmes
    from ftc_assets.settings import Settings

    count, problems = import_programmes(Settings.load(sample), file)
    for problem in problems:
        tell(f"Left out: {problem}.")
    tell(f"Took over {count:,} programme(s). Put them in the zips with: ftc run foerderdatenbank")


def _database(sample: bool) -> "DuckDBPyConnection":
    from ftc_assets.schema.funding import TABLES
    from ftc_assets.storage.database import connect

    return connect(open_store(sample), TABLES)
