"""Times a day's run against the first build, and what else a small change should make quick. Start-up is included.

The store has charities, companies and payments. The day changes 0.3% of the charities, renaming a tenth of those, and
adds one spend file.
"""

import argparse
import signal
import subprocess
import sys
import tempfile
import zipfile
from os import environ, wait4
from pathlib import Path
from random import Random

from benchmarks.inputs import FULL, add, invented
from benchmarks.scaled_payments import MONTHS, write_payments
from benchmarks.timing import ftc, opened, report, timed
from ftc_assets.ingestion.collection.additions import add_files
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.steps import SPENDING
from ftc_assets.web.editions import SETTLED

CHANGED_SHARE = 0.003
ONE_RENAMED_IN = 10
RUN = ("run", "--offline")


def next_extract(extract: Path, folder: Path, seed: int) -> Path:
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
    with zipfile.ZipFile(changed := folder / extract.name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member, "\r\n".join(map("\t".join, [headings, *rows])))
    return changed


def evidence(home: Path) -> set[tuple[str, ...]]:
    with opened(home) as database:
        return set(database.sql("SELECT role, party, basis, evidence FROM party_candidate WHERE rank = 1").fetchall())


def time_runs(home: Path, scale: float, inputs: Path, scratch: Path, seed: int) -> None:
    files = {source: invented(inputs, source, FULL.times(scale), seed) for source in ("ccew", "companies")}
    add(home, files)
    first = ftc(home, *RUN)
    with opened(home) as database:
        returns = write_payments(
            database, int(FULL.payments * scale), scratch / "payments", months=max(int(MONTHS * scale), 2)
        )
    settings, late = Settings(FTC_HOME=str(home)), returns["Department 0"].pop()
    for publisher, paths in returns.items():
        add_files(settings, SPENDING, paths, publisher, is_new=True)
    report("first build: registers, then spending", first := first + ftc(home, *RUN))

    before = evidence(home)
    add(home, {"ccew": [next_extract(files["ccew"][0], scratch, seed), *files["ccew"][1:]]})
    add_files(settings, SPENDING, [late], "Department 0", is_new=False)
    report("the day's run", ftc(home, *RUN), first)
    bases = {party[:3] for party in before}
    again = [party for party in evidence(home) - before if party[:3] in bases]
    print(f"Matched again for a changed name: {len(again):,} of {len(before):,} parties")
    report("a run with nothing to do", ftc(home, *RUN), timed("-c", "import dagster"))


def time_commands(home: Path, scratch: Path) -> None:
    with opened(home) as database:
        ((charity, company),) = database.sql(
            "SELECT min(id), (SELECT max(id) FROM company) FROM organisation"
        ).fetchall()
    report("floor: import duckdb, pyarrow", floor := timed("-c", "import duckdb, pyarrow"))
    report("ftc --help", ftc(home, "--help"))
    ftc(home, "status")  # outlines the sources
    report("ftc status", ftc(home, "status"), floor)
    report("ftc add, 9,700 clubs", ftc(home, "add", "casc", *invented(scratch, "casc")), floor)
    report("ftc show", shown := ftc(home, "show", charity))
    report("ftc link", ftc(home, "link", charity, company, "--same"), shown)


def cpu_until_full_speed(home: Path) -> float:
    command = [sys.executable, "-m", "ftc_assets", "serve", "--port", "0"]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=environ | {"FTC_HOME": str(home)}, **output) as server:
        next(line for line in server.stdout if SETTLED in line)
        server.send_signal(signal.SIGINT)
        usage = wait4(server.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="a multiple of the full size")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--inputs", type=Path, help="a folder in which generated inputs are kept between runs")
    parser.add_argument("--store", type=Path, help="a new folder in which to build the store and leave it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        home = options.store or scratch / "store"
        time_runs(home, options.scale, options.inputs or scratch, scratch, options.seed)
        time_commands(home, scratch)
        first, second = cpu_until_full_speed(home), cpu_until_full_speed(home)
        print(f"ftc serve until full speed: {first:.1f} CPU s, and {second:.1f} restarted ({second / first:.2f} x)")


if __name__ == "__main__":
    main()
