"""Times publishing invented organisations to each server, beside that server's own bulk load of ready-made input.

`schools` times a whole `ftc run` that takes one register into an empty PostgreSQL database, start-up included.
The servers are those in FTC_TEST_POSTGRES, FTC_TEST_SEARCH and FTC_TEST_MONGO, which `.ci/servers env` prints.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psycopg
import requests
import sqlalchemy as sa
from pymongo import IndexModel, MongoClient

from benchmarks.inputs import FULL, invented
from benchmarks.timing import ftc
from ftc_assets.catalogue import PUBLIC_TABLES
from ftc_assets.engine import engine
from ftc_assets.schema.organisations import ORGANISATION, ORGANISATION_PLACE, REGISTER_RECORD
from ftc_assets.schema.table import ROW_GROUP_ROWS
from ftc_assets.servers.search_documents import ANALYSIS, mapping
from ftc_assets.servers.server import LOOKED_UP_BY
from ftc_assets.servers.sql import postgres
from ftc_assets.servers.sql.tables import SQL_TABLES
from ftc_assets.servers.table_state import TableState
from ftc_assets.storage.database import parquet_rows
from ftc_assets.storage.draft import Draft
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.servers import Copy, place_on

MACROS = """
    CREATE MACRO word(i, salt) AS left(translate(md5((hash(i, salt) % 20000)::VARCHAR), '0123456789', 'aeioulnrst'), 7);
    CREATE MACRO words(i, n, salt) AS array_to_string([word(i, salt + k) FOR k IN range(n)], ' ');
    CREATE MACRO org_id(i) AS 'GB-CHC-' || (1000000 + i);
    CREATE MACRO postcode(i) AS upper(left(word(i, 1), 2)) || (i % 30) || ' ' || (i % 9) || upper(left(word(i, 2), 2));
"""
RECORDS = """
    SELECT
        org_id(i) AS id, words(i, 4, 10) || if(i % 100 = 0, $renamed, '') AS name,
        (1000000 + i)::VARCHAR AS charityNumber,
        if(i % 3 = 0, lpad(i::VARCHAR, 8, '0'), NULL) AS companyNumber, words(i, 3, 20) AS streetAddress,
        word(i, 3) AS addressLocality, postcode(i) AS postalCode, '0' || (1134960000 + i) AS telephone,
        word(i, 4) || '@example.org' AS email, if(i % 2 = 0, words(i, 25, 30), NULL) AS description,
        'https://' || word(i, 4) || '.example.org' AS url, (hash(i) % 1000000)::BIGINT AS latestIncome,
        DATE '1960-01-01' + (i % 20000)::INTEGER AS dateRegistered, i % 2 = 0 AS active, 'Registered' AS status,
        [org_id(i)] AS orgIDs, if(i % 4 = 0, [words(i, 3, 60)], []) AS alternateName,
        ['Registered Charity', 'Trust'] AS organisationType, 'Registered Charity' AS organisationTypePrimary,
        'ccew' AS source, 'ccew' AS spider, md5('run') AS scrape_id, false AS stand_in,
        TIMESTAMP '2026-01-01' AS valid_from
    FROM range($rows) AS numbers(i)
"""
PLACES = """
    SELECT org_id(i) AS id, 'ccew' AS spider, postcode(i) AS postalCode, [
        {id: code, name: 'Area ' || code, geoCode: code, geoCodeType: 'WD', countryCode: 'GB', description: NULL,
            latitude: NULL, longitude: NULL}
        FOR code IN ['E0' || (5000000 + hash(i, n) % n) FOR n IN [4, 9, 24, 228, 361, 650, 7000, 8000, 35000]]
    ] || [
        {id: 'postcode-lat-long', name: NULL, geoCode: NULL, geoCodeType: NULL, countryCode: NULL, description: NULL,
            latitude: (50 + i % 7919 / 1000)::DOUBLE, longitude: (i % 4999 / -1000)::DOUBLE}
    ] AS location
    FROM range($rows) AS numbers(i) WHERE i % 4 != 3
