"""Times loading the Charity Commission's further extracts, beside pyarrow copying them, and then a body's page."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from fastapi.testclient import TestClient

from benchmarks.inputs import invented
from benchmarks.invented.sizes import REAL
from benchmarks.timing import ftc, report, timed
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
from ftc_assets.sources.finances.summary import SUMMARY
from ftc_assets.storage.store import Store
from ftc_assets.web.app import create_app
from ftc_assets.web.copies import Copies

PAGES = 40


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
    size = REAL.times(arguments.scale)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = invented(folder, "ccew_finances", size)
        floor = timed("-m", "benchmarks.floors", *files) - timed("-m", "benchmarks.floors")
        home, run = folder / "store", ("run", "--offline", "--only", "ccew_finances")
        ftc(home, "run", "--offline", "--only", "registers")  # makes the run history
        ftc(home, "add", "ccew_finances", *files)
        first, start_up = ftc(home, *run), ftc(home, *run)
        report(f"{size.ccew_finances:,} charities: floor", floor)
        report("first load", first - start_up, floor)
        if arguments.again:
            report("a later load", ftc(home, *run, "--fresh") - start_up, floor)
        if arguments.page:
            ftc(home, "add", "ccew", *invented(folder, "ccew", size))
            ftc(home, "run", "--offline", "ccew")
            started = time.process_time()
            run_step(SUMMARY, Settings(FTC_HOME=str(home)), Options(offline=True, fresh=True))
            print(f"{SUMMARY.name}: {time.process_time() - started:.1f} CPU s")
            times = page_times(home, folder)
            print(f"a body's page: median {statistics.median(times):.0f} CPU ms, most {max(times):.0f}")


if __name__ == "__main__":
    main()
