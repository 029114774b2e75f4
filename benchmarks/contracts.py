"""Times adding and loading contract processes, beside gunzipping the same files and parsing each line with msgspec.

Start-up is set aside.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.inputs import invented
from benchmarks.invented.sizes import REAL
from benchmarks.timing import ftc, report, timed
from ftc_assets.fetching.sample import replies

_FLOOR = """
import gzip, io, sys, msgspec
for path in sys.argv[1:]:
    for line in io.BufferedReader(gzip.open(path), 2**17):
        msgspec.json.decode(line)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=REAL.contracts)
    parser.add_argument("--inputs", type=Path, help="a folder in which generated inputs are kept between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        files = invented(
            arguments.inputs or Path(scratch), "contracts", REAL.times(arguments.processes / REAL.contracts)
        )
        floor = timed("-c", _FLOOR, *files) - timed("-c", _FLOOR)
        home, run = Path(scratch, "store"), ("run", "--offline", "--only", "contracts")
        adding_little = ftc(home, "add", "contracts", replies()["contracts"][-1].file)
        ftc(home, *run)  # makes the run history
        adding = ftc(home, "add", "contracts", *files) - adding_little
        loading = ftc(home, *run) - ftc(home, *run)
    report("floor", floor)
    report("reducing and storing", adding, floor)
    report("loading", loading, floor)
    report("both", adding + loading, floor)


if __name__ == "__main__":
    main()
