"""`ftc funding`."""

import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ftc_assets.cli.common import Format, OutputFormat, Sample, day_of, explained, open_store, printable, tell
from ftc_assets.cli.subjects import WithWholeSummaries
from ftc_assets.errors import FtcError
from ftc_assets.wording import counted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

app = typer.Typer(
    help="German funding programmes, from the Förderdatenbank.", cls=WithWholeSummaries, no_args_is_help=True
)

_TABLE_COLUMNS = ("id_url", "title", "funding_type", "funding_location", "status_note")

Region = Annotated[str | None, typer.Option(help="A state, such as Bayern.")]
FundingType = Annotated[str | None, typer.Option("--type", help="Such as Zuschuss or Darlehen.")]
Applicant = Annotated[str | None, typer.Option(help="Such as Unternehmen or Kommune.")]
Area = Annotated[str | None, typer.Option(help="A subject, such as Digitalisierung.")]
Nationwide = Annotated[bool, typer.Option(help="With --region, also list programmes offered everywhere.")]
Personal = Annotated[bool, typer.Option("--include-personal", help="Add the contact's phone and email.")]


@app.command()
@explained
def search(
    words: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]", help="Words that must all occur.")] = None,
    region: Region = None,
    funding_type: FundingType = None,
    applicant: Applicant = None,
    area: Area = None,
    nationwide: Nationwide = True,
    deleted: Annotated[bool, typer.Option("--include-deleted", help="Also list those that have gone.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="List at most so many.")] = None,
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """Find programmes by text, region, type of funding and kind of applicant."""
    from ftc_assets.cli.output import print_records
    from ftc_assets.queries.formats import joined
    from ftc_assets.queries.funding import Wanted, search_programmes

    with _database(sample) as database:
        wanted = Wanted.of(
            database, nationwide, region=region, funding_type=funding_type, applicant=applicant, area=area
        )
        found, warning = search_programmes(database, " ".join(words or []), wanted, deleted)
    if warning:
        tell(warning)
    if form is Format.TABLE:
        shown = (*_TABLE_COLUMNS, "deleted") if deleted else _TABLE_COLUMNS
        found = [{name: joined(row[name]) for name in shown} for row in found]
    print_records(found[:limit], form)


@app.command()
@explained
def show(
    identifier: Annotated[str, typer.Argument(metavar="ID", help="Its id_url, id_hash or URL.")],
    include_personal: Personal = False,
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """Print one programme, with its history."""
    from ftc_assets.cli.output import print_records
    from ftc_assets.exports.plain_values import to_json
    from ftc_assets.queries.funding import find_programme
    from ftc_assets.queries.funding_changes import PERSONAL

    with _database(sample) as database:
        programme = find_programme(database, identifier, () if include_personal else PERSONAL)
    if programme is None:
        raise FtcError(f"There is no programme '{identifier}'. Look for it with `ftc funding search`.")
    if form is Format.JSON:
        return print(to_json(programme, indent=2))
    history = programme.pop("history")
    if form is Format.CSV:
        return print_records([programme], form)
    for name, value in programme.items():
        if value is not None:
            _print_field(name, value)
    for event in history:
        print(f"\n{event['at']:%Y-%m-%d %H:%M}  {event['change']}")
        _print_differences(event)


@app.command()
@explained
def changes(
    since: Annotated[str | None, typer.Option(help="From this day (UTC).", show_default="30 days ago")] = None,
    region: Region = None,
    funding_type: FundingType = None,
    applicant: Applicant = None,
    area: Area = None,
    nationwide: Nationwide = True,
    include_personal: Personal = False,
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """List the programmes that are new, changed, gone or back, with what changed."""
    from ftc_assets.cli.output import print_records
    from ftc_assets.queries import funding_changes as history
    from ftc_assets.queries.funding import Wanted

    day, withheld = day_of(since) if since else history.recently(), () if include_personal else history.PERSONAL
    with _database(sample) as database:
        wanted = Wanted.of(
            database, nationwide, region=region, funding_type=funding_type, applicant=applicant, area=area
        )
        events = history.oldest_first(history.programme_changes(database, wanted.condition, day, withheld))
        if (first := history.first_run(database)) and first.date() >= day:
            tell(f"What the first run found, on {first:%Y-%m-%d}, is not listed as new.")
    if form is not Format.TABLE:
        return print_records(history.as_rows(events) if form is Format.CSV else events, form)
    for event in events:
        print(printable(f"{event['at']:%Y-%m-%d %H:%M}  {event['change']:<8}{event['title']} ({event['id_url']})"))
        _print_differences(event)
    if not events:
        tell(f"No run has seen a change since {day}.")


@app.command("import")
@explained
def import_(
    file: Annotated[Path, typer.Argument(help="Its data.parquet, or the parquet_data.zip that holds it.")],
    sample: Sample = False,
) -> None:
    """Take over the dates and the offline programmes from CorrelAid's scraper."""
    from ftc_assets.settings import Settings
    from ftc_assets.sources.foerderdatenbank.inheritance import import_programmes

    count, problems = import_programmes(Settings.load(sample), file)
    for problem in problems:
        tell(f"Left out: {problem}.")
    tell(f"Took over {counted(count, 'programme')}. Put them in the zips with: ftc run foerderdatenbank")


def _print_differences(event: Mapping[str, Any]) -> None:
    from ftc_assets.queries.passages import LONG_PASSAGE, abridged

    for item in event["differences"]:
        texts = abridged(item["before"], item["after"])
        sides = [f"{sign} {text}" for sign, text in zip("-+", texts, strict=True) if text]
        _print_field(f"  {item['field']}", "\n".join(textwrap.shorten(side, LONG_PASSAGE) for side in sides))


def _print_field(name: str, value: object) -> None:
    from ftc_assets.exports.plain_values import as_text
    from ftc_assets.queries.formats import joined

    print(printable(f"{name:<25} {as_text(joined(value)).strip()}".replace("\n", f"\n{'':<26}").rstrip()))


def _database(sample: bool) -> "DuckDBPyConnection":
    from ftc_assets.schema.funding import TABLES
    from ftc_assets.storage.database import connect

    return connect(open_store(sample), TABLES)
