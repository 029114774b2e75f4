"""Times `ftc run --offline --only SOURCE` on full-size inputs, beside pyarrow streaming the same files to Parquet.

Start-up is set aside: for ftc, the same command with nothing to do; for the floor, the same program with no files.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.inputs import GENERATED_REGISTERS, register_editions
from benchmarks.invented.sizes import REAL
from benchmarks.timing import ftc, report, timed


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
    parser.add_argument("sources", nargs="*", default=GENERATED_REGISTERS)
    parser.add_argument("--scale", type=float, default=1, help="a multiple of the real size")
    parser.add_argument("--inputs", type=Path, help="a folder in which generated inputs are kept between runs")
    parser.add_argument("--again", action="store_true", help="also time a later load")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for source in arguments.sources:
            rows = int(getattr(REAL, source) * arguments.scale)
            for label, files in register_editions(arguments.inputs or Path(scratch), source, rows).items():
                compare(label, source, files, arguments.again)
        report("ftc --help", ftc(Path(scratch), "--help"))


if __name__ == "__main__":
    main()
