"""Times `ftc run` when it has nothing to do, against importing Dagster: `python -m benchmarks.idle_run [STORE]`.

Without a store, it builds the sample. That always lists its spending again, so it is also timed without.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import ftc, report, timed


def measure(home: Path, *runs: str) -> None:
    report("the run before", ftc(home, "run", *runs[0].split()))
    report("floor: import dagster", floor := timed("-c", "import dagster"))
    for arguments in runs:
        report(f"ftc run {arguments}", ftc(home, "run", *arguments.split()), floor)


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(Path(sys.argv[1]), "--offline")
    else:
        with TemporaryDirectory() as scratch:
            measure(Path(scratch), "--sample", "registers funding --sample")
