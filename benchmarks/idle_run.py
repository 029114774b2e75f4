"""Times `ftc run` when it has nothing to do, against importing Dagster: `python -m benchmarks.idle_run [STORE]`.

Without a store, it builds the sample.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import ftc, report, timed


def measure(home: Path, *options: str) -> None:
    report("the run before it", ftc(home, "run", *options))
    report("floor: import dagster", floor := timed("-c", "import dagster"))
    report("ftc run, with nothing to do", ftc(home, "run", *options), floor)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1]), "--offline") if sys.argv[1:] else measure(Path(scratch), "--sample")
