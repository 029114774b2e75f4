"""Reading real spending files beside pandas, and loading many invented ones."""

import argparse
import csv
import gc
import os
import random
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import duckdb
import pandas as pd
from python_calamine import CalamineError

from benchmarks.real_files import CORPUS, listed
from benchmarks.timing import Timing, ftc, report, timed
from ftc_assets.errors import UnreadableFileError
from ftc_assets.reading.files import InputFile
from ftc_assets.reading.sheets import is_workbook
from ftc_assets.sources.spending.reader import read_return

PAYMENTS_A_FILE = 300
RUN = ("run", "spending", "--offline", "--only")
HEADER = ["Department family", "Entity", "Date", "Expense type", "Expense area", "Supplier", "Transaction number"]
PANDAS_READ = "import sys, pathlib, pandas\nfor path in pathlib.Path(sys.argv[1]).glob('*/*'): pandas.read_csv(path)"


def with_pandas(path: Path) -> None:
    with suppress(ValueError, CalamineError), warnings.catch_warnings(action="ignore"):
        if is_workbook(InputFile.at(path)):
            pd.read_excel(path, sheet_name=None, engine="calamine")
        else:
            pd.read_csv(path, encoding="latin-1", on_bad_lines="skip", low_memory=False)


def with_the_reader(path: Path) -> None:
    with suppress(UnreadableFileError):
        read_return(InputFile.at(path))


def time_reading(read: Callable[[Path], None], paths: list[Path]) -> Timing:
    """One pass, as in a parsing process that has started: its imports are done, and frozen out of collections."""
    read(paths[0])
    gc.freeze()
    wall, cpu = time.perf_counter(), time.process_time()
    for path in paths:
        read(path)
    return Timing(time.perf_counter() - wall, time.process_time() - cpu, 0)


def read_corpus() -> None:
    for folder in ("spending", "councils"):
        files = listed(f"{folder}/*/*")
        paths = [CORPUS / file for file in files if (CORPUS / file).exists()]
        print(f"{len(paths)} of the {len(files)} real files of {folder} are here: see docs/reproducing.md")
        if not paths:
            continue
        floor = time_reading(with_pandas, paths)
        report(f"pandas with calamine reads {len(paths)} real files", floor)
        report("the reader reads them, with the ledger", time_reading(with_the_reader, paths), floor)


def write_return(path: Path, number: int) -> int:
    """Returns its total in pence. Each tenth file repeats the one before, in another order."""
    original = number - (number % 10 == 9)
    chance = random.Random(original)
    month = f"{original % 12 + 1:02}/{2010 + original // 12 % 16}"
    amounts = [chance.randrange(-(10**6), 10**8) for _ in range(PAYMENTS_A_FILE)]
    rows = [
        [
            *("Department", f"Agency {original // 192}", f"{chance.randint(1, 28):02}/{month}"),
            *(f"Type {chance.randrange(80)}", f"Area {chance.randrange(40)}"),
            *(f"SUPPLIER {chance.randrange(50_000)} LIMITED", original * 1000 + line, f"£{pence / 100:,.2f}"),
        ]
        for line, pence in enumerate(amounts)
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[*HEADER, "Amount"], *(rows if original == number else reversed(rows))])
    return sum(amounts) if original == number else 0


def load(scratch: Path, files: int, publishers: int) -> None:
    home, inputs, pence = scratch / f"store-{files}", scratch / f"files-{files}", 0
    for number in range(files):
        folder = inputs / f"publisher-{number * publishers // files}"
        folder.mkdir(parents=True, exist_ok=True)
        pence += write_return(folder / f"{number}.csv", number)
    for folder in inputs.iterdir():
        ftc(home, "add", "spending", *folder.iterdir(), "--publisher", folder.name)
    floor = timed("-c", PANDAS_READ, inputs)
    report(f"pandas reads {files:,} files", floor)
    report(f"ftc run loads {files * PAYMENTS_A_FILE:,} lines", ftc(home, *RUN), floor)
    pence += write_return(scratch / "new.csv", files * 10)
    ftc(home, "add", "spending", scratch / "new.csv", "--publisher", "publisher-0")
    report("ftc run loads one more file", ftc(home, *RUN))
    report("ftc run finds nothing new", ftc(home, *RUN))
    check_total(home, pence)


def check_total(home: Path, pence: int) -> None:
    export = home / "payments.parquet"
    ftc(home, "export", "payment", export)
    (loaded,) = duckdb.execute("SELECT sum(amount) * 100 FROM read_parquet(?)", [str(export)]).fetchall()[0]
    if loaded != pence:
        raise SystemExit(f"The payments add up to {loaded} pence, not {pence}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10_000, help="A quarter of this is loaded too, to show growth.")
    parser.add_argument("--publishers", type=int, default=5)
    options = parser.parse_args()
    read_corpus()
    print(f"Memory is the largest process's. Each of up to {os.cpu_count()} parsing processes holds only a few files.")
    with tempfile.TemporaryDirectory() as scratch:
        for files in (options.files // 4, options.files):
            # A repeat must fall to the same publisher as its original.
            load(
                Path(scratch), max(1, files // (10 * options.publishers)) * 10 * options.publishers, options.publishers
            )


if __name__ == "__main__":
    main()
