"""`ftc payments`."""

from typing import Annotated

import typer

from ftc_assets.cli.common import Format, OutputFormat, Sample, open_store, tell
from ftc_assets.errors import FtcError

_IN_A_TABLE = ["date", "publisher", "supplier", "amount", "currency", "file", "sheet", "row"]


def payments(
    org_id: Annotated[list[str], typer.Argument(metavar="ID", help="Any of its ids or numbers, however spelt.")],
    publisher: Annotated[str | None, typer.Option(help="Only this publisher's, by its id or name.")] = None,
    year: Annotated[int | None, typer.Option(min=1, max=9999, help="Only this calendar year's.")] = None,
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """List what government paid a body, under all its ids and names, with the file and row of each payment."""
    from ftc_assets.analysis import spending
    from ftc_assets.analysis.bodies import BODY_TABLES, one_body
    from ftc_assets.cli.output import print_rows
    from ftc_assets.storage.database import connect

    with connect(open_store(sample), [*BODY_TABLES, *spending.SPENDING_TABLES]) as database:
        body = one_body(database, " ".join(org_id))
        known = {one["publisher"]: one["name"] for one in spending.publishers(database)}
        chosen = spending.Selection(body.id, publisher and _publisher_id(publisher, known), year=year)
        rows = spending.payments(database, chosen).batches().read_all()
        totals = spending.totals(database, of=chosen).all()
    if form is Format.TABLE:
        rows = rows.select(_IN_A_TABLE)
    if len(rows) or form is not Format.TABLE:
        print_rows(rows.column_names, (list(row.values()) for row in rows.to_pylist()), form)
    paid = " and ".join(f"{one['amount']:,} {one['currency']} in {one['payments']:,} payment(s)" for one in totals)
    tell(f"{body.name or 'Unknown name'} ({body.id}): {paid or 'no payment is matched to it'}.")


def _publisher_id(typed: str, names: dict[str, str]) -> str:
    for publisher, name in names.items():
        if typed.strip().casefold() in (publisher.casefold(), name.casefold()):
            return publisher
    raise FtcError(f"There is no publisher called '{typed}'. The publishers are: {', '.join(names) or 'none yet'}.")
