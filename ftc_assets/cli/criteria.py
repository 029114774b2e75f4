"""The options that narrow payments and awards alike."""

from typing import Annotated

import typer

_DATE = "day, month, year or financial year"

WithWords = Annotated[str | None, typer.Option("--text", help="Only those with all these words, in any text.")]
FromDate = Annotated[str | None, typer.Option("--from", metavar="DATE", help=f"Only from the start of this {_DATE}.")]
ToDate = Annotated[str | None, typer.Option("--to", metavar="DATE", help=f"Only up to the end of this {_DATE}.")]
AtLeast = Annotated[str | None, typer.Option("--min", metavar="N", help="Only amounts of at least this, such as 25k.")]
InYear = Annotated[int | None, typer.Option("--year", min=1, max=9999, help="Only this calendar year's.")]
InFinancialYear = Annotated[
    str | None, typer.Option("--financial-year", metavar="YEAR", help="Only this year's from April, such as 2025-26.")
]
