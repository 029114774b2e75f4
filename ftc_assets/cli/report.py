"""`ftc report`."""

from pathlib import Path
from typing import Annotated

import typer

from ftc_assets.cli.common import IncludePersonal, Sample


def report(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A folder, or a name ending in .html. CSV files go beside the page.")
    ] = Path("report"),
    include_personal: IncludePersonal = False,
    sample: Sample = False,
) -> None:
    """Write the spending report: one HTML file with charts, and the tables behind them as CSV."""
    from ftc_assets.report.step import save_report
    from ftc_assets.settings import Settings
    from ftc_assets.storage.store import Store

    print(save_report(Store.open(Settings.load(sample)), output, include_personal))
