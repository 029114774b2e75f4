"""`ftc payments` and `ftc file`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ftc_assets.cli.common import Format, IncludePersonal, OutputFormat, Sample, open_store, tell
from ftc_assets.cli.gaps import tell_gaps
from ftc_assets.cli.groups import print_group_payments
from ftc_assets.wording import counted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from ftc_assets.queries.bodies import Body
    from ftc_assets.queries.spending import PaymentFilter

_IN_A_TABLE = 'date, publisher, supplier, amount, currency, file_id, file, sheet, "row"'


class By(StrEnum):
    PUBLISHER = "publisher"
    SUPPLIER = "supplier"
    YEAR = "year"
    QUARTER = "quarter"
    MONTH = "month"


def payments(
    org_id: Annotated[
        list[str] | None, typer.Argument(metavar="ID", help="Any of its ids or numbers, however spelt.")
    ] = None,
    group: Annotated[
        bool, typer.Option("--group", help="Add up the body and all that it owns today. With no ID, rank the groups.")
    ] = False,
    by: Annotated[
        list[By] | None, typer.Option(case_sensitive=False, help="Give totals by this. May be repeated.")
    ] = None,
    publisher: Annotated[str | None, typer.Option(help="Only this publisher's, by id, name or abbreviation.")] = None,
    year: Annotated[int | None, typer.Option(min=1, max=9999, help="Only this calendar year's.")] = None,
    form: OutputFormat = Format.TABLE,
    include_personal: IncludePersonal = False,
    sample: Sample = False,
) -> None:
    """List or add up what government paid a body under all its ids and names, with each payment's file and row."""
    from dataclasses import replace

    from ftc_assets.cli.output import print_batches
    from ftc_assets.queries import spending
    from ftc_assets.queries.bodies import BODY_TABLES, one_body
    from ftc_assets.queries.originals import publisher_id
    from ftc_assets.settings import Settings
    from ftc_assets.storage.database import connect

    if not (org_id or group):
        raise typer.BadParameter("Give an ID, or --group to rank the groups.")
    store, typed = open_store(sample), " ".join(org_id or ())
    with connect(store, [*BODY_TABLES, *spending.SPENDING_TABLES], include_personal=include_personal) as database:
        payer = publisher and publisher_id(database, Settings.load(sample), publisher)
        chosen = spending.PaymentFilter(publisher=payer, year=year)
        if group:
            return print_group_payments(store, typed, [one.value for one in by or ()], chosen, form)
        body = one_body(database, typed)
        chosen = replace(chosen, payee=spending.Payee.of(database, body.ids))
        if by:
            listing = spending.totals(database, *dict.fromkeys(one.value for one in by), of=chosen)
        else:
            listing = spending.payments(database, chosen)
            listing = replace(listing, columns=_IN_A_TABLE) if form is Format.TABLE else listing
        print_batches(listing.batches(), form)
        _sum_up(database, body, chosen)


def _sum_up(database: "DuckDBPyConnection", body: "Body", chosen: "PaymentFilter") -> None:
    """The total, and what may be missing from it."""
    from ftc_assets.queries import spending
    from ftc_assets.queries.formats import money
    from ftc_assets.queries.namesakes import paid_namesakes

    groups = spending.totals(database, "publisher", of=chosen).all()
    paid = " and ".join(
        f"{money(total['amount'], total['currency'])} in {counted(total['payments'], 'payment')}"
        for total in spending.rolled_up(groups)
    )
    tell(f"{body.name or 'Unknown name'} ({', '.join(body.ids)}): {paid or 'no payment is matched to it'}.")
    if not groups and (namesakes := paid_namesakes(database, body)):
        tell("Other bodies of that name were paid: " + "; ".join(f"{one['name']} ({one['id']})" for one in namesakes))
    if chosen.payee and chosen.payee.doubtful:
        names = "; ".join(match["supplier"] for match in chosen.payee.doubtful)
        tell(f"Payments to these may be its too, and count once `ftc review NAME` accepts them: {names}")
    tell_gaps(database, chosen, groups)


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
