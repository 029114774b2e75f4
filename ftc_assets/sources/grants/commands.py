"""`ftc grants` and `ftc funders`."""

from typing import Annotated

import typer

from ftc_assets.cli.awards import award_command
from ftc_assets.cli.common import Format, OutputFormat, Sample, open_store, tell


def funders(
    org_id: Annotated[str | None, typer.Argument(metavar="ID", help="Any id of a charity.")] = None,
    cause: Annotated[list[str] | None, typer.Option(help="In place of its own. May be repeated.")] = None,
    area: Annotated[list[str] | None, typer.Option(help="In place of its own, or `anywhere`. May be repeated.")] = None,
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """List who has funded bodies like this one: those with the same cause, in the same area."""
    from ftc_assets.cli.output import print_list
    from ftc_assets.errors import FtcError
    from ftc_assets.sources.grants.queries import TABLES, LikelyFunders
    from ftc_assets.sources.grants.tables import GRANT_AWARD
    from ftc_assets.storage.database import connect

    store = open_store(sample)
    if not store.manifest().files_of(GRANT_AWARD):
        raise FtcError("No grants have been loaded. `ftc run grants` fetches them.")
    with connect(store, TABLES) as database:
        found = LikelyFunders.of(database, org_id, cause or (), area or ())
        print_list(found.rows, form)
        tell(found.explanation)


_HELP = "List or add up the grants that a body or its group has received, or has made, each with its source."
COMMANDS = (award_command("grants", "funder", "recipient", _HELP), funders)
