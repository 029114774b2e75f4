"""Times reading a snapshot of persons with significant control, beside unzipping it. Start-up is set aside."""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.inputs import invented
from benchmarks.invented.companies import company_numbers
from benchmarks.invented.dice import joined
from benchmarks.invented.names import company_names
from benchmarks.invented.ownership import IN_A_PART
from benchmarks.invented.sizes import REAL
from benchmarks.timing import ftc, opened, report, timed
from ftc_assets.schema.organisations import COMPANY
from ftc_assets.settings import Settings
from ftc_assets.sources.ownership.steps import SOURCE, STEPS
from ftc_assets.sources.ownership.tables import SECTIONS
from ftc_assets.storage.database import records
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.store import Store

_UNZIP = """
import subprocess, sys, tempfile, zipfile
for path in sys.argv[2:]:
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
        if program := sys.argv[1]:
            subprocess.run([program, "-q", path, "-d", folder], check=True)
        else:
            archive.extractall(folder)
"""
_RUN_STEPS = """
import sys
from ftc_assets.catalogue import STEPS
from ftc_assets.pipeline.attempt import rebuild
from ftc_assets.settings import Settings
sys.exit(rebuild([step for step in STEPS if step.name in sys.argv], Settings.load()))
"""


def publish_companies(home: Path, count: int) -> None:
    companies = pa.table({"id": joined("GB-COH-", company_numbers(np.arange(count))), "name": company_names(count, 0)})
    draft = Draft("", tables={COMPANY: [COMPANY.conform(companies)]})
    Store.open(Settings(FTC_HOME=str(home))).update("companies/parsed", lambda _: draft)


def time_sections(home: Path) -> None:
    """The queries that groups add to a body's page, before the site has made its indexed copies."""
    with opened(home) as database:
        for label, order in (("largest group", "below DESC"), ("a small group", "below = 3 DESC, org_id DESC")):
            ((org_id, below),) = database.sql(
                f"SELECT org_id, below FROM group_member ORDER BY {order} LIMIT 1"
            ).fetchall()
            started = time.process_time()
            for section in SECTIONS * 5:
                records(database, section.query.replace("$ids", f"('{org_id}')"))
            print(f"page sections, {label} ({below + 1:,} members): {(time.process_time() - started) * 200:.0f} CPU ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=32, help="32 make 16 million lines")
    parser.add_argument("--inputs", type=Path, help="a folder in which generated inputs are kept between runs")
    arguments = parser.parse_args()
    size = REAL.times(arguments.parts * IN_A_PART / REAL.ownership)
    with tempfile.TemporaryDirectory() as scratch:
        parts, home = invented(arguments.inputs or Path(scratch), "ownership", size), Path(scratch, "store")
        floor = timed("-c", _UNZIP, "", *parts)
        report("floor: unzipping with Python's zipfile", floor)
        if program := shutil.which("unzip"):
            report("unzipping with the unzip program", timed("-c", _UNZIP, program, *parts), floor)
        start_up = timed("-c", _RUN_STEPS, FTC_HOME=home)
        report("reducing the parts", ftc(home, "add", SOURCE.name, *parts) - start_up, floor)
        publish_companies(home, size.companies)
        for step in (SOURCE.load_step, "matching/psc_snapshot", *(step.name for step in STEPS)):
            report(step, timed("-c", _RUN_STEPS, step, FTC_HOME=home) - start_up, floor)
        time_sections(home)


if __name__ == "__main__":
    main()
