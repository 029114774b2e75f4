"""Times the load checks beside the rest of a second load, and `ftc doctor` beside hashing the store with one thread.

The second load has the first one's records in other bytes. For the doctor, start-up is set aside: it is the same
command on an empty store.
"""

import argparse
import os
import shutil
import tempfile
import time
import zipfile
from collections import Counter
from pathlib import Path
from unittest import mock

from benchmarks.inputs import invented
from benchmarks.invented.sizes import REAL
from benchmarks.timing import ftc, report, timed
from ftc_assets import catalogue
from ftc_assets.ingestion import turnover, update
from ftc_assets.ingestion.judgement import Judgement
from ftc_assets.ingestion.snapshots import add_files
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store

_HASH_ALL = """
import hashlib, pathlib, sys
for file in pathlib.Path(sys.argv[1]).rglob("*"):
    if file.is_file():
        hashlib.file_digest(file.open("rb"), "sha256")
"""


def load(name: str, files: list[Path], settings: Settings) -> Counter[str]:
    """The CPU seconds of the whole load, of its comparison with the last, and of the record-by-record part of that."""
    source, seconds = catalogue.SOURCES[name], Counter[str]()

    def clocked(label, function):
        def call(*arguments):
            started = time.process_time()
            result = function(*arguments)
            seconds[label] += time.process_time() - started
            return result

        return call

    def judgement(source, run, snapshot, selection, load, retention):
        # A load needs these anyway, and keeps them.
        for table in source.tables:
            retention.apply(table)
        return clocked("all checks", Judgement)(source, run, snapshot, selection, load, retention)

    add_files(Store.open(settings), source, files)
    (step,) = (step for step in catalogue.STEPS if step.name == source.load_step)
    by_record = clocked("checks by record", turnover.measure)
    with mock.patch.object(update, "Judgement", judgement), mock.patch.object(turnover, "measure", by_record):
        if error := clocked("load", run_step)(step, settings, Options(offline=True)).error:
            raise SystemExit(error)
    return seconds


def in_other_bytes(file: Path, folder: Path) -> Path:
    with zipfile.ZipFile(copy := shutil.copy(file, folder), "a") as archive:
        archive.comment = b"again"
    return Path(copy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", default=["ccew", "companies"])
    parser.add_argument("--scale", type=float, default=1, help="a multiple of the real size")
    parser.add_argument("--inputs", type=Path, help="a folder in which generated inputs are kept between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home, empty = Path(scratch, "store"), Path(scratch, "empty")
        os.environ["FTC_HOME"] = str(home)
        for name in arguments.sources:
            rows = getattr(size := REAL.times(arguments.scale), name)
            files = invented(arguments.inputs or Path(scratch), name, size)
            load(name, files, Settings.load())
            seconds = load(name, [in_other_bytes(file, Path(scratch)) for file in files], Settings.load())
            whole = seconds.pop("load")
            shares = ", ".join(f"{label} add {part / (whole - part):.1%}" for label, part in seconds.items())
            print(f"{name}, {rows:,} rows, {whole:.2f} CPU s: {shares}")
        floor = timed("-c", _HASH_ALL, home) - timed("-c", _HASH_ALL, empty)
        start_up = ftc(empty, "doctor")
        report(f"hashing {sum(file.stat().st_size for file in home.rglob('*')) / 1e6:,.0f} MB", floor)
        report("doctor", ftc(home, "doctor") - start_up, floor)
        report("doctor: start-up", start_up)


if __name__ == "__main__":
    main()