"""


def invent(copy: Copy, table, query: str, **parameters: object) -> None:
    store = copy.ftc.store
    with store.scratch() as scratch, engine() as database:
        database.execute(MACROS)
        rows = database.sql(f"{parquet_rows(table, [])} UNION ALL BY NAME ({query})", params=parameters)
        rows.write_parquet(str(file := scratch / "rows.parquet"), row_group_size=ROW_GROUP_ROWS)
        store.update(table.name, lambda _: Draft("", tables={table: [file]}))


def measure(label: str, action: Callable[[], object], floor: float | None = None) -> float:
    started, cpu = time.perf_counter(), time.process_time()
    action()
    wall, cpu = time.perf_counter() - started, time.process_time() - cpu
    ratio = f"  {wall / floor:5.2f} x floor" if floor else ""
    print(f"{label:<44}{wall:7.2f} s  {cpu:7.2f} CPU s in the client{ratio}", flush=True)
    return wall


def bare_postgres(copy: Copy, state: TableState, folder: Path) -> Callable[[], None]:
    with (csv := folder / "rows.csv").open("wb") as file:
        file.writelines(map(postgres.csv_of, state.batches(postgres.copy_query(state.table.columns, state.view))))
    table, dialect = SQL_TABLES[state.table.name], sa.create_engine("postgresql+psycopg://").dialect

    def load() -> None:
        with psycopg.connect(copy.env["DB_URI"]) as connection, csv.open("rb") as file:
            connection.execute("CREATE SCHEMA IF NOT EXISTS bare; SET search_path = bare")
            connection.execute(str(sa.schema.CreateTable(table).compile(dialect=dialect)))
            with connection.cursor().copy(f"COPY {state.view} FROM STDIN (FORMAT csv)") as stream:
                while block := file.read(2**20):
                    stream.write(block)
            for index in table.indexes:
                connection.execute(str(sa.schema.CreateIndex(index).compile(dialect=dialect)))

    return load


def bare_search(copy: Copy, state: TableState, folder: Path) -> Callable[[], None]:
    with copy.server() as server:
        bodies = ["".join(batch).encode() for batch in server._batches(state)]
    index = {
        "settings": {"refresh_interval": -1, "analysis": ANALYSIS},
        "mappings": {"properties": mapping(ORGANISATION)},
    }

    def load(name: str = "bare", bodies: list[bytes] = bodies) -> None:
        url = f"{copy.env['ES_URL']}/{copy.env['ES_INDEX']}-{name}"
        with requests.Session() as session:
            session.headers["Content-Type"] = "application/json"
            session.put(url, json.dumps(index)).raise_for_status()
            for body in bodies:
                assert not session.post(f"{url}/_bulk?filter_path=errors", body).json()["errors"]
            session.post(f"{url}/_refresh").raise_for_status()

    load("warm-up", bodies[:20])
    return load


def bare_mongo(copy: Copy, state: TableState, folder: Path) -> Callable[[], None]:
    with copy.server() as server:
        batches = list(server._batches(state))

    def load() -> None:
        with MongoClient(copy.env["MONGO_URI"]) as client:
            collection = client[copy.env["MONGO_DB"]].bare
            for batch in batches:
                collection.insert_many(batch, ordered=False)
            collection.create_indexes([IndexModel(name) for name in ORGANISATION.names if name in LOOKED_UP_BY])

    return load


FLOORS = {"postgres": bare_postgres, "search": bare_search, "mongo": bare_mongo}


def compare(kind: str, rows: int, folder: Path) -> None:
    with place_on(kind, folder) as env:
        copy = Copy(Ftc(folder / "store"), env)
        invent(copy, REGISTER_RECORD, RECORDS, rows=rows, renamed="")
        invent(copy, ORGANISATION_PLACE, PLACES, rows=rows)
        with TableState(copy.ftc.store, copy.ftc.store.manifest(), ORGANISATION) as state:
            bare_load = FLOORS[kind](copy, state, folder)
        floor = measure(f"{kind}, {rows:,} rows: floor", bare_load)
        del bare_load
        with copy.server() as server:
            server.prepare()
            first = measure(f"{kind}: first load", lambda: server.publish(ORGANISATION), floor)
            measure(f"{kind}: nothing changed", lambda: server.publish(ORGANISATION), floor)
            if kind == "postgres":
                invent(copy, REGISTER_RECORD, RECORDS, rows=rows, renamed=" Limited")
                day = measure(f"{kind}: 1% changed", lambda: server.publish(ORGANISATION), floor)
                print(f"{kind}: that is {day / first:.2f} of the first load")


def compare_schools(folder: Path, inputs: Path) -> None:
    """Beside bare loads of `organisation`, and of every table that the run fills. It also parses, links and indexes."""
    with place_on("postgres", folder) as env:
        home = folder / "store"
        ftc(home, "add", "schools_gias", *invented(inputs, "schools_gias"))
        run = ftc(home, "run", "--offline", "schools_gias", **env)
        print(f"{f'ftc run, {FULL.schools_gias:,} schools':<44}{run}")
        copy, floors = Copy(Ftc(home), env), {}
        for table in PUBLIC_TABLES.values():
            with TableState(copy.ftc.store, copy.ftc.store.manifest(), table) as state:
                if not state.empty:
                    floors[table] = measure(f"  floor: {table.name}", bare_postgres(copy, state, folder))
        alone, every = run.wall / floors[ORGANISATION], run.wall / sum(floors.values())
        print(f"The run takes {alone:.1f} x the floor for organisation, and {every:.1f} x that for all its tables")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("servers", nargs="*", default=[*FLOORS, "schools"], help=", ".join([*FLOORS, "schools"]))
    parser.add_argument("--rows", type=int, default=800_000, help="organisations for PostgreSQL")
    parser.add_argument("--documents", type=int, default=50_000, help="organisations for the other servers")
    parser.add_argument("--inputs", type=Path, help="a folder in which generated inputs are kept between runs")
    arguments = parser.parse_args()
    for kind in arguments.servers:
        if not os.environ.get(variable := f"FTC_TEST_{kind.replace('schools', 'postgres').upper()}"):
            raise SystemExit(f"{variable} is not set. {__doc__.splitlines()[-1]}")
        with tempfile.TemporaryDirectory() as folder:
            if kind == "schools":
                compare_schools(Path(folder), arguments.inputs or Path(folder))
            else:
                compare(kind, arguments.rows if kind == "postgres" else arguments.documents, Path(folder))


if __name__ == "__main__":
    main()
