"""What `ftc payments` prints for a body, a name or everyone, and for two years compared."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ftc_assets.cli.common import Format, tell
from ftc_assets.errors import FtcError, UnknownIdError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from ftc_assets.queries.bodies import Body
    from ftc_assets.queries.listing import RowList
    from ftc_assets.queries.spending import Grouping, PaymentFilter

_IN_A_TABLE = 'date, publisher, supplier, amount, currency, file_id, file, sheet, "row"'


def print_payments(
    database: "DuckDBPyConnection", typed: str, by: Sequence["Grouping"], chosen: "PaymentFilter", form: Format
) -> None:
    """The lines or totals; then their sum, and what may be missing from it."""
    from ftc_assets.queries import spending
    from ftc_assets.queries.namesakes import paid_namesakes
    from ftc_assets.queries.payment_notes import in_all, payment_notes

    body, chosen = _paid_to(database, typed, chosen)
    listing = spending.totals(database, *by, of=chosen) if by else spending.payments(database, chosen)
    _print(replace(listing, columns=_IN_A_TABLE) if form is Format.TABLE and not by else listing, form)
    by_publisher = spending.totals(database, "publisher", of=chosen).all()
    whose = f"{body.name or 'Unknown name'} ({', '.join(body.ids)})" if body else "Payments"
    nothing = "no payment is matched to it" if chosen.payee and not chosen.payee.matched else "none fits"
    tell(f"{', '.join([whose, *chosen.phrases()])}: {in_all(by_publisher) or nothing}.")
    if body and not by_publisher and (namesakes := paid_namesakes(database, body)):
        tell("Other bodies of that name were paid: " + "; ".join(f"{one['name']} ({one['id']})" for one in namesakes))
    if body and typed.isalpha():
        tell(f"'{typed}' was taken as an id. For suppliers of that name, use --name {typed}.")
    if chosen.payee and chosen.payee.doubtful:
        names = "; ".join(match["supplier"] for match in chosen.payee.doubtful)
        tell(f"Payments to these may be its too, and count once `ftc review NAME` accepts them: {names}")
    for note in payment_notes(database, chosen, by_publisher):
        tell(note)


def print_comparison(
    database: "DuckDBPyConnection",
    typed: str,
    group: bool,
    by: Sequence["Grouping"],
    chosen: "PaymentFilter",
    years: tuple[str, str],
    form: Format,
) -> None:
    """A row for each supplier, which for one group means each member; or for each publisher, or each group."""
    from ftc_assets.queries.comparison import Compared, Comparison
    from ftc_assets.queries.groups import find_group
    from ftc_assets.queries.spending import Payee

    if list(by) not in ([], ["supplier"], ["publisher"]):
        raise FtcError("A comparison is by supplier or by publisher.")
    if group and typed:
        chosen = replace(chosen, payee=Payee.of(database, find_group(database, typed).ids))
    else:
        _, chosen = _paid_to(database, typed, chosen)
    comparison = Comparison.typed(database, chosen, *years)
    payee: Compared = "group" if group and not typed else "supplier"
    _print(comparison.changes("publisher" if "publisher" in by else payee), form)
    tell("\n".join(comparison.notes()))


def _paid_to(
    database: "DuckDBPyConnection", typed: str, chosen: "PaymentFilter"
) -> tuple["Body | None", "PaymentFilter"]:
    """Narrows the payments to the body that has that id or, if none has, to the names that have those words."""
    from ftc_assets.queries import spending
    from ftc_assets.queries.bodies import one_body

    if not typed:
        return None, chosen
    try:
        body = one_body(database, typed)
    except UnknownIdError:
        if not spending.totals(database, of=spending.PaymentFilter(name=typed)).all():
            raise UnknownIdError(f"No organisation has the id '{typed}', and no supplier has it in its name.") from None
        return None, replace(chosen, name=f"{typed} {chosen.name or ''}".strip())
    return body, replace(chosen, payee=spending.Payee.of(database, body.ids))


def _print(listing: "RowList", form: Format) -> None:
    from ftc_assets.cli.output import MOST_TABLE_ROWS, print_batches, print_records

    if form is Format.TABLE:
        # Asking for only what a table shows spares a sort of every line.
        print_records(listing.page(MOST_TABLE_ROWS + 1))
    else:
        print_batches(listing.batches(), form)
