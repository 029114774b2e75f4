"""Times a day's run against the first build, and what else a small change should make quick. Start-up is included.

    python -m benchmarks.daily --store FOLDER

The store is one that `benchmarks.everything` left, and is not changed: its added files are built again in a copy. The
day changes 0.3% of the charities, renaming a tenth of those, and adds one spend file.
"""

import argparse
import csv
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from random import Random

from benchmarks import everything
from benchmarks.inputs import SIZES, add, invented
from benchmarks.timing import Timing, ftc, opened, report, timed
from ftc_assets import catalogue
from ftc_assets.ingestion.stored_snapshots import snapshots_in
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.followers import followers
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.steps import SPENDING
from ftc_assets.storage.manifest import Manifest
from ftc_assets.storage.store import Store
from ftc_assets.web.editions import SETTLED

CHANGED_SHARE = 0.003
ONE_RENAMED_IN = 10
LINES, NEW_SUPPLIERS = 1000, 20
LISTED_FROM_SECONDS = 0.1
RUN = ("run", "--offline")


def store_at(home: Path) -> Store:
    return Store.open(Settings(FTC_HOME=str(home)))


def copied(home: Path, target: Path) -> Path:
    """The store's own files never change, so the copy shares them."""
    shutil.copytree(
        home, target, copy_function=os.link, ignore=shutil.ignore_patterns("dagster", "site-copies", "*.lock")
    )
    return target


def forget_all_but_files(manifest: Manifest) -> None:
    manifest.datasets = {name: one for name, one in manifest.datasets.items() if name.endswith(("/download", "/added"))}


def next_extract(extract: Path, target: Path, seed: int) -> None:
    with zipfile.ZipFile(extract) as archive:
        (member,) = archive.namelist()
        headings, *rows = (line.split("\t") for line in archive.read(member).decode().split("\r\n"))
    name, income = headings.index("charity_name"), headings.index("latest_income")
    chance, whole = Random(seed), [row for row in rows if len(row) == len(headings)]
    for number, row in enumerate(chance.sample(whole, round(len(whole) * CHANGED_SHARE))):
        if number % ONE_RENAMED_IN:
            row[income] = str(chance.randrange(1_000_000))
        else:
            row[name] = f"{chance.choice(whole)[name].split()[0]} {row[name].partition(' ')[2]}"
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(member, "\r\n".join(map("\t".join, [headings, *rows])))


