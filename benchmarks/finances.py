"""Times loading the Charity Commission's further extracts, beside pyarrow copying them, and then a body's page.

The inputs are the corpus's real rows, repeated under new charity numbers and with varied amounts.
"""

import argparse
import random
import statistics
import tempfile
import time
import zipfile
from pathlib import Path

from fastapi.testclient import TestClient

from benchmarks.timing import SHARED, ftc, report, timed
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
from ftc_assets.sources.finances.summary import SUMMARY
from ftc_assets.storage.store import Store
from ftc_assets.web.app import create_app
from ftc_assets.web.copies import Copies

CORPUS = SHARED / "corpus"
REAL_RETURNS, CORPUS_RETURNS = 1_246_861, 741
"""Rows in the history of returns. The other files keep the proportions that they have in the corpus."""
TABLES = (
    *("annual_return_history", "annual_return_parta", "annual_return_partb"),
    *("classification", "area_of_operation", "policy", "event_history"),
)
PAGES = 40


def scaled(name: str, copies: int, folder: Path) -> Path:
    member, chance = f"publicextract.{name}.txt", random.Random(0)
    with zipfile.ZipFile(CORPUS / "ccew" / f"publicextract.{name}.zip") as real:
        header, *rows = (line.split("\t") for line in real.read(member).decode("utf-8-sig").split("\r\n") if line)
    numbers = [header.index("organisation_number"), header.index("registered_charity_number")]
    shared = [at for at, column in enumerate(header) if "company" in column]
    amounts = [at for at, column in enumerate(header) if column.startswith(("total_", "income_", "reserves", "funds"))]
    # A company number would join every copy of a charity into one body.
    rows = [["" if at in shared else cell for at, cell in enumerate(row)] for row in rows if len(row) == len(header)]
    path = folder / f"publicextract.{name}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, archive.open(member, "w") as out:
        out.write("\t".join(header).encode() + b"\r\n")
        for copy in range(1, copies + 1):
            lines = [list(row) for row in rows]
            for row in lines:
                for at in numbers:
                    row[at] = f"{copy}{row[at]:0>7}"
                for at in (at for at in amounts if row[at] not in ("", "0")):
                    row[at] = str(int(row[at]) + chance.randrange(10_000))
            out.write("".join("\t".join(row) + "\r\n" for row in lines).encode())
    return path


def page_times(home: Path, folder: Path) -> list[float]:
    """CPU milliseconds for each of some charities that have returns, once the site has made its indexed copies."""
    store = Store.open(Settings(FTC_HOME=str(home)))
    app = create_app(store)
    edition, copies = app.state.editions.current, Copies(store, folder)
    while edition.copy_a_table(copies):
        pass
    chosen = (
        f"SELECT id FROM linked_body WHERE id IN (SELECT org_id FROM finance_return) ORDER BY hash(id) LIMIT {PAGES}"
    )
    site, times = TestClient(app, base_url="http://localhost"), []
    for (org_id,) in edition.cursor().execute(chosen).fetchall():
        started = time.process_time()
        site.get(f"/orgid/{org_id}").raise_for_status()
        times.append(1000 * (time.process_time() - started))
    return times[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="a multiple of the real size")
    parser.add_argument("--again", action="store_true", help="also time a later load")
    parser.add_argument("--page", action="store_true", help="also load as many charities, and time their pages")
    arguments = parser.parse_args()
    copies = round(arguments.scale * REAL_RETURNS / CORPUS_RETURNS)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = [scaled(f"charity_{table}", copies, folder) for table in TABLES]
        floor = timed("-m", "benchmarks.floors", *files) - timed("-m", "benchmarks.floors")
        home, run = folder / "store", ("run", "--offline", "--only", "ccew_finances")
        ftc(home, "run", "--offline", "--only", "registers")  # makes the run history
        ftc(home, "add", "ccew_finances", *files, *(CORPUS / "finances").glob("*published_report*"))
        first, start_up = ftc(home, *run), ftc(home, *run)
        report(f"{copies * CORPUS_RETURNS:,} returns: floor", floor)
        report("first load", first - start_up, floor)
        if arguments.again:
            report("a later load", ftc(home, *run, "--fresh") - start_up, floor)
        if arguments.page:
            ftc(home, "add", "ccew", scaled("charity", copies, folder))
            ftc(home, "run", "--offline", "ccew")
            started = time.process_time()
            run_step(SUMMARY, Settings(FTC_HOME=str(home)), Options(offline=True, fresh=True))
            print(f"{SUMMARY.name}: {time.process_time() - started:.1f} CPU s")
            times = page_times(home, folder)
            print(f"a body's page: median {statistics.median(times):.0f} CPU ms, most {max(times):.0f}")


if __name__ == "__main__":
    main()
