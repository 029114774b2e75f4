"""What `ftc payments` prints for a body, a group, a name or everyone, and for two years compared."""

from collections.abc import Sequence
from dataclasses import replace

from duckdb import DuckDBPyConnection

from ftc_assets.cli.common import Format, tell
from ftc_assets.cli.output import print_list, print_records
from ftc_assets.errors import FtcError, UnknownIdError
from ftc_assets.queries import spending
from ftc_assets.queries.bodies import Body, one_body
from ftc_assets.queries.comparison import Compared, Comparison
from ftc_assets.queries.formats import money
from ftc_assets.queries.group_spending import lookalikes, paid_by_member
from ftc_assets.queries.groups import Group, find_group
from ftc_assets.queries.namesakes import paid_namesakes
from ftc_assets.queries.payment_notes import PaymentSum
from ftc_assets.queries.spending import Grouping, Payee, PaymentFilter
from ftc_assets.queries.unloaded import unknown_id
from ftc_assets.storage.manifest import Manifest

_IN_A_TABLE = 'date, publisher, supplier, amount, currency, file_id, file, sheet, "row"'
_MOST_LOOKALIKES = 20


def paid_to(
    database: DuckDBPyConnection, manifest: Manifest, typed: str, group: bool, chosen: PaymentFilter
) -> PaymentFilter:
    """Narrows the payments to the body or group of that id or, if no body has it, to the names with those words."""
    try:
        who = find_group(database, typed) if group else one_body(database, typed)
    except UnknownIdError:
        if group:
            raise
        if not spending.totals(database, of=PaymentFilter(name=typed)).all():
            neither = f"No organisation has the id '{typed}', and no supplier has it in its name."
            raise unknown_id(neither, typed, manifest) from None
        return replace(chosen, name=f"{typed} {chosen.name or ''}".strip())
    if not group and typed.isalpha():
        tell(f"'{typed}' was taken as an id. For suppliers of that name, use --name {typed}.")
    return replace(chosen, payee=Payee.of(database, who))


def print_payments(
    database: DuckDBPyConnection, manifest: Manifest, by: Sequence[Grouping], chosen: PaymentFilter, form: Format
) -> None:
    """The totals, the lines or a group's members; then their sum, and what may be missing from it."""
    paid, who = PaymentSum(database, chosen), chosen.payee.who if chosen.payee else None
    if by:
        print_list(spending.totals(database, *by, of=chosen), form)
    elif isinstance(who, Group):
        print_records(paid_by_member(database, who, chosen), form)
    else:
        lines = spending.payments(database, chosen)
        print_list(replace(lines, columns=_IN_A_TABLE) if form is Format.TABLE else lines, form)
    nothing = "no payment is matched to it" if chosen.payee and not chosen.payee.matched else "none fits"
    tell(f"{', '.join([_heading(who), *chosen.phrases()])}: {paid.in_words or nothing}.", *paid.notes(manifest))
    if isinstance(who, Body) and (namesakes := paid_namesakes(database, who)):
        tell("Other bodies of that name were paid: " + "; ".join(f"{one['name']} ({one['id']})" for one in namesakes))
    if isinstance(who, Group) and (alike := lookalikes(database, who)):
        tell("These unmatched names look like the group's. Each counts once `ftc review NAME` gives it a member:")
        tell(*(f"  {one['supplier']} ({money(one['value'] or 0)} in all)" for one in alike[:_MOST_LOOKALIKES]))
        if len(alike) > _MOST_LOOKALIKES:
            tell(f"  and {len(alike) - _MOST_LOOKALIKES:,} smaller ones")


def print_comparison(comparison: Comparison, by: Sequence[Grouping], ranks_groups: bool, form: Format) -> None:
    """A row for each supplier, which for one group means each member; or for each publisher, or each group."""
    if list(by) not in ([], ["supplier"], ["publisher"]):
        raise FtcError("A comparison is by supplier or by publisher.")
    payee: Compared = "group" if ranks_groups else "supplier"
    print_list(comparison.changes("publisher" if "publisher" in by else payee), form)
    tell(*comparison.notes())


def _heading(who: Body | Group | None) -> str:
    if isinstance(who, Group):
        return f"The group of {who.name}"
    return f"{who.name or 'Unknown name'} ({', '.join(who.ids)})" if who else "Payments"
