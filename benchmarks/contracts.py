"""Times adding and loading contract processes, beside gunzipping the same files and parsing each line with msgspec.

The processes are the corpus's compiled releases, repeated with other ids, suppliers and values. Start-up is set aside.
"""

import argparse
import gzip
import re
import tempfile
from itertools import cycle
from pathlib import Path

from benchmarks.timing import SHARED, Timing, ftc, report, timed

_FLOOR = """
import gzip, io, sys, msgspec
for path in sys.argv[1:]:
    for line in io.BufferedReader(gzip.open(path), 2**17):
        msgspec.json.decode(line)
"""
_SHARES = {"made-cf-compiled-2025.jsonl.gz": 0.75, "made-fts-compiled.jsonl.gz": 0.25}
_ROUNDS_OF_NAMES = 500


def write_processes(model: Path, target: Path, count: int) -> None:
    lines = gzip.decompress(model.read_bytes()).replace(b"%", b"%%").splitlines(keepends=True)
    marks = (
        (rb'("ocid": "[^"]*)', rb"\1-%(process)d"),
        (rb'("name": "[^"]*)', rb"\1 %(name)d"),
        (rb'("amount": \d+)[\d.]*', rb"\1.%(pence)02d"),
    )
    for pattern, mark in marks:
        lines = [re.sub(pattern, mark, line) for line in lines]
    with gzip.open(target, "wb", compresslevel=3) as file:
        for number, line in zip(range(count), cycle(lines)):
            turn = number // len(lines)
            file.write(line % {b"process": number, b"name": turn % _ROUNDS_OF_NAMES, b"pence": turn % 100})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=750_000)
    parser.add_argument("--inputs", type=Path, help="a folder in which generated inputs are kept between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        files = [(arguments.inputs or Path(scratch)) / f"{arguments.processes}-{name}" for name in _SHARES]
        for file, (name, share) in zip(files, _SHARES.items(), strict=True):
            if not file.exists():
                write_processes(SHARED / "corpus" / "contracts" / name, file, int(arguments.processes * share))
        floor = timed("-c", _FLOOR, *files) - timed("-c", _FLOOR)
        home, run = Path(scratch, "store"), ("run", "--offline", "--only", "contracts")
        adding_little = ftc(home, "add", "contracts", SHARED / "corpus" / "contracts" / "cf-page-limit-1.json")
        ftc(home, *run)  # makes the run history
        adding = ftc(home, "add", "contracts", *files) - adding_little
        loading = ftc(home, *run) - ftc(home, *run)
    report("floor", floor)
    report("reducing and storing", adding, floor)
    report("loading", loading, floor)
    both = Timing(adding.wall + loading.wall, adding.cpu + loading.cpu, max(adding.peak_mb, loading.peak_mb))
    report("both", both, floor)


if __name__ == "__main__":
    main()
