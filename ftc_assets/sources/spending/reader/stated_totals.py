"""Checks a file's payments against the total that its publisher gives."""

from decimal import Decimal

from ftc_assets.sources.spending.reader.amounts import as_pounds
from ftc_assets.sources.spending.reader.ledger import Reason
from ftc_assets.sources.spending.reader.lines import Lines
from ftc_assets.sources.spending.reader.sums import rounding


def check_stated_total(tables: list[Lines], notes: list[str]) -> tuple[Decimal | None, bool | None]:
    """The total and whether it agrees. It may be given as one row, one for each table, or one for each group."""
    totals = [amount for lines in tables for amount in lines.amounts_left_out(Reason.TOTAL)]
    subtotals = [amount for lines in tables for amount in lines.amounts_left_out(Reason.SUBTOTAL)]
    stated = {lines: max(own, key=abs) for lines in tables if (own := lines.amounts_left_out(Reason.TOTAL))}
    counted, slack = sum(lines.total for lines in tables), rounding(sum(len(lines.kept) for lines in tables))
    sums = [sum(amounts) for amounts in (list(stated.values()), subtotals, totals + subtotals) if amounts]
    for total in (*totals, *subtotals, *sums):
        if abs(total - counted) <= slack:
            return as_pounds(total), True
    wrong = {lines: total for lines, total in stated.items() if abs(total - lines.total) > slack}
    for lines, total in wrong.items():
        where = f" on sheet {lines.sheet!r}" if len(tables) > 1 and lines.sheet else ""
        given, paid = as_pounds(total), as_pounds(lines.total)
        notes.append(f"It gives a total of {given:,}{where} that its rows do not add up to: they make {paid:,}.")
    return as_pounds(sum(stated.values())) if len(stated) == len(tables) else None, False if wrong else None
