"""`ftc payments` and `ftc file`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ftc_assets.cli.common import Format, IncludePersonal, OutputFormat, Sample, open_store, tell
from ftc_assets.cli.criteria import AtLeast, FromDate, InFinancialYear, InYear, ToDate, WithWords
from ftc_assets.wording import counted


class Without(StrEnum):
    SUPPLIER = "supplier"
    DATE = "date"


def payments(
    org_id: Annotated[
        list[str] | None, typer.Argument(metavar="ID", help="Any of its ids, or words of its published name.")
    ] = None,
    group: Annotated[
        bool, typer.Option("--group", help="Add up the body and all that it owns today. With no ID, rank the groups.")
    ] = False,
    by: Annotated[
        list[str] | None,
        typer.Option(
            help="Totals by publisher, supplier, year, financial-year, quarter, month, class of payee, or flow "
            "(purchase or transfer). May be repeated."
        ),
    ] = None,
    publisher: Annotated[str | None, typer.Option(help="Only this publisher's, by id, name or abbreviation.")] = None,
    name: Annotated[str, typer.Option(help="Only suppliers whose published name has these words.")] = "",
    text: WithWords = None,
    first: FromDate = None,
    last: ToDate = None,
    year: InYear = None,
    financial_year: InFinancialYear = None,
    least: AtLeast = None,
    without: Annotated[
        list[Without] | None, typer.Option(case_sensitive=False, help="Only those that lack this. May be repeated.")
    ] = None,
    flow: Annotated[
        Literal["purchase", "transfer"] | None,
        typer.Option(case_sensitive=False, help="Only purchases, or only transfers to other public bodies."),
    ] = None,
    compare: Annotated[
        str, typer.Option(metavar="YEAR", help="Show whose income changed in this year, such as 2026 or 2025-26.")
    ] = "",
    against: Annotated[str, typer.Option(metavar="YEAR", help="The other year. By default, the one before.")] = "",
    form: OutputFormat = Format.TABLE,
    include_personal: IncludePersonal = False,
    sample: Sample = False,
) -> None:
    """List, add up or compare what government paid a body, a supplier or anyone, with each payment's file and row."""
    from ftc_assets.cli.output import print_list
    from ftc_assets.cli.paid import paid_to, print_comparison, print_payments
    from ftc_assets.queries import spending
    from ftc_assets.queries.bodies import BODY_TABLES
    from ftc_assets.queries.comparison import COMPARISON_TABLES, Comparison
    from ftc_assets.queries.criteria import Criteria
    from ftc_assets.queries.group_spending import GROUP_SPENDING_TABLES, ranking
    from ftc_assets.queries.groups import GROUP_TABLES, ranking_note
    from ftc_assets.queries.originals import publisher_id
    from ftc_assets.settings import Settings
    from ftc_assets.storage.database import connect

    if against and not compare:
        raise typer.BadParameter("--against needs --compare, for the other year.")
    criteria, groupings = Criteria.typed(text, first, last, least, financial_year), spending.typed_groupings(by or ())
    store, typed = open_store(sample), " ".join(org_id or ()).strip()
    tables = [*BODY_TABLES, *spending.SPENDING_TABLES, *(COMPARISON_TABLES if compare else ())]
    tables += [*GROUP_TABLES, *GROUP_SPENDING_TABLES] if group else []
    with connect(store, tables, include_personal=include_personal) as database:
        chosen = spending.PaymentFilter(
            publisher=publisher and publisher_id(database, Settings.load(sample), publisher),
            year=year,
            name=name.strip() or None,
            criteria=criteria,
            without=tuple(lack.value for lack in without or ()),
            flow=flow,
        )
        chosen = paid_to(database, store.manifest(), typed, group, chosen) if typed else chosen
        if compare:
            print_comparison(Comparison.typed(database, chosen, compare, against), groupings, group and not typed, form)
        elif group and not typed:
            print_list(ranking(database, chosen, *groupings), form)
            tell(ranking_note(store.manifest()))
        else:
            print_payments(database, store.manifest(), groupings, chosen, form)


def file(
    file_id: Annotated[str, typer.Argument(help="A file's id, as `ftc payments` gives it, or its name.")],
    save: Annotated[Path | None, typer.Option(help="Copy it, as it was fetched, to this folder or new file.")] = None,
    form: OutputFormat = Format.TABLE,
    include_personal: IncludePersonal = False,
    sample: Sample = False,
) -> None:
    """Show where a spending file came from and what became of each of its rows, or save the original."""
    from ftc_assets.cli.output import print_records, print_rows
    from ftc_assets.queries.ledger import LEDGER_TABLES, ledger_of
    from ftc_assets.queries.originals import one_file, save_original
    from ftc_assets.storage.database import connect

    store = open_store(sample)
    with connect(store, LEDGER_TABLES, include_personal=include_personal) as database:
        found = one_file(database, file_id)
        ledger = ledger_of(database, found)
    if save:
        tell(f"Wrote {save_original(store, found, save)}")
    elif form is Format.TABLE:
        print_rows(["File", found.pop("file")], [field for field in found.items() if field[1] not in (None, [])])
        if ledger:
            heading = f"Its {counted(sum(entry['rows'] for entry in ledger), 'row')}"
            entries = [(_fate(entry), entry["rows"], entry["amount"], entry["currency"]) for entry in ledger]
            print_rows([heading, "rows", "amount", "currency"], entries)
    else:
        print_records([found | {"ledger": ledger} if form is Format.JSON else found], form)


def _fate(entry: dict[str, Any]) -> str:
    if entry["superseded_by"]:
        return f"superseded by {entry['superseded_by_file']} ({entry['superseded_by']})"
    return f"left out: {entry['reason']}" if entry["reason"] else "counted"
