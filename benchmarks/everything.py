"""Times `ftc run --offline registers` on every register at full size, beside pyarrow streaming the same files.

It then times a run with nothing changed, and `ftc show` and `ftc search`. Start-up is included throughout. The three
large registers and the postcodes are generated. The small sources are the corpus's real files, and the floor leaves
them out.
"""

import argparse
import tempfile
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from benchmarks.registers import FULL_SIZE, editions, scaled_inputs
from benchmarks.timing import SHARED, ftc, report, timed
from ftc_assets import clock
from ftc_assets.settings import Settings
from ftc_assets.storage.database import connect
from ftc_assets.storage.store import Store

POSTCODES = 2_700_000
REAL_FILES = {
    "casc": "casc/cascs.csv",
    "ccni": "ccni/charitydetails_test.csv",
    "gor": "gor/govuk-organisations-*.json",
    "grid": "grid/ror-v2*.json",
    "hesa": "hesa/Provider*.csv",
    **dict.fromkeys(["lae", "lani", "las", "pla"], "local_authorities/uk_local_authorities_future.csv"),
    "mutuals": "mutuals/SocietyList-rows-*.csv",
    "nhsods": "nhsods/e*-2026.csv",
    "rsl": "rsl/*.xlsx",
    "schools_scotland": "schools_scotland/*.xlsx",
    "schools_wales": "schools_wales/*.ods",
    "links": "links/*.csv",
    "orgid": "orgid/download-*.json",
}

Files = dict[str, list[Path]]


def generated_files(inputs: Path, scale: float) -> Files:
    files = {name: next(iter(editions(name, scaled_inputs(inputs, name, scale)).values())) for name in FULL_SIZE}
    release = inputs / "postcodes/NSPL_AUG_2026.zip"
    if not release.exists():
        with tempfile.TemporaryDirectory() as home:
            add(Path(home), files)
            ftc(Path(home), "run", "--offline", "--only", *files)
            timed("-m", "benchmarks.scaled_postcodes", int(POSTCODES * scale), release, FTC_HOME=home)
    return {**files, "postcodes": [release]}


def add(home: Path, files: Files) -> None:
    for source, paths in files.items():
        ftc(home, "add", source, *paths)


def data_files(home: Path) -> set[Path]:
    return set((home / "datasets").rglob("*.*"))


def step_times(store: Store, started: datetime) -> list[tuple[float, str]]:
    """Steps run one at a time, so each took about as long as its dataset followed the one before."""
    datasets = store.manifest().datasets
    published = [
        (started, ""),
        *sorted((data.published_at, name) for name, data in datasets.items() if not data.added_for),
    ]
    return sorted(
        (((end - start).total_seconds(), name) for (start, _), (end, name) in pairwise(published)), reverse=True
    )


def measure(home: Path, generated: Files) -> None:
    real = {name: sorted((SHARED / "corpus").glob(files)) for name, files in REAL_FILES.items()}
    add(home, {**generated, **real})
    floor = timed("-m", "benchmarks.floors", *(path for paths in generated.values() for path in paths))
    report("floor", floor)
    started = clock.now()
    report("everything", ftc(home, "run", "--offline", "registers"), floor)
    store = Store.open(Settings(FTC_HOME=str(home)))
    for seconds, step in step_times(store, started)[:6]:
        print(f"  {step:<42}{seconds:7.2f} s")
    written = data_files(home)
    report("again, with nothing changed", ftc(home, "run", "--offline", "registers"))
    print(f"  files written by the second run: {len(data_files(home) - written)}")

    with connect(store) as database:
        for rows in ("organisation", "organisation WHERE location IS NOT NULL", "company", "postcode"):
            print(f"  {rows}: {database.sql(f'SELECT count(*) FROM {rows}').fetchall()[0][0]:,}")
        sought = [
            database.sql(f"SELECT id, name FROM {table} ORDER BY hash(id) LIMIT 1").fetchall()[0]
            for table in ("organisation", "company")
        ]
    for org_id, name in sought:
        report(f"ftc show {org_id}", ftc(home, "show", org_id))
        report(f"ftc search {name:.30}", ftc(home, "search", name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="a fraction of full size")
    parser.add_argument("--inputs", type=Path, help="a folder in which generated inputs are kept between runs")
    parser.add_argument("--keep", type=Path, help="a new folder in which to build the store, and leave it")
    arguments = parser.parse_args()
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists already")
    with tempfile.TemporaryDirectory() as scratch:
        generated = generated_files(arguments.inputs or Path(scratch), arguments.scale)
        measure(arguments.keep or Path(scratch, "store"), generated)


if __name__ == "__main__":
    main()
