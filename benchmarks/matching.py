"""The matcher's speed at full size, and its accuracy on held-out names through `ftc match`.

The floor for speed is character 3-gram TF-IDF top-n, which is timed on a sample and scaled, and needs the `benchmarks`
extra. The register is the corpus's, padded with invented companies. Accuracy needs the `train` extra.
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.timing import SHARED, Timing, ftc, report, timed
from ftc_assets.matching.matcher.answers import Query
from ftc_assets.matching.spreadsheets.own_register import read_register
from ftc_assets.matching.stored import open_matcher
from ftc_assets.matching.training.examples import is_held_out
from ftc_assets.matching.training.padding import FULL_SIZE, padding
from ftc_assets.schema.organisations import COMPANY, REGISTER_RECORD
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.store import Store

CORPUS = SHARED / "corpus" / "matching"
FLOOR_NAMES, FLOOR_QUERIES = 1_500_000, 300
TARGETS = "precision 0.985, recall 0.80, recall_at_p99 0.81"


def real_names(size: int) -> pa.Table:
    return read_register(CORPUS / "register.parquet").select(["id", "name"]).slice(0, size)


def write_organisations(names: pa.Table) -> None:
    records = names.to_pandas().assign(stand_in=False, active=True, spider="benchmark", valid_from=datetime(2026, 1, 1))
    tables = {REGISTER_RECORD: [REGISTER_RECORD.conform(records)]}
    Store.open(Settings.load()).update("organisations", lambda _: Draft("", tables=tables))


def write_inputs(folder: Path, size: int, count: int) -> None:
    """A store with every name, and distinct queries: the corpus's, then respelt register names."""
    real = real_names(size)
    invented = padding(real["name"].to_pylist(), size - len(real))
    numbered = pc.starts_with(real["id"], "GB-COH-")
    companies = pa.concat_tables([real.filter(numbered), *invented])
    register = pa.concat_tables([real.filter(pc.invert(numbered)), companies])
    Store.open(Settings.load()).update("companies", lambda _: Draft("", tables={COMPANY: [COMPANY.conform(companies)]}))
    write_organisations(real)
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
    from ftc_assets.matching.parties.steps import NAME_INDEX
    from ftc_assets.pipeline.attempt import run_step
    from ftc_assets.pipeline.step import Options

    if error := run_step(NAME_INDEX, Settings.load(), Options(offline=True)).error:
        raise SystemExit(error)


def read_queries(folder: Path, count: int) -> list[str]:
    with (folder / "all.csv").open(encoding="utf-8", newline="") as file:
        return [row["name"] for row in islice(csv.DictReader(file), count)]


def floor_seconds(folder: Path, size: int, count: int) -> float:
    """Indexing grows with the register, and searching with the register times the queries."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    from ftc_assets.matching.matcher.names import normalise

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


def speed(folder: Path, size: int, count: int) -> None:
    home = os.environ["FTC_HOME"] = str(folder / "store")

    def call(code: str) -> Timing:
        return timed("-c", f"from benchmarks.matching import *; {code}", FTC_HOME=home)

    def match(file: str) -> Timing:
        return ftc(Path(home), "match", folder / file, "--column", "name", "--output", folder / "out.csv")

    call(f"write_inputs(Path({str(folder)!r}), {size}, {count})")
    report(f"index of {size:,} names", build := call("build_stored_index()"))
    call(f"write_organisations(real_names({size})[:-1])")
    report("the same, when only organisations changed", call("build_stored_index()"))
    report(f"ftc match, {count:,} names", many := match("all.csv"))
    report("ftc match, 10 names", match("ten.csv"))
    print(f"in batches of 10, top 5: {queries_a_second(folder):,.0f} queries a CPU second")
    ours, floor = build.cpu + many.cpu, floor_seconds(folder, size, count)
    print(f"index and match: {ours:,.0f} CPU s; TF-IDF, scaled: {floor:,.0f} CPU s; {floor / ours:.1f} x faster")


def write_blind_inputs(folder: Path) -> None:
    """The held-out queries, and a register whose ids, order, sources and states give nothing away."""
    register = pd.read_parquet(CORPUS / "register.parquet").sample(frac=1, random_state=0)
    opaque = {org_id: f"r{number}" for number, org_id in enumerate(register["id"])}
    groups = {group: f"g{number}" for number, group in enumerate(register["linked_group"].dropna().unique())}
    register.assign(
        id=register["id"].map(opaque), linked_group=register["linked_group"].map(groups), source=None, active=None
    ).to_parquet(folder / "register.parquet", index=False)
    queries = pd.read_csv(CORPUS / "queries.csv", dtype=str, keep_default_na=False)
    held_out = queries[queries["query_id"].map(is_held_out)]
    gold = [";".join(opaque[each] for each in ids.split(";") if each in opaque) for ids in held_out["gold_ids"]]
    held_out.assign(gold_ids=gold).to_csv(folder / "gold.csv", index=False)
    held_out[["query_id", "name", "postcode"]].to_csv(folder / "asked.csv", index=False)


def accuracy(folder: Path, size: int, model: Path | None) -> None:
    """The shipped model has seen every query, so the command is run with one that has not seen those held out."""
    if model is None:
        model = folder / "model.json"
        options = ("--trial-only", "--output", model, "--padded-size", size)
        timed("-m", "ftc_assets.matching.training", CORPUS / "register.parquet", CORPUS / "queries.csv", *options)
    write_blind_inputs(folder)
    command = (
        "from pathlib import Path; from ftc_assets.matching import model; from ftc_assets.cli import main; "
        f"model.SHIPPED = Path({str(model)!r}); main()"
    )
    files = ("--register", folder / "register.parquet", "--output", folder / "answers.csv")
    arguments = ("match", folder / "asked.csv", "--column", "name", "--postcode-column", "postcode", *files)
    report("ftc match --register, held-out names", timed("-c", command, *arguments, FTC_HOME=folder / "no store"))
    subprocess.run([sys.executable, CORPUS / "score.py", folder / "gold.csv", folder / "answers.csv"], check=True)
    print(f"targets: {TARGETS}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=FULL_SIZE, help="names in the register")
    parser.add_argument("--queries", type=int, default=60_000)
    parser.add_argument("--only", choices=["speed", "accuracy"])
    parser.add_argument("--model", type=Path, help="one saved by training with --trial-only; by default one is trained")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.only != "accuracy":
            speed(Path(folder), options.size, options.queries)
        if options.only != "speed":
            accuracy(Path(folder), options.size, options.model)


if __name__ == "__main__":
    main()
