"""The matcher's speed at full size, and its accuracy on names that it never saw, beside TF-IDF.

The peer is character 3-gram TF-IDF top-n that drops common 3-grams, and needs the `benchmarks` extra. It searches on
every core, and is timed on a sample and scaled. The register is the corpus's, padded with invented companies.
Without the corpus, speed is timed on invented names alone, and accuracy cannot be measured.
"""

import argparse
import csv
import os
import random
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import chain, islice, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.invented.companies import company_numbers
from benchmarks.invented.dice import joined
from benchmarks.invented.names import charity_names, company_names
from benchmarks.real_files import CORPUS
from benchmarks.timing import Timing, ftc, report, timed
from ftc_assets.matching.matcher.answers import Query
from ftc_assets.matching.matcher.names import normalise
from ftc_assets.matching.matcher.trees import Floats
from ftc_assets.matching.spreadsheets.own_register import read_register
from ftc_assets.matching.stored import open_matcher
from ftc_assets.matching.training.accuracy import Mark
from ftc_assets.matching.training.accuracy import report as accuracy_report
from ftc_assets.matching.training.examples import Example, only_closed_marked, read_labelled
from ftc_assets.matching.training.padding import FULL_SIZE, padding
from ftc_assets.schema.organisations import COMPANY, REGISTER_RECORD
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.store import Store

REAL_FILES = CORPUS / "matching"
REGISTER = REAL_FILES / "register.parquet"
PEER_NAMES, PEER_QUERIES = 1_000_000, 2000


