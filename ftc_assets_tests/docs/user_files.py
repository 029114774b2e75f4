"""The files that a documented command takes for granted. What each holds follows from its place in the command."""

import shutil
from itertools import pairwise
from pathlib import Path

import pandas as pd

from ftc_assets.fetching.sample import replies
from ftc_assets_tests.sources.spending.files import HEADER, payment

_DATA = {".csv", ".json", ".ods", ".xlsx", ".zip"}


def provide(arguments, home):
    """Make, in the current folder, whichever of the files that this `ftc` command reads do not exist."""
    files = [Path(word) for before, word in pairwise(arguments) if Path(word).suffix in _DATA and before != "--output"]
    for position, file in enumerate(files):
        if file.exists():
            continue
        match arguments:
            case ["add" | "parse", "spending", *_]:
                _save(pd.DataFrame([payment(15, "Acme", 30_000, month=4 + position)], columns=HEADER), file)
            case ["add" | "parse", source, *_]:
                file.write_bytes(sorted(replies()[source], key=lambda reply: not reply.main)[position].body())
            case ["match", *_]:
                _save(_grantees(dict(pairwise(arguments))), file)
            case ["funding", "import", *_]:
                shutil.copyfile(next(home.glob("published/**/parquet_data.zip")), file)


def _grantees(options):
    """It also serves as a list to match against."""
    rows = {"id": ["9000001", ""], "name": ["Wessex Givers", "Harbour Rescue Deal"], "postcode": ["", "CT14 9ZA"]}
    flags = {"id": "--id-column", "name": "--column", "postcode": "--postcode-column"}
    return pd.DataFrame({options.get(flags[column], column): values for column, values in rows.items()})


def _save(frame, file):
    (frame.to_csv if file.suffix == ".csv" else frame.to_excel)(file, index=False)
