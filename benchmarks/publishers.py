"""How the cost of spending grows: a first build, one more file, a review decision and the site's pages.

    python -m benchmarks.publishers                          # 3, 30 and 100 million lines
    python -m benchmarks.publishers --lines 300000 3000000

There is a file for each 1,000 lines and a supplier for each 50. Half the suppliers are registered companies.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from fastapi.testclient import TestClient

from benchmarks.inputs import add, register_editions
from benchmarks.scaled_payments import PAYMENTS_A_SUPPLIER, write_payments
from benchmarks.timing import Timing, ftc, opened, report
from ftc_assets.ingestion.collection.additions import add_files
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.steps import SPENDING
from ftc_assets.storage.store import Store
from ftc_assets.web.app import create_app

MOST_PUBLISHERS = 700
LINES_A_FILE = 1000
FEWEST_FILES_A_PUBLISHER = 15
# Each takes its first word from one company and the rest from another, so it is on no register.
UNREGISTERED = """
    CREATE OR REPLACE VIEW organisation AS
    SELECT id, split_part(lead(name, 1, 'Fen') OVER (ORDER BY id), ' ', 1) || regexp_extract(name, ' .*') AS name
    FROM company
"""


def fill(settings: Settings, home: Path, folder: Path, lines: int) -> tuple[str, Path]:
    """Add all the files but one, which it returns with its publisher: one of middling size."""
    add(home, register_editions(folder, "companies", lines // PAYMENTS_A_SUPPLIER // 2))
    ftc(home, "run", "--offline", "companies")
    publishers = max(1, min(MOST_PUBLISHERS, lines // LINES_A_FILE // FEWEST_FILES_A_PUBLISHER))
    with opened(home) as database:
        database.execute(UNREGISTERED)
        files = write_payments(database, lines, folder / "files", publishers, lines // LINES_A_FILE // publishers)
    middling = f"Department {publishers // 2}"
    last = files[middling].pop()
    for publisher, paths in files.items():
        add_files(settings, SPENDING, paths, publisher, is_new=True)
    return middling, last


def page_times(settings: Settings, home: Path) -> dict[str, list[float]]:
    """CPU milliseconds for each kind of page, once the site has made its copies."""
    with opened(home) as database:

        def some(query: str) -> list[str]:
            return [value for (value,) in database.sql(f"FROM ({query}) ORDER BY hash(#1) LIMIT 7").fetchall()]

        publishers = ["Department 0", *some("SELECT publisher FROM spending_publisher")]
        bodies = some("SELECT match_id FROM supplier_match WHERE match_status = 'matched'")
        pages = {
            "all publishers": ["/spending"] * 4,
            "a publisher": [f"/spending/{one}" for one in publishers],
            "totals": [f"/api/v1/totals?by={by}" for by in ("publisher", "year", "month")],
            "a publisher's totals": [f"/api/v1/totals?by=supplier&publisher={one}" for one in publishers],
            "a body's totals": [f"/api/v1/totals?by=year&body={one}" for one in bodies],
            "a body's lines": [f"/payments?body={one}" for one in bodies],
            "a file": [f"/files/{one}" for one in some("SELECT file_id FROM spending_file")],
        }
    app = create_app(Store.open(settings))
    with TestClient(app, base_url="http://localhost") as client:
        app.state.editions.settled.wait()

        def cost(url: str) -> float:
            started = time.process_time()
            client.get(url).raise_for_status()
            return (time.process_time() - started) * 1000

        for urls in pages.values():
            cost(urls[0])
        return {kind: list(map(cost, urls)) for kind, urls in pages.items()}


def measure(lines: int, folder: Path) -> dict[str, Timing]:
    print(f"\n{lines:,} lines")
    settings = Settings(FTC_HOME=str(home := folder / "store"))
    publisher, file = fill(settings, home, folder, lines)
    timings = {"First build": ftc(home, "run", "--offline", "spending")}
    add_files(settings, SPENDING, [file], publisher)
    timings["One more file"] = ftc(home, "run", "--offline", "spending")
    with opened(home) as database:
        ((supplier,),) = database.sql("SELECT max(supplier) FROM supplier_match").fetchall()
    timings["A review decision"] = ftc(home, "review", supplier, "--reject")
    for label, timing in timings.items():
        report(label, timing)
    times = page_times(settings, home)
    for kind, own in times.items():
        print(f"{kind:<44}median {statistics.median(own):5.0f}  most {max(own):5.0f} CPU ms")
    every = [one for own in times.values() for one in own]
    print(f"95% of {len(every)} pages within {statistics.quantiles(every, n=20)[-1]:.0f} CPU ms", flush=True)
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs="+", default=[3_000_000, 30_000_000, 100_000_000])
    parser.add_argument("--keep", type=Path, help="An empty folder in which to leave the stores")
    arguments, first = parser.parse_args(), None
    for lines in arguments.lines:
        with tempfile.TemporaryDirectory() as temporary:
            (folder := Path(arguments.keep or temporary, str(lines))).mkdir(parents=True)
            timings = measure(lines, folder)
        for label, timing in (first or {}).items():
            print(f"{label}: {timings[label].cpu / timing.cpu:.2f} times the CPU at {arguments.lines[0]:,} lines")
        first = first or timings


if __name__ == "__main__":
    main()
