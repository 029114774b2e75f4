"""Reads the lists of names and codes that come in the ONS's zip."""

import re
from collections.abc import Iterable, Iterator

from ftc_assets.reading.files import InputFile
from ftc_assets.reading.layout import MAX_TITLE_ROWS, fold
from ftc_assets.reading.sheets import is_workbook, read_sheets
from ftc_assets.schema.places import REGIONS

_AS_AT = re.compile(r"as[ _]at[ _](\d\d)_(\d\d)", re.IGNORECASE)


def area_names(files: Iterable[InputFile]) -> dict[str, str]:
    """Each GSS code's name. Where two vintages of a list disagree, the newer wins."""
    names = dict(REGIONS)
    # The workbooks are copies of the CSV files.
    for file in sorted((file for file in files if not is_workbook(file) and file.size), key=_vintage):
        for sheet in read_sheets(file):
            names.update(_named_codes(sheet.rows))
    return names


def _vintage(file: InputFile) -> tuple[str, str]:
    dated = _AS_AT.search(file.name)
    return (dated[2], dated[1]) if dated else ("", "")


def _named_codes(rows: list[list[str]]) -> Iterator[tuple[str, str]]:
    for index, row in enumerate(rows[:MAX_TITLE_ROWS]):
        header = {fold(name): at for at, name in enumerate(row)}
        stems = [name[:-2] for name in header if name.endswith("cd") and f"{name[:-2]}nm" in header]
        for stem in stems:
            code, name = header[f"{stem}cd"], header[f"{stem}nm"]
            for cells in rows[index + 1 :]:
                if len(cells) > max(code, name) and cells[name].strip():
                    yield cells[code].strip().upper(), cells[name].strip()
        if stems:
            return
