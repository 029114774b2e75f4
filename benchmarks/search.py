"""Times identity, the `body` table and search on invented bodies, which need no publisher's files.

    python -m benchmarks.search --companies 5700000

There is one register record to seven companies, and one postcode to two. Words are drawn so that a few are very common.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb

from ftc_assets.linkage.steps import STEPS
from ftc_assets.pipeline.attempt import rebuild
from ftc_assets.pipeline.step import Step
from ftc_assets.queries.bodies import body_columns
from ftc_assets.schema.organisations import COMPANY, REGISTER_RECORD
from ftc_assets.schema.postcodes import LISTED_POSTCODE
from ftc_assets.search.finder import Filters, search
from ftc_assets.settings import Settings
from ftc_assets.storage.database import parquet_rows
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.store import Store
from ftc_assets.web.copies import Copies
from ftc_assets.web.editions import Edition

SEARCHES = 12
MACROS = """
    CREATE MACRO word(seed) AS
        translate(hex(hash(floor(pow(200000, hash(seed) % 9973 / 9973))))[:7], '0123456789', 'OIULMNRSTH');
    CREATE MACRO title(n) AS concat_ws(' ', word(n * 3), word(n * 3 + 1), if(n % 50 = 0, 'ST', word(n * 3 + 2)));
    CREATE MACRO postcode(n) AS printf(
        'L%c%d %d%c%c', 65 + n % 26, n // 26 % 99, n // 2574 % 10, 65 + n // 25740 % 26, 65 + n // 669240
    );
"""


def invent(store: Store, companies: int, folder: Path) -> None:
    postcodes = companies // 2
    queries = {
        COMPANY: f"""
            SELECT printf('%08d', n) AS number, 'GB-COH-' || number AS id, title(n) || ' LTD' AS name,
                if(n % 900 = 0, 'Public', 'Private') || ' Limited Company' AS category,
                postcode((hash(n) % {postcodes})::BIGINT) AS postcode
            FROM range({companies}) AS _(n) ORDER BY name
        """,
        REGISTER_RECORD: f"""
            SELECT 'GB-CHC-' || (1000000 + n) AS id, title(-n) AS name, true AS active, false AS stand_in,
                if(n % 5 = 0, [id, printf('GB-COH-%08d', n)], [id]) AS orgIDs, 'ccew' AS spider,
                if(n % 3 = 0, [title(-n - {companies})], []) AS alternateName, n % 99991 AS latestIncome,
                ['Registered Charity'] AS organisationType, postcode(n) AS postalCode
            FROM range({companies // 7}) AS _(n)
        """,
        LISTED_POSTCODE: f"""
            SELECT postcode(n) AS postcode, 'E92000001' AS ctry, 'E1200000' || (1 + n % 9) AS rgn,
                printf('E07%06d', n % 297) AS laua
            FROM range({postcodes}) AS _(n) ORDER BY postcode
        """,
    }
    with duckdb.connect() as database:
        database.execute(MACROS)
        for table, query in queries.items():
            rows = f"{parquet_rows(table, [])} UNION ALL BY NAME ({query})"
            database.sql(rows).write_parquet(str(folder / table.name), row_group_size=table.group_rows)
    store.update("invented", lambda _: Draft("invented", tables={table: [folder / table.name] for table in queries}))


def report(label: str, jobs: list[Callable[[], object]]) -> None:
    seconds = []
    for job in jobs:
        started = time.process_time()
        job()
        seconds.append(time.process_time() - started)
    print(f"{label:45} {statistics.median(seconds) * 1000:9,.0f} {max(seconds) * 1000:9,.0f}", flush=True)


def time_queries(database: duckdb.DuckDBPyConnection) -> None:
    def some(column: str, table: str, count: int = SEARCHES) -> list[str]:
        query = f"SELECT {column} FROM {table} USING SAMPLE reservoir({count} ROWS) REPEATABLE (1)"
        return [value for (value,) in database.execute(query).fetchall()]

    names, in_a_region = some("name", "company"), Filters(areas=["London"])
    words = [name.split()[0] for name in names]
    most_used = "SELECT word FROM company_word GROUP BY word ORDER BY count(*) DESC LIMIT 1"
    commonest = [word for (word,) in database.execute(most_used).fetchall()] * 3
    private, in_an_area = Filters(types=["Private Limited Company"]), Filters(postcode="LS")
    for label, (texts, filters) in {
        "search, by name": (names, Filters()),
        "search, by one word": (words, Filters()),
        "search, by one word in a region": (words, in_a_region),
        "search, by one word and a company's type": (words, private),
        "search, by one word and a postcode area": (words, in_an_area),
        "search, by the commonest word": (commonest, Filters()),
        "search, by that and a company's type": (commonest, private),
        "search, by that and a postcode area": (commonest, in_an_area),
        "search, by id": (some("id", "register_record"), Filters()),
        "search, by a short code": (["4568", "RJZ", "00T"], Filters()),
        "a list, by region": ([""] * 3, in_a_region),
        "a list, by a company's type": ([""] * 3, Filters(types=["Public Limited Company"])),
    }.items():
        report(label, [partial(search, database, text, filters) for text in texts])
    ids = some("id", "company", 10_000)
    report("columns of `body` for 10,000 ids", [partial(body_columns, database, ids, ["name", "region"])])
    report("all of `body`, by region", [database.sql("SELECT region, count(*) FROM body GROUP BY ALL").fetchall])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--companies", type=int, default=570_000)
    parser.add_argument("--home", type=Path, help="Keep the store here, and use it again if it is there.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FTC_HOME"] = str(arguments.home or Path(folder, "store"))
        store = Store.open(settings := Settings.load())
        if not store.prepare().datasets:
            invent(store, arguments.companies, Path(folder))
        print(f"{'CPU milliseconds':45} {'median':>9} {'most':>9}")
        for step in STEPS:
            report(step.name, [partial(_build, step, settings)])
        # The website answers from indexed copies of the tables.
        edition, copies = Edition(store, store.manifest()), Copies(store, Path(folder))
        while edition.copy_a_table(copies):
            pass
        time_queries(edition.cursor())


def _build(step: Step, settings: Settings) -> None:
    if error := rebuild([step], settings):
        raise SystemExit(error)


if __name__ == "__main__":
    main()
