"""`ftc group`, and what `ftc payments --group` prints."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from ftc_assets.cli.common import Format, OutputFormat, Sample, fail, open_store, printable, tell
from ftc_assets.wording import counted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from ftc_assets.queries.spending import Grouping, PaymentFilter
    from ftc_assets.storage.store import Store

_MOST_LOOKALIKES = 20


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
            _print_tree(open_store(sample), " ".join(typed), form)
        case [_, *_] as typed, [verdict]:
            from ftc_assets.queries.regrouping import decide

            count = decide(Settings.load(sample), typed, verdict, under, name, note)
            tell(f"Recorded for {counted(count, 'body', 'bodies')}. Other servers follow at the next `ftc run`.")
        case _:
            fail("Give ids with one of --under, --name, --apart and --undo, or give none of these.")


def _print_tree(store: "Store", typed: str, form: Format) -> None:
    from ftc_assets.cli.output import print_records
    from ftc_assets.queries.groups import GROUP_TABLES, find_group, group_notes
    from ftc_assets.sources.ownership.tables import tree_lines
    from ftc_assets.storage.database import connect

    with connect(store, GROUP_TABLES) as database:
        found = find_group(database, typed)
    if form is Format.TABLE:
        print(printable("\n".join(tree_lines(found.members))))
    else:
        print_records(found.members, form)
    tell("\n".join(group_notes(store.manifest(), found)))


def print_group_payments(
    store: "Store",
    database: "DuckDBPyConnection",
    typed: str,
    by: Sequence["Grouping"],
    chosen: "PaymentFilter",
    form: Format,
) -> None:
    """The group's totals by member, or as `by` says. With nothing typed, every group's total."""
    from ftc_assets.cli.output import print_batches, print_records
    from ftc_assets.queries import spending
    from ftc_assets.queries.formats import money
    from ftc_assets.queries.group_spending import lookalikes, paid_by_member, ranking
    from ftc_assets.queries.groups import find_group, group_notes, ranking_note
    from ftc_assets.queries.payment_notes import in_all, payment_notes

    if not typed:
        print_batches(ranking(database, chosen, *by).batches(), form)
        return tell(ranking_note(store.manifest()))
    found = find_group(database, typed)
    chosen = replace(chosen, payee=spending.Payee.of(database, found.ids))
    if by:
        print_batches(spending.totals(database, *by, of=chosen).batches(), form)
    else:
        print_records(paid_by_member(database, found, chosen), form)
    by_publisher = spending.totals(database, "publisher", of=chosen).all()
    tell(f"The group of {found.name}: {in_all(by_publisher) or 'no payment is matched to it'}.")
    tell("\n".join(group_notes(store.manifest(), found)))
    for note in payment_notes(database, chosen, by_publisher):
        tell(note)
    if alike := lookalikes(database, found):
        tell("These unmatched names look like the group's. Each counts once `ftc review NAME` gives it a member:")
        tell("\n".join(f"  {one['supplier']} ({money(one['value'] or 0)} in all)" for one in alike[:_MOST_LOOKALIKES]))
        if len(alike) > _MOST_LOOKALIKES:
            tell(f"  and {len(alike) - _MOST_LOOKALIKES:,} smaller ones")
