"""Times the website over HTTP at full size: pages one at a time, reconciliation, and a crowd during a pipeline run.

The floor is the stylesheet, which takes the same path through the server and asks nothing of the store. No page is
cached, and the searches, bodies and suppliers are drawn at random from the store.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import requests
from duckdb import DuckDBPyConnection

from benchmarks.everything import add, generated_files
from benchmarks.funding import run_command, write_export
from benchmarks.scaled_payments import write_payments
from benchmarks.timing import ftc
from ftc_assets.settings import Settings
from ftc_assets.spending.files import add_files
from ftc_assets.storage.database import connect
from ftc_assets.storage.store import Store
from ftc_assets.web.editions import SETTLED
from ftc_assets.web.labels import address

PAYMENTS = 3_000_000
PROGRAMMES = 2500
USERS = 20
BATCH = 10
PIPELINE_RUN = ("run", "schools_gias", "ccew", "--offline", "--fresh")


def opened(home: Path) -> DuckDBPyConnection:
    return connect(Store.open(Settings(FTC_HOME=str(home))))


def column(database: DuckDBPyConnection, query: str) -> list[str]:
    return [value for (value,) in database.sql(query).fetchall()]


def rows(home: Path, table: str) -> int:
    with opened(home) as database:
        return database.sql(f"SELECT count(*) FROM {table}").fetchall()[0][0]


def complete(home: Path, scale: float, scratch: Path) -> None:
    """Give the store whatever it lacks."""
    if not home.exists():
        add(home, generated_files(scratch, scale))
        ftc(home, "run", "--offline", "registers")
    if not rows(home, "funding_programme"):
        run_command(home, write_export(scratch / "export.zip", int(PROGRAMMES * scale) + 1))
    if rows(home, "payment") >= int(PAYMENTS * scale):
        return
    with opened(home) as database:
        files = write_payments(database, int(PAYMENTS * scale), scratch / "payments")
    for publisher, paths in files.items():
        add_files(Settings(FTC_HOME=str(home)), paths, publisher)
    ftc(home, "run", "--offline", "spending")


def visits(database: DuckDBPyConnection, count: int) -> dict[str, list[str]]:
    """Addresses of each kind."""

    def some(value: str, table: str) -> list[str]:
        return column(database, f"SELECT {value} FROM (FROM {table}) USING SAMPLE {count} ROWS")

    names = [*some("name", "organisation")[::2], *some("name", "company")[::2]]
    words = [name.split()[0] for name in names]
    matched = "payment JOIN supplier_match USING (supplier) WHERE match_status = 'matched'"
    subjects = some("string_split(title, ' ')[2] || ' zuschuss'", "funding_programme")
    return {
        "search, by name": [address("/", q=name) for name in names],
        "search, by one word": [address("/", q=word) for word in words],
        "search, with filters": [address("/", q=word, orgtype="registered-charity", active=True) for word in words],
        "suggestions": [address("/reconcile/suggest/entity", prefix=name[: random.randint(3, 12)]) for name in names],
        "an organisation": [address("/orgid", org_id) for org_id in some("id", "organisation")],
        "a company": [address("/orgid", org_id) for org_id in some("id", "company")],
        "a body that was paid": [address("/orgid", org_id) for org_id in some("match_id", matched)],
        "its payments": [address("/payments", body=org_id) for org_id in some("match_id", matched)],
        "a payment's source": some("'/files/' || file_id || '?row=' || \"row\"", "payment"),
        "a department": [address("/spending", publisher) for publisher in some("publisher", "payment")],
        "a department's payments": [address("/payments", publisher=one) for one in some("publisher", "payment")],
        "funding search": [address("/funding", q=subject) for subject in subjects],
        "a programme": [address("/funding", one) for one in some("id_hash", "funding_programme")],
        "home, spending and sources": random.choices(["/", "/spending", "/sources"], k=count),
    }


def start(home: Path, *arguments: object) -> subprocess.Popen[str]:
    env = {**os.environ, "FTC_HOME": str(home), "FTC_MIRROR": "http://127.0.0.1:9"}
    command = [sys.executable, "-m", "ftc_assets", *map(str, arguments)]
    return subprocess.Popen(command, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


@contextmanager
def served(home: Path) -> Iterator[str]:
    started = time.perf_counter()
    with start(home, "serve", "--port", 0) as server, ThreadPoolExecutor(1) as reader:
        try:
            assert server.stdout
            site = next(filter(None, (re.search(r"http://[\d.]+:\d+", line) for line in server.stdout)))[0]
            print(f"The server answers after {time.perf_counter() - started:.1f} s", end="")
            next(line for line in server.stdout if SETTLED in line)
            print(f", and has made its indexes after {time.perf_counter() - started:.1f} s.")
            reader.submit(sys.stderr.writelines, server.stdout)
            yield site
        finally:
            server.terminate()


def seconds_for(session: requests.Session, url: str) -> float:
    started = time.perf_counter()
    session.get(url, timeout=60).raise_for_status()
    return time.perf_counter() - started


def report(label: str, seconds: list[float]) -> None:
    cuts, quick = statistics.quantiles(seconds, n=20, method="inclusive"), sum(one <= 0.1 for one in seconds)
    figures = f"median {cuts[9] * 1000:6.1f} ms  95% {cuts[18] * 1000:6.1f} ms  {quick / len(seconds):4.0%} in 100 ms"
    print(f"{label:<32}{figures}", flush=True)


def time_pages(site: str, kinds: dict[str, list[str]]) -> None:
    session, every = requests.Session(), []
    report("floor", [seconds_for(session, f"{site}/static/site.css") for _ in range(100)])
    for kind, urls in kinds.items():
        if len(urls) > 1:
            report(kind, seconds := [seconds_for(session, site + url) for url in urls])
            every += seconds
    report("all searches and pages", every)


def time_reconciliation(site: str, names: list[str]) -> None:
    session, started = requests.Session(), time.perf_counter()
    for first in range(0, len(names), BATCH):
        batch = {f"q{number}": {"query": name} for number, name in enumerate(names[first : first + BATCH])}
        session.post(f"{site}/reconcile", {"queries": json.dumps(batch)}).raise_for_status()
    print(f"Reconciliation in batches of {BATCH}: {len(names) / (time.perf_counter() - started):,.0f} queries a second")


def time_crowd(home: Path, site: str, urls: list[str], duration: float) -> None:
    """Each user asks for the next page as soon as the last has come. The run is stopped when they have done."""
    deadline, errors, seconds = time.monotonic() + duration, Counter[str](), []

    def browse(_: int) -> None:
        session = requests.Session()
        while time.monotonic() < deadline:
            try:
                seconds.append(seconds_for(session, site + random.choice(urls)))
            except requests.RequestException as error:
                errors[str(error)] += 1

    store = Store.open(Settings(FTC_HOME=str(home)))
    before = store.manifest()
    with start(home, *PIPELINE_RUN) as run, ThreadPoolExecutor(USERS) as users:
        list(users.map(browse, range(USERS)))
        published = sum(new != before.dataset(name) for name, new in store.manifest().datasets.items())
        report(f"{USERS} users during a run", seconds)
        print(
            f"  {len(seconds):,} replies and {errors.total()} errors in {duration:.0f} s; {published} steps published"
        )
        has_failed = bool(run.poll())
        run.kill()
        output, _ = run.communicate()
    if errors or has_failed:
        raise SystemExit(f"{errors.most_common(5)}\n{output[-2000:]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="a fraction of full size")
    parser.add_argument("--store", type=Path, help="a benchmark's store to build or reuse. Invented payments go in it")
    parser.add_argument("--requests", type=int, default=60, help="for each kind of page")
    parser.add_argument("--seconds", type=float, default=60, help="for the crowd; 0 leaves it out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = options.store or Path(scratch, "store")
        complete(home, options.scale, Path(scratch))
        for table in ("organisation", "company", "payment", "funding_programme"):
            print(f"{table}: {rows(home, table):,}")
        with opened(home) as database:
            kinds = visits(database, options.requests)
            names = column(database, f"SELECT supplier FROM supplier USING SAMPLE {options.requests * 30} ROWS")
        with served(home) as site:
            time_pages(site, kinds)
            time_reconciliation(site, names)
            if options.seconds:
                time_crowd(home, site, [url for urls in kinds.values() for url in urls], options.seconds)


if __name__ == "__main__":
    main()
