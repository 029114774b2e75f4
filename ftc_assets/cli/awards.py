"""Makes the command for a kind of award, such as `ftc contracts`."""

from collections.abc import Callable
from typing import Annotated

import typer

from ftc_assets.cli.common import Format, IncludePersonal, OutputFormat, Sample, open_store, tell
from ftc_assets.cli.criteria import AtLeast, FromDate, InFinancialYear, InYear, ToDate, WithWords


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
        text: WithWords = None,
        first: FromDate = None,
        last: ToDate = None,
        year: InYear = None,
        financial_year: InFinancialYear = None,
        least: AtLeast = None,
        by: Annotated[
            list[str] | None, typer.Option(help=f"Give totals by {giver}, {receiver}, {others}. May be repeated.")
        ] = None,
        form: OutputFormat = Format.TABLE,
        include_personal: IncludePersonal = False,
        sample: Sample = False,
    ) -> None:
        from ftc_assets.catalogue import declared
        from ftc_assets.cli.output import print_list
        from ftc_assets.queries.awards import Awards, award_tables
        from ftc_assets.queries.criteria import Criteria
        from ftc_assets.storage.database import connect

        kind = next(kind for kind in declared("tables", "AWARD_KINDS") if kind.name == name)
        store = open_store(sample)
        manifest = store.manifest()
        with connect(store, award_tables(kind), manifest, include_personal=include_personal) as database:
            criteria = Criteria.typed(text, first, last, least, financial_year)
            awards = Awards.typed(database, kind, " ".join(org_id or ()), given_by, group, criteria, year, by or ())
            print_list(awards.listing(briefly=form is Format.TABLE), form)
            tell(awards.summary(), *awards.notes(manifest))

    command.__name__, command.__doc__ = name, description
    return command
