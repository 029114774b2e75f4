"""`ftc group`."""

from typing import Annotated

import typer

from ftc_assets.cli.common import Format, OutputFormat, Sample, fail, open_store, printable, tell
from ftc_assets.wording import counted


def group(
    ids: Annotated[
        list[str] | None, typer.Argument(help="Ids, or a saved group's name. With none, list the decisions that stand.")
    ] = None,
    under: Annotated[str, typer.Option(metavar="ID", help="Put them directly under this body.")] = "",
    name: Annotated[str, typer.Option(help="Put them in a group of your own with this name.")] = "",
    apart: Annotated[bool, typer.Option("--apart", help="They have no parent, whatever was filed.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Withdraw the decisions about them.")] = False,
    note: Annotated[str, typer.Option(help="Why, for whoever reads the decision later.")] = "",
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """Show a body and all that it owns, correct a group, or save one of your own. A decision outlives every run."""
    from ftc_assets.cli.output import print_records
    from ftc_assets.settings import Settings
    from ftc_assets.sources.ownership.decisions import GroupVerdict, standing_decisions

    given = zip(
        (*[GroupVerdict.UNDER] * 2, GroupVerdict.APART, GroupVerdict.UNDO), (under, name, apart, undo), strict=True
    )
    match ids or [], [verdict for verdict, chosen in given if chosen]:
        case [], []:
            print_records([one.model_dump(mode="json") for one in standing_decisions(open_store(sample))], form)
        case typed, []:
            _print_tree(" ".join(typed), form, sample)
        case [_, *_] as typed, [verdict]:
            from ftc_assets.queries.regrouping import decide

            count = decide(Settings.load(sample), typed, verdict, under, name, note)
            tell(f"Recorded for {counted(count, 'body', 'bodies')}. Other servers follow at the next `ftc run`.")
        case _:
            fail("Give ids with one of --under, --name, --apart and --undo, or give none of these.")


def _print_tree(typed: str, form: Format, sample: bool) -> None:
    from ftc_assets.cli.output import print_records
    from ftc_assets.queries.groups import GROUP_TABLES, find_group, group_notes
    from ftc_assets.sources.ownership.tables import tree_lines
    from ftc_assets.storage.database import connect

    with connect(store := open_store(sample), GROUP_TABLES) as database:
        found = find_group(database, typed)
    if form is Format.TABLE:
        print(printable("\n".join(tree_lines(found.members))))
    else:
        print_records(found.members, form)
    tell(*group_notes(store.manifest(), found))
