"""Times adding and loading grants, against only parsing their files."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.inputs import invented
from benchmarks.invented.grants import FILES_OF_A_FUNDER, IN_A_FILE
from benchmarks.invented.sizes import REAL
from benchmarks.timing import Timing, report, timed
from ftc_assets.ingestion.collection.additions import add_files
from ftc_assets.settings import Settings
from ftc_assets.sources.grants.steps import SOURCES

_FLOOR = """
import sys, msgspec, python_calamine
for path in sys.argv[1:]:
    if path.endswith(".json"):
        msgspec.json.decode(open(path, "rb").read())
    else:
        python_calamine.CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
"""
_LOAD = """
import sys
from pathlib import Path
from benchmarks.grants import add_grants
from ftc_assets.catalogue import STEPS
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
add_grants(Path(Settings.load().store_url), list(map(Path, sys.argv[1:])))
step = next(step for step in STEPS if step.name == "grants/parsed")
assert not run_step(step, Settings.load(), Options(offline=True)).error
"""


def add_grants(home: Path, files: list[Path]) -> None:
    for start in range(0, len(files), FILES_OF_A_FUNDER):
        own = files[start : start + FILES_OF_A_FUNDER]
        add_files(Settings(FTC_HOME=str(home)), SOURCES[0], own, f"Funder {own[0].stem}", is_new=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grants", type=int, default=REAL.grants)
    parser.add_argument("--inputs", type=Path, help="a folder in which generated inputs are kept between runs")
    arguments = parser.parse_args()
    size = REAL.times((arguments.grants + 2 * IN_A_FILE) / REAL.grants)
    with tempfile.TemporaryDirectory() as scratch:
        first, last, *paths = invented(arguments.inputs or Path(scratch), "grants", size)
        floor, home = timed("-c", _FLOOR, *paths) - timed("-c", _FLOOR), Path(scratch, "store")

        def load(files: list[Path]) -> Timing:
            return timed("-c", _LOAD, *files, FTC_HOME=home)

        alone, everything, one_more = load([first]), load(paths), load([last])
    report("floor", floor)
    report("one file in an empty store, mostly start-up", alone)
    report("adding and loading, less that", everything - alone, floor)
    report("one more file, less that", one_more - alone)


if __name__ == "__main__":
    main()
