"""Makes the command for a kind of award, such as `ftc contracts`."""

from collections.abc import Callable
from decimal import Decimal
from typing import Annotated

import typer

from ftc_assets.cli.common import Format, IncludePersonal, OutputFormat, Sample, day_of, open_store, tell
from ftc_assets.errors import FtcError


def award_command(name: str, giver: str, receiver: str, description: str) -> Callable[..., None]:
    """It takes the words of the `AwardKind` of that name, so that `ftc --help` need not import any table."""
    others = "group, year, financial-year, quarter or month"

    def command(
        org_id: Annotated[
            list[str] | None,
            typer.Argument(metavar="ID", help=f"An id of the {receiver} or {giver}, or words of its published name."),
        ] = None,
        group: Annotated[
            bool,
            typer.Option("--group", help="Add up the body and all that it owns today. With no ID, rank the groups."),
        ] = False,
        given_by: Annotated[
            str | None, typer.Option(f"--{giver}", metavar="ID", help=f"Only this {giver}'s, by id or name.")
        ] = None,
        text: Annotated[str | None, typer.Option(help="Only those with all these words.")] = None,
        first: Annotated[str | None, typer.Option("--from", metavar="DATE", help="Only from this day on.")] = None,
        last: Annotated[str | None, typer.Option("--to", metavar="DATE", help="Only up to this day.")] = None,
        year: Annotated[int | None, typer.Option(min=1, max=9999, help="Only this calendar year's.")] = None,
        least: Annotated[str | None, typer.Option("--min", metavar="N", help="Only amounts of at least this.")] = None,
        by: Annotated[
            list[str] | None, typer.Option(help=f"Give totals by {giver}, {receiver}, {others}. May be repeated.")
        ] = None,
        form: OutputFormat = Format.TABLE,
        include_personal: IncludePersonal = False,
        sample: Sample = False,
    ) -> None:
        from ftc_assets.catalogue import declared
        from ftc_assets.cli.output import print_batches
        from ftc_assets.queries.awards import Awards, Sought, award_tables
        from ftc_assets.storage.database import connect

        if group and not (org_id or given_by):
            by = ["group", *(by or ())]
        kind = next(kind for kind in declared("tables", "AWARD_KINDS") if kind.name == name)
        store = open_store(sample)
        manifest = store.manifest()
        with connect(store, award_tables(kind), manifest, include_personal=include_personal) as database:
            awards = Awards(
                database,
                kind,
                receiver=Sought.of(database, " ".join(org_id), group) if org_id else None,
                giver=Sought.of(database, given_by, group and not org_id) if given_by else None,
                text=text,
                first=day_of(first) if first else None,
                last=day_of(last) if last else None,
                year=year,
                least=_amount_of(least) if least else None,
            ).of_either_side()
            listing = awards.totals(*by) if by else awards.lines(briefly=form is Format.TABLE)
            print_batches(listing.batches(), form)
            tell("\n".join([awards.summary(), *awards.notes(manifest)]))

    command.__name__, command.__doc__ = name, description
    return command


def _amount_of(text: str) -> Decimal:
    from ftc_assets.reading.money import parse_amount

    if (amount := parse_amount(text)) is None:
        raise FtcError(f"'{text}' is not an amount. Write it as 25000.")
    return amount