def add_a_day(home: Path, scratch: Path, seed: int) -> None:
    store = store_at(home)
    files = snapshots_in(store.manifest().dataset("ccew/download"))[-1].files
    for file in files:
        if file.name == "publicextract.charity.zip":
            next_extract(store.local(file.key), scratch / file.name, seed)
        else:
            shutil.copyfile(store.local(file.key), scratch / file.name)
    add(home, {"ccew": [scratch / file.name for file in files]})

    with opened(home) as database:
        ((publisher,),) = database.sql("SELECT min(publisher) FROM spending_file").fetchall()
        names = database.sql(f"""
            (SELECT supplier FROM supplier ORDER BY hash(supplier, {seed}) LIMIT {LINES // 2})
            UNION ALL (SELECT upper(name) FROM linked_body ORDER BY hash(id, {seed}) LIMIT {NEW_SUPPLIERS})
        """).fetchall()
    chance = Random(seed)
    lines = (
        (f"2026-01-{1 + n % 28:02}", *names[n % len(names)], chance.randrange(25_000, 10**6)) for n in range(LINES)
    )
    with (spend_file := scratch / "january-2026.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([("Date", "Supplier", "Amount"), *lines])
    ftc(home, "add", "spending", spend_file, "--publisher", publisher)


def time_steps(home: Path) -> None:
    """One at a time, and without Dagster."""
    settings, others = Settings(FTC_HOME=str(home)), 0.0
    for step in followers(["ccew/download", SPENDING.download_step], catalogue.STEPS):
        if step.on_request(store_at(home).manifest()):
            continue
        started = sum(os.times()[:4])
        outcome = run_step(step, settings, Options(offline=True))
        if outcome.error:
            raise SystemExit(outcome.error)
        if (seconds := sum(os.times()[:4]) - started) >= LISTED_FROM_SECONDS:
            print(f"  {step.name:<28}{seconds:7.2f} CPU s  {outcome.summary or 'nothing to do'}", flush=True)
        else:
            others += seconds
    print(f"  {'the others':<28}{others:7.2f} CPU s")


def evidence(home: Path) -> set[tuple[str, ...]]:
    with opened(home) as database:
        query = "SELECT party, basis, evidence FROM party_candidate WHERE rank = 1 AND role = 'supplier'"
        return set(database.sql(query).fetchall())


def time_the_day(home: Path, scratch: Path, seed: int, first: Timing | None) -> None:
    before = evidence(home)
    add_a_day(home, scratch, seed)
    twin = copied(home, scratch / "twin")
    report("the day's run", ftc(home, *RUN), first)
    time_steps(twin)
    bases = {party[:2] for party in before}
    again = sum(party[:2] in bases for party in evidence(home) - before)
    print(f"Suppliers matched again for a changed name: {again:,} of {len(before):,} ({again / len(before):.1%})")
    report("a run with nothing to do", ftc(home, *RUN), timed("-c", "import dagster"))


def time_commands(home: Path, scratch: Path) -> None:
    with opened(home) as database:
        ((charity, company),) = database.sql("""
            SELECT min(org_id), (SELECT max(id) FROM company ANTI JOIN linked_organisation ON id = org_id)
            FROM linked_organisation WHERE org_id ^@ 'GB-CHC-' AND active AND len(linked_ids) = 1
        """).fetchall()
    report("floor: import duckdb, pyarrow", floor := timed("-c", "import duckdb, pyarrow"))
    ftc(home, "status")  # warms its caches
    report("ftc status", ftc(home, "status"), floor)
    report("ftc show", shown := ftc(home, "show", charity))
    report("ftc link", ftc(home, "link", charity, company, "--same"), shown)
    report("ftc link --undo", ftc(home, "link", charity, company, "--undo"), shown)
    report("ftc add, 9,700 clubs", ftc(home, "add", "casc", *invented(scratch, "casc", seed=1)), floor)


def cpu_until_full_speed(home: Path) -> float:
    command = [sys.executable, "-m", "ftc_assets", "serve", "--port", "0"]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | {"FTC_HOME": str(home)}, **output) as server:
        next(line for line in server.stdout if SETTLED in line)
        server.send_signal(signal.SIGINT)
        usage = os.wait4(server.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime


def time_restart(home: Path, label: str, first: float) -> None:
    seconds = cpu_until_full_speed(home)
    print(f"{label:<55}{seconds:7.2f} CPU s  {seconds / first:.2f} x its first start", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", type=Path, help="without it, a store of this --size is built first")
    parser.add_argument("--size", choices=SIZES, default="full")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--inputs", type=Path, help="a folder in which generated inputs are kept between runs")
    parser.add_argument("--first-build", type=float, help="its CPU seconds, if known; the store is then used as it is")
    parser.add_argument("--without-site", action="store_true", help="leave out `ftc serve`")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.store and options.store.parent) as folder:
        scratch = Path(folder)
        if not (built := options.store):
            size, inputs = SIZES[options.size], options.inputs or scratch
            everything.build(
                built := scratch / "built", size, inputs, options.seed, scratch, everything.FURTHER_SOURCES
            )
        home = copied(built, scratch / "store")
        if options.first_build:
            first = Timing(options.first_build, options.first_build, 0)
            report("bringing the copy up to date", ftc(home, *RUN))
        else:
            store_at(home).manifest_file.change(forget_all_but_files)
            everything.report_run("the first build", first := ftc(home, *RUN))
        everything.describe(home)
        if not options.without_site:
            print(f"{'ftc serve, until it is at full speed':<55}{(started := cpu_until_full_speed(home)):7.2f} CPU s")
            time_restart(home, "ftc serve, restarted", started)
        time_the_day(home, scratch, options.seed, first)
        if not options.without_site:
            time_restart(home, "ftc serve, restarted after that day", started)
        time_commands(home, scratch)


if __name__ == "__main__":
    main()
