"""How the cost of spending grows: a first build, one more file, a review decision and the site's pages.

    python -m benchmarks.publishers                          # 3 and 30 million lines
    python -m benchmarks.publishers --lines 300000 3000000

`public_sector.py` describes the files. Start-up is included.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

from fastapi.testclient import TestClient

from benchmarks.inputs import add, register_editions
from benchmarks.public_sector import LAST_MONTH, LINES_A_SUPPLIER, add_spending, publisher_name
from benchmarks.timing import Timing, ftc, opened, report
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store
from ftc_assets.web.app import create_app

QUICK_MILLISECONDS = 200
RUN = ("run", "--offline", "spending")


def store_at(home: Path) -> Store:
    return Store.open(Settings(FTC_HOME=str(home)))


def fill(home: Path, lines: int) -> tuple[str, Path]:
    """Loads the companies, and adds all the spend files but one, which it returns with its publisher."""
    add(home, register_editions(home.parent, "companies", lines // LINES_A_SUPPLIER // 2))
    ftc(home, "run", "--offline", "companies")
    with opened(home) as database:
        return add_spending(store_at(home), database, lines, home.parent)


def time_changes(home: Path, publisher: str, file: Path) -> dict[str, Timing]:
    ftc(home, "add", "spending", file, "--publisher", publisher)
    one_more = ftc(home, *RUN)
    with opened(home) as database:
        ((supplier,),) = database.sql("SELECT max(supplier) FROM supplier_match WHERE match_score > 0").fetchall()
    return {"One more file": one_more, "A review decision": ftc(home, "review", supplier, "--reject")}


def addresses(home: Path) -> dict[str, list[str]]:
    """By kind of page. The largest publisher and the body that was paid most are among them."""
    with opened(home) as database:

        def some(query: str, order: str = "md5(#1)", count: int = 7) -> list[str]:
            return [quote(row[0]) for row in database.sql(f"FROM ({query}) ORDER BY {order} LIMIT {count}").fetchall()]

        publishers = [quote(publisher_name(0)), *some("SELECT publisher FROM spending_publisher")]
        paid = "SELECT org_id, records FROM party_total"
        bodies, files = some(paid, "records DESC", 1) + some(paid), some("SELECT file_id FROM spending_file")
        names = some("SELECT supplier FROM supplier_match WHERE payee_class = 'company' AND match_id IS NULL")
    year = LAST_MONTH.item().year
    spans = (f"year={year}", f"financial_year={year - 1}-{year % 100}", f"from={LAST_MONTH}-10&to={LAST_MONTH}-17")
    return {
        "all publishers": ["/spending"],
        "a publisher": [f"/spending/{one}" for one in publishers] + [f"/spending/{publishers[0]}?year={year}"],
        "a file": [f"/files/{one}" for one in files],
        "totals": [f"/api/v1/totals?by={by}" for by in ("publisher", "year", "month", "class", "supplier")],
        "totals in a span of days": [f"/api/v1/totals?by=publisher&{span}" for span in spans],
        "a publisher's totals": [f"/api/v1/totals?by=supplier&publisher={one}" for one in publishers],
        "a body's totals": [f"/api/v1/totals?by=year&body={one}" for one in bodies],
        "all lines": ["/payments", "/payments?page=5", "/api/v1/payments"],
        "lines in a span of days": [f"/payments?{span}" for span in spans],
        "a publisher's lines": [f"/payments?publisher={one}" for one in publishers],
        "a body's lines": [f"/payments?body={one}" for one in bodies],
        "an unmatched supplier's lines": [f"/payments?supplier={one}" for one in names],
        "a publisher's lines with a word": [f"/payments?publisher={one}&text=rent" for one in publishers[1:4]],
        "a publisher's two years compared": [f"/comparison?publisher={one}" for one in publishers[:3]],
        "two years compared": ["/comparison?by=publisher", "/comparison"],
        "all lines over a size": ["/payments?min=1m"],
        "all lines with a word": ["/payments?text=rent"],
    }


def time_pages(home: Path) -> None:
    """Each address is timed once, when the site has made its copies."""
    pages, app = addresses(home), create_app(store_at(home))
    with TestClient(app, base_url="http://localhost") as client:
        app.state.editions.settled.wait()

        def cost(url: str) -> float:
            started = time.process_time()
            client.get(url).raise_for_status()
            return (time.process_time() - started) * 1000

        # These compile the templates and the API's description.
        for url in ("/spending", "/api/v1/totals", "/payments?page=2", pages["a publisher"][1], pages["a file"][0]):
            cost(url)
        times = {kind: list(map(cost, urls)) for kind, urls in pages.items()}
    for kind, own in times.items():
        print(f"{kind:<36}{len(own):2} pages  median {statistics.median(own):5.0f}  most {max(own):5.0f} CPU ms")
    every = [one for own in times.values() for one in own]
    quick = sum(one <= QUICK_MILLISECONDS for one in every)
    print(f"{quick} of {len(every)} pages ({quick / len(every):.0%}) within {QUICK_MILLISECONDS} CPU ms", flush=True)


def measure(lines: int, home: Path) -> dict[str, Timing]:
    print(f"\n{lines:,} lines")
    late = fill(home, lines)
    report("First build", first := ftc(home, *RUN))
    changes = time_changes(home, *late)
    for label, timing in changes.items():
        report(label, timing)
    time_pages(home)
    return {"First build": first, **changes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs="+", default=[3_000_000, 30_000_000])
    parser.add_argument("--keep", type=Path, help="An empty folder in which to leave the stores")
    arguments, first = parser.parse_args(), None
    for lines in arguments.lines:
        with tempfile.TemporaryDirectory() as temporary:
            (folder := Path(arguments.keep or temporary, str(lines))).mkdir(parents=True)
            timings = measure(lines, folder / "store")
        for label, timing in (first or {}).items():
            print(f"{label}: {timings[label].cpu / timing.cpu:.2f} times the CPU at {arguments.lines[0]:,} lines")
        first = first or timings


if __name__ == "__main__":
    main()
