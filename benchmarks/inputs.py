"""The invented files of each source, made once and kept in a folder."""

import argparse
import shutil
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from benchmarks.invented.charities import write_charities
from benchmarks.invented.companies import write_companies
from benchmarks.invented.contracts import write_contracts
from benchmarks.invented.finances import write_finances
from benchmarks.invented.grants import write_grants
from benchmarks.invented.ownership import write_ownership
from benchmarks.invented.places import write_postcodes
from benchmarks.invented.sizes import FULL, SIZES, Size
from benchmarks.invented.small_registers import write_clubs, write_pay_gaps, write_schools
from benchmarks.timing import ftc
from ftc_assets.fetching.sample import replies

Files = dict[str, list[Path]]
_Writer = Callable[[Path, Size, int], None]

GENERATED_REGISTERS = ("ccew", "companies", "schools_gias")
WRITERS: dict[str, _Writer] = {
    "ccew": partial(write_charities, edition="txt"),
    "companies": write_companies,
    "schools_gias": write_schools,
    "postcodes": write_postcodes,
    "casc": write_clubs,
    "ccew_finances": write_finances,
    "pay_gap": write_pay_gaps,
    "ownership": write_ownership,
    "grants": write_grants,
    "contracts": write_contracts,
}


def invented(inputs: Path, source: str, size: Size = FULL, seed: int = 0) -> list[Path]:
    return _kept(inputs, source, WRITERS[source], size, seed)


def generated_files(inputs: Path, size: Size, seed: int) -> Files:
    """The three large registers, and postcodes that include theirs."""
    return {source: invented(inputs, source, size, seed) for source in (*GENERATED_REGISTERS, "postcodes")}


def register_editions(inputs: Path, source: str, rows: int, seed: int = 0) -> Files:
    """A register's files, in each form that its publisher offers."""
    size = FULL.times(min(1, rows / getattr(FULL, source)))._replace(**{source: rows})
    files = invented(inputs, source, size, seed)
    if source != "ccew":
        return {source: files}
    as_json = _kept(inputs, "ccew-json", partial(write_charities, edition="json"), size, seed)
    return {"ccew, txt": files, "ccew, json": as_json}


def sample_files(folder: Path, sources: Iterable[str]) -> Files:
    """The main file of each source's sample, which has a few rows."""
    files = {}
    for source in sources:
        reply = next(reply for reply in replies()[source] if reply.main)
        (path := folder / source / reply.file.name).parent.mkdir(parents=True)
        files[source] = [path.with_suffix(".zip") if reply.zip else path]
        files[source][0].write_bytes(reply.body())
    return files


def add(home: Path, files: Files) -> None:
    for source, paths in files.items():
        ftc(home, "add", source, *paths)


def _kept(inputs: Path, name: str, write: _Writer, size: Size, seed: int) -> list[Path]:
    """A folder has its name only once it is whole."""
    folder = inputs / f"{name}-{getattr(size, name.partition('-')[0], 'all')}-{seed}"
    if not folder.exists():
        shutil.rmtree(unfinished := folder.with_suffix(".unfinished"), ignore_errors=True)
        unfinished.mkdir(parents=True)
        write(unfinished, size, seed)
        unfinished.rename(folder)
    return sorted(folder.iterdir())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sources", nargs="*", default=list(WRITERS), help=", ".join(WRITERS))
    parser.add_argument("--size", choices=SIZES, default="full")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for source in options.sources:
        started = time.process_time()
        files = invented(options.folder, source, SIZES[options.size], options.seed)
        megabytes = sum(file.stat().st_size for file in files) / 1e6
        print(f"{source:<16}{len(files):5} files {megabytes:8,.1f} MB {time.process_time() - started:7.1f} CPU s")


if __name__ == "__main__":
    main()