def real_names(size: int) -> pa.Table:
    """Or as many invented ones, half of them charities'."""
    if REGISTER.exists():
        return read_register(REGISTER).select(["id", "name"]).slice(0, size)
    rows = np.arange(min(size, 500_000) // 2)
    ids = [joined("GB-CHC-", 200_000 + rows), joined("GB-COH-", company_numbers(rows))]
    names = [charity_names(rows, 1), company_names(len(rows), 0)]
    return pa.table({"id": pa.concat_arrays(ids), "name": pa.concat_arrays(names)})


def write_organisations(names: pa.Table) -> None:
    publish_organisations(names.to_pandas().assign(active=True))


def publish_organisations(facts: pd.DataFrame) -> None:
    records = facts.assign(stand_in=False, spider="benchmark", valid_from=datetime(2026, 1, 1))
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
    typed = [each.query.name for each in read_labelled(REAL_FILES / "queries.csv")] if REGISTER.exists() else []
    names = list(islice(dict.fromkeys(chain(typed, (respelt(name, chance) for name in drawn))), count))
    for label, some in {"all": names, "ten": names[:10]}.items():
        with (folder / f"{label}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([name] for name in ["name", *some])
    sample = register["name"].take(chance.sample(range(len(register)), min(len(register), PEER_NAMES)))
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


class TfIdf:
    """The ten names nearest to a query by the cosine of their 3-grams, without those that 1% of names have."""

    def __init__(self, names: list[str]) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._vectoriser = TfidfVectorizer(analyzer="char", ngram_range=(3, 3), max_df=0.01, dtype=np.float32)
        self._matrix = self._vectoriser.fit_transform(normalise(name)[0] for name in names).T.tocsr()

    def nearest(self, queries: list[str]) -> list[list[tuple[int, float]]]:
        from sparse_dot_topn import sp_matmul_topn

        asked = self._vectoriser.transform(normalise(name)[0] for name in queries)
        found = sp_matmul_topn(asked, self._matrix, top_n=10, sort=True, n_threads=os.cpu_count())
        pairs = list(zip(found.indices.tolist(), found.data.tolist(), strict=True))
        return [pairs[start:end] for start, end in pairwise(found.indptr)]


def peer_seconds(folder: Path, size: int, count: int) -> tuple[Floats, Floats]:
    """The wall and CPU time to index, which grows with the register, and to search, which grows with both."""

    def clocks() -> Floats:
        return np.array([time.perf_counter(), time.process_time()])

    names, queries = pq.read_table(folder / "sample.parquet")["name"].to_pylist(), read_queries(folder, PEER_QUERIES)
    started = clocks()
    peer = TfIdf(names)
    indexed = clocks()
    peer.nearest(queries)
    searching = (clocks() - indexed) * count / len(queries)
    return (indexed - started) * size / len(names), searching * size / len(names)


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
    ours = (build + many).wall, (build + many).cpu
    for unit, seconds, indexing, searching in zip(
        ("s", "CPU s"), ours, *peer_seconds(folder, size, count), strict=True
    ):
        print(f"TF-IDF, scaled: {indexing:,.0f} {unit} to index and {searching:,.0f} to search")
        print(f"index and match: {seconds:,.0f} {unit}, {(indexing + searching) / seconds:.1f} x faster")


def opaque_register() -> tuple[pa.Table, dict[str, str]]:
    """The records in no order, with ids that say nothing and only the closed marked; and each old id's new one."""
    records = only_closed_marked(read_register(REGISTER))
    records = records.take(np.random.default_rng(0).permutation(len(records)))
    opaque = {org_id: f"r{number}" for number, org_id in enumerate(records["id"].to_pylist())}
    for column in ("id", "body_id"):
        renamed = pa.array(map(opaque.get, records[column].to_pylist()), pa.string())
        records = records.drop_columns(column).append_column(column, renamed)
    return records, opaque


def marks_of_command(folder: Path, examples: list[Example], *options: str | Path) -> list[Mark]:
    asked = pd.DataFrame([(each.query.name, each.query.postcode) for each in examples], columns=["name", "postcode"])
    asked.to_parquet(folder / "asked.parquet")
    columns = ("--column", "name", "--postcode-column", "postcode", "--output", folder / "answers.parquet")
    ftc(folder / "store", "match", folder / "asked.parquet", *columns, *options)
    answers = pq.read_table(folder / "answers.parquet").to_pylist()
    return [
        Mark(answer["match_score"], answer["match_id"] in example.right_ids, bool(example.right_ids))
        for example, answer in zip(examples, answers, strict=True)
    ]


def marks_of_peer(records: pd.DataFrame, examples: list[Example]) -> Iterator[Mark]:
    """Its score is the cosine and the lead over the next body, which does better than the cosine alone."""
    names = records.assign(name=[[name, *others] for name, others in records[["name", "alternate_names"]].values])
    names = names.explode("name")
    bodies = names["body_id"].fillna(names["id"]).tolist()
    found = TfIdf(names["name"].tolist()).nearest([example.query.name for example in examples])
    for example, nearest in zip(examples, found, strict=True):
        (body, best), *others = [(bodies[row], cosine) for row, cosine in nearest] or [("", 0.0)]
        rival = next((cosine for other, cosine in others if other != body), 0.0)
        yield Mark(round(2 * best - rival, 4), body in example.right_ids, bool(example.right_ids))


def write_register_as_store(records: pd.DataFrame) -> None:
    """As one register's records. A linked record's names go to its body, as the links are not in the store."""
    records = records.assign(id=records["body_id"].fillna(records["id"]))
    names = records.explode("alternate_names").melt("id", ["name", "alternate_names"], value_name="other").dropna()
    bodies = records.groupby("id")[["name", "postcode"]].first().rename(columns={"postcode": "postalCode"})
    others = names[names["other"] != names["id"].map(bodies["name"])].drop_duplicates(["id", "other"])
    bodies["alternateName"] = others.groupby("id")["other"].agg(list)
    bodies["active"] = records["active"].isna().groupby(records["id"]).any()
    publish_organisations(bodies.reset_index())


def accuracy(folder: Path, queries: Path) -> None:
    records, opaque = opaque_register()
    examples = [
        replace(example, right_ids=frozenset(opaque[org_id] for org_id in example.right_ids if org_id in opaque))
        for example in read_labelled(queries)
    ]
    frame = records.to_pandas()
    listed = frame[["id", "name", "alternate_names", "postcode", "active"]].assign(linked_group=frame["body_id"])
    listed.to_parquet(register := folder / "register.parquet")
    print(f"ftc match --register\n{accuracy_report(marks_of_command(folder, examples, '--register', register))}")
    os.environ["FTC_HOME"] = str(folder / "store")
    write_register_as_store(frame)
    build_stored_index()
    print(f"ftc match, on a store\n{accuracy_report(marks_of_command(folder, examples))}")
    print(f"TF-IDF\n{accuracy_report(marks_of_peer(frame, examples))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=FULL_SIZE, help="names in the register")
    parser.add_argument("--queries", type=int, default=60_000)
    parser.add_argument("--only", choices=["speed", "accuracy"])
    parser.add_argument("--labelled", type=Path, default=REAL_FILES / "queries-blind.csv", help="names for accuracy")
    options = parser.parse_args()
    if not REGISTER.exists():
        print(
            f"{REGISTER} is not here, so all names are invented, and accuracy is not measured: see docs/reproducing.md"
        )
    if options.only != "accuracy":
        with tempfile.TemporaryDirectory() as folder:
            speed(Path(folder), options.size, options.queries)
    if options.only != "speed" and REGISTER.exists():
        with tempfile.TemporaryDirectory() as folder:
            accuracy(Path(folder), options.labelled)


if __name__ == "__main__":
    main()
