"""Times `ftc run --offline --only SOURCE` on full-size inputs, beside pyarrow streaming the same files to Parquet.

Start-up is set aside: for ftc, the same command with nothing to do; for the floor, the same program with no files.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.timing import SHARED, ftc, report, timed

FULL_SIZE = {"ccew": 397_564, "companies": 5_711_779, "schools_gias": 52_000}
CCEW_TABLES = ("charity", "charity_other_names", "charity_governing_document")


def scaled_inputs(folder: Path, source: str, scale: float) -> Path:
    if not (folder / source).exists():
        timed(SHARED / "tools/scale_up.py", source, int(FULL_SIZE[source] * scale), folder / source)
    return folder / source


def editions(source: str, folder: Path) -> dict[str, list[Path]]:
    if source != "ccew":
        return {source: sorted(file for file in folder.iterdir() if file.suffix != ".html")}
    return {
        f"ccew, {edition}": [folder / edition / f"publicextract.{table}.zip" for table in CCEW_TABLES]
        for edition in ("txt", "json")
    }


def compare(label: str, source: str, files: list[Path], again: bool) -> None:
    floor = timed("-m", "benchmarks.floors", *files) - timed("-m", "benchmarks.floors")
    with tempfile.TemporaryDirectory() as folder:
        home, run = Path(folder), ("run", "--offline", "--only", source)
        ftc(home, "run", "--offline", "--only", "registers")  # makes the run history
        ftc(home, "add", source, *files)
        first, start_up = ftc(home, *run), ftc(home, *run)
        report(f"{label}: floor", floor)
        report(f"{label}: first load", first - start_up, floor)
        if again:
            report(f"{label}: compared with a full history", ftc(home, *run, "--fresh") - start_up, floor)
        report(f"{label}: start-up", start_up)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", default=list(FULL_SIZE))
    parser.add_argument("--scale", type=float, default=1, help="a fraction of full size")
    parser.add_argument("--inputs", type=Path, help="a folder in which generated inputs are kept between runs")
    parser.add_argument("--again", action="store_true", help="also time a later load")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for source in arguments.sources:
            folder = scaled_inputs(arguments.inputs or Path(scratch), source, arguments.scale)
            for label, files in editions(source, folder).items():
                compare(label, source, files, arguments.again)
        report("ftc --help", ftc(Path(scratch), "--help"))


if __name__ == "__main__":
    main()
