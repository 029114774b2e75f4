"""Matching at full size, beside character 3-gram TF-IDF top-n, which is timed on a sample and scaled.

The register is the corpus's, padded with invented companies. The floor needs the `benchmarks` extra.
"""

import argparse
import csv
import os
import random
import tempfile
import time
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.timing import SHARED, Timing, ftc, report, timed
from ftc_assets.matching.matcher import Query
from ftc_assets.matching.own_register import read_register
from ftc_assets.matching.stored import open_matcher
from ftc_assets.matching.training.padding import FULL_SIZE, padding
from ftc_assets.schema.organisations import COMPANY
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.store import Store

CORPUS = SHARED / "corpus" / "matching"
FLOOR_NAMES, FLOOR_QUERIES = 1_500_000, 300


def write_inputs(folder: Path, size: int, count: int) -> None:
    """A store whose `company` table has every name, and distinct queries: the corpus's, then respelt register names."""
    real = read_register(CORPUS / "register.parquet").select(["id", "name"]).slice(0, size)
    tables = [real, *padding(real["name"].to_pylist(), size - len(real))]
    register = COMPANY.conform(pa.concat_tables(tables))
    store = Store.open(Settings.load())
    store.update("benchmark", lambda _: Draft("", tables={COMPANY: [register]}))
    chance = random.Random(0)
    drawn = register["name"].take(chance.sample(range(len(register)), min(len(register), 2 * count))).to_pylist()
    with (CORPUS / "queries.csv").open(encoding="utf-8-sig", newline="") as file:
        typed = [row["name"] for row in csv.DictReader(file)]
    names = list(islice(dict.fromkeys(chain(typed, (respelt(name, chance) for name in drawn))), count))
    for label, some in {"all": names, "ten": names[:10]}.items():
        with (folder / f"{label}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([name] for name in ["name", *some])
    sample = register["name"].take(chance.sample(range(len(register)), min(len(register), FLOOR_NAMES)))
    pq.write_table(pa.table({"name": sample}), folder / "sample.parquet")


def respelt(name: str, chance: random.Random) -> str:
    slip = chance.randrange(len(name))
    return chance.choice(
        [name.replace("LIMITED", "LTD"), name.title(), name[:30], name[:slip] + name[slip + 1 :], f"{name} 104522"]
    )


def build_stored_index() -> None:
    from ftc_assets.ingestion.attempt import run_step
    from ftc_assets.ingestion.step import Options
    from ftc_assets.matching.steps import NAME_INDEX

    if error := run_step(NAME_INDEX, Settings.load(), Options(offline=True)).error:
        raise SystemExit(error)


def read_queries(folder: Path, count: int) -> list[str]:
    with (folder / "all.csv").open(encoding="utf-8", newline="") as file:
        return [row["name"] for row in islice(csv.DictReader(file), count)]


def floor_seconds(folder: Path, size: int, count: int) -> float:
    """Indexing grows with the register, and searching with the register times the queries."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    from ftc_assets.matching.names import normalise

    names = [normalise(name)[0] for name in pq.read_table(folder / "sample.parquet")["name"].to_pylist()]
    queries = [normalise(name)[0] for name in read_queries(folder, FLOOR_QUERIES)]
    vectoriser = TfidfVectorizer(analyzer="char", ngram_range=(3, 3), dtype=np.float32)
    started = time.process_time()
    matrix = vectoriser.fit_transform(names).T.tocsr()
    indexed = time.process_time()
    sp_matmul_topn(vectoriser.transform(queries), matrix, top_n=10)
    searching = (time.process_time() - indexed) * count / len(queries)
    return (indexed - started + searching) * size / len(names)


def queries_a_second(folder: Path) -> float:
    matcher = open_matcher(Store.open(Settings.load()))
    queries = [Query(name) for name in read_queries(folder, 2000)]
    started = time.process_time()
    for start in range(0, len(queries), 10):
        matcher.match(queries[start : start + 10], limit=5)
    return len(queries) / (time.process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=FULL_SIZE, help="names in the register")
    parser.add_argument("--queries", type=int, default=60_000)
    options = parser.parse_args()
    size, count = options.size, options.queries
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        home = os.environ["FTC_HOME"] = str(folder / "store")

        def call(code: str) -> Timing:
            return timed("-c", f"from benchmarks.matching import *; {code}", FTC_HOME=home)

        def match(file: str) -> Timing:
            return ftc(Path(home), "match", folder / file, "--column", "name", "--output", folder / "out.csv")

        call(f"write_inputs(Path({name!r}), {size}, {count})")
        report(f"index of {size:,} names", build := call("build_stored_index()"))
        report(f"ftc match, {count:,} names", many := match("all.csv"))
        report("ftc match, 10 names", match("ten.csv"))
        print(f"in batches of 10, top 5: {queries_a_second(folder):,.0f} queries a CPU second")
        ours, floor = build.cpu + many.cpu, floor_seconds(folder, size, count)
        print(f"index and match: {ours:,.0f} CPU s; TF-IDF, scaled: {floor:,.0f} CPU s; {floor / ours:.1f} x faster")


if __name__ == "__main__":
    main()
