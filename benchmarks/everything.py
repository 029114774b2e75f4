"""Builds a whole store with `ftc run`, timing every asset, and then times every command, page and API route on it.

The registers run beside pyarrow streaming the same files; that floor leaves out the small sources. Every file is
invented. Start-up is included throughout.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import commands, web
from benchmarks.funding import write_export
from benchmarks.grants import add_grants
from benchmarks.inputs import SIZES, Size, add, generated_files, invented, sample_files
from benchmarks.scaled_payments import write_payments
from benchmarks.timing import Timing, ftc, opened, report, timed
from ftc_assets.ingestion.collection.additions import add_files
from ftc_assets.orchestration.instance import open_instance
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.steps import SPENDING
from ftc_assets.storage.store import Store

LISTED_FROM_SECONDS = 1
FROM_THE_SAMPLE = (
    *("ccni", "oscr", "mutuals", "gor", "grid", "hesa", "lae", "lani", "las", "pla", "nhsods", "rsl"),
    *("schools_ni", "schools_scotland", "schools_wales", "links", "orgid"),
)
COUNTED = (
    *("organisation", "company", "postcode", "payment", "supplier_match", "funding_programme", "finance_year"),
    *("pay_gap", "group_member", "grant_award", "contract_award"),
)
FURTHER_SOURCES = ("ccew_finances", "pay_gap", "ownership", "grants", "contracts")


def time_run(home: Path, group: str, floor: Timing | None = None) -> Timing:
    """Steps run side by side, so their times add up to more than the run's."""
    report_run(f"ftc run {group}", timing := ftc(home, "run", "--offline", group), floor)
    with open_instance(Store.open(Settings(FTC_HOME=str(home)))) as instance:
        stats = instance.get_run_step_stats(instance.get_runs(limit=1)[0].run_id)
    steps = [(step.end_time - step.start_time, step.step_key.replace("__", "/")) for step in stats if step.end_time]
    slow = sorted((step for step in steps if step[0] >= LISTED_FROM_SECONDS), reverse=True)
    for seconds, name in slow:
        print(f"  {name:<42}{seconds:7.2f} s")
    print(f"  {len(steps) - len(slow)} other assets, each under {LISTED_FROM_SECONDS} s", flush=True)
    return timing


def report_run(label: str, timing: Timing, floor: Timing | None = None) -> None:
    report(label, timing, floor)
    print(f"  CPU on one thread: {timing.one_thread / timing.cpu:.0%}")


def build(home: Path, size: Size, inputs: Path, seed: int, scratch: Path, further: list[str]) -> None:
    generated = generated_files(inputs, size, seed)
    add(home, {**generated, "casc": invented(inputs, "casc", size, seed), **sample_files(scratch, FROM_THE_SAMPLE)})
    floor = timed("-m", "benchmarks.floors", *(path for paths in generated.values() for path in paths))
    report("floor for the registers", floor)
    whole = time_run(home, "registers", floor)

    with opened(home) as database:
        returns = write_payments(database, size.payments, scratch / "payments")
    for publisher, paths in returns.items():
        add_files(Settings(FTC_HOME=str(home)), SPENDING, paths, publisher, is_new=True)
    whole += time_run(home, "spending")

    add(home, {"foerderdatenbank": [write_export(scratch / "export.zip", size.programmes)]})
    whole += time_run(home, "funding")

    for source in further:
        files = invented(inputs, source, size, seed)
        if source == "grants":
            add_grants(home, files)
        else:
            report(f"ftc add {source}", ftc(home, "add", source, *files))
        whole += time_run(home, source)
    report_run("all those runs", whole)

    written = set((home / "datasets").rglob("*.*"))
    report("ftc run, with nothing changed", ftc(home, "run", "--offline"), timed("-c", "import dagster"))
    print(f"  files written: {len(set((home / 'datasets').rglob('*.*')) - written)}")


def describe(home: Path) -> None:
    with opened(home) as database:
        for table in COUNTED:
            print(f"{table}: {database.sql(f'SELECT count(*) FROM {table}').fetchall()[0][0]:,}")
    print(f"On disk: {sum(file.stat().st_size for file in home.rglob('*') if file.is_file()) / 1e9:.2f} GB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="full")
    parser.add_argument("--seed", type=int, default=0, help="another one invents other registers and suppliers")
    parser.add_argument("--inputs", type=Path, help="a folder in which generated inputs are kept between runs")
    parser.add_argument("--store", type=Path, help="where to build the store and leave it, or one left there before")
    parser.add_argument("--time", nargs="*", choices=["commands", "web"], default=["commands", "web"])
    parser.add_argument("--further", nargs="*", choices=FURTHER_SOURCES, default=FURTHER_SOURCES, help="to load last")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        home = options.store or scratch / "store"
        if not home.exists():
            build(home, SIZES[options.size], options.inputs or scratch, options.seed, scratch, options.further)
        describe(home)
        if "commands" in options.time:
            commands.measure(home, scratch)
        if "web" in options.time:
            web.measure(home)


if __name__ == "__main__":
    main()
