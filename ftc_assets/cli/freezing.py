"""`ftc freeze`."""

from pathlib import Path
from typing import Annotated

import typer

from ftc_assets.cli.common import IncludePersonal, Sample, open_store, tell


def freeze(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    include_personal: IncludePersonal = False,
    sample: Sample = False,
) -> None:
    """Save every table as it stands, without personal data, as a version to cite or to hand on."""
    from ftc_assets.queries.freezing import freeze

    citation = freeze(open_store(sample), folder, include_personal)
    tell(f"Wrote {folder}. Open it with ftc_assets.connect({str(folder)!r}), and cite it as:")
    print(citation)
