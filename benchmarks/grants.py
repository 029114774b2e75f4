"""Times loading grants, against only parsing their files: python -m benchmarks.grants --grants 1000000 --files 900

Each file has the same real grants under new ids. As in the registry, most files are xlsx, and a publisher has three.
"""

import argparse
import io
import json
import tempfile
import zipfile
from itertools import cycle
from pathlib import Path

import xlsxwriter
from python_calamine import CalamineWorkbook

from benchmarks.timing import SHARED, Timing, report, timed
from ftc_assets.ingestion.collection.additions import add_files
from ftc_assets.settings import Settings
from ftc_assets.sources.grants.steps import SOURCES

_ONE_JSON_FILE_IN = 20
_FILES_OF_A_PUBLISHER = 3
_FLOOR = """
import sys, msgspec, python_calamine
for path in sys.argv[1:]:
    if path.endswith(".json"):
        msgspec.json.decode(open(path, "rb").read())
    else:
        python_calamine.CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
"""
_LOAD = """
from ftc_assets.catalogue import STEPS
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
step = next(step for step in STEPS if step.name == "grants/parsed")
assert not run_step(step, Settings.load(), Options(offline=True)).error
"""


def write_files(folder: Path, each: int, files: int) -> list[Path]:
    corpus, ids = SHARED / "corpus" / "grants", [f"360G-FILE-{number}" for number in range(each)]
    objects = cycle(json.loads((corpus / "covid-35-funders-2020-05.json").read_bytes())["grants"])
    package = json.dumps({"grants": [next(objects) | {"id": one} for one in ids]})
    workbook = _workbook(corpus / "cabinet-office-2016-17.xlsx", ids)
    paths = [folder / f"{n}.{'xlsx' if (n + 1) % _ONE_JSON_FILE_IN else 'json'}" for n in range(files)]
    for path in paths:
        if path.suffix == ".json":
            path.write_text(package.replace("360G-FILE", f"360G-{path.stem}"))
            continue
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
            for name, content in workbook.items():
                copy.writestr(name, content.replace(b"360G-FILE", f"360G-{path.stem}".encode()))
    return paths


def _workbook(real: Path, ids: list[str]) -> dict[str, bytes]:
    """The members of an xlsx file of its rows under those ids."""
    titles, *rows = CalamineWorkbook.from_path(real).get_sheet_by_index(0, load_merged_cells=False).to_python()
    with xlsxwriter.Workbook(saved := io.BytesIO(), {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([titles, *([one, *row[1:]] for one, row in zip(ids, cycle(rows)))]):
            sheet.write_row(number, 0, row)
    with zipfile.ZipFile(saved) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grants", type=int, default=1_000_000)
    parser.add_argument("--files", type=int, default=900)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        first, last, *paths = write_files(Path(scratch), arguments.grants // arguments.files, arguments.files + 2)
        floor = timed("-c", _FLOOR, *paths) - timed("-c", _FLOOR)
        settings = Settings(FTC_HOME=(home := f"{scratch}/store"))

        def load(files: list[Path]) -> Timing:
            for start in range(0, len(files), _FILES_OF_A_PUBLISHER):
                own = files[start : start + _FILES_OF_A_PUBLISHER]
                add_files(settings, SOURCES[0], own, f"Funder {start}", is_new=True)
            return timed("-c", _LOAD, FTC_HOME=home)

        alone, everything, one_more = load([first]), load(paths), load([last])
    report("floor", floor)
    report("one file in an empty store, mostly start-up", alone)
    report("loading, less that", everything - alone, floor)
    report("one more file, less that", one_more - alone)


if __name__ == "__main__":
    main()
