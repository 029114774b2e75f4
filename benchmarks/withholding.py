"""What withholding private persons adds to a query: `python -m benchmarks.withholding --lines 3000000`."""

import argparse
import tempfile
import time
from pathlib import Path

from ftc_assets.engine import engine
from ftc_assets.matching.parties.persons import screening_step
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.step import Options
from ftc_assets.schema.spending import PAYMENT, PAYMENT_LINE
from ftc_assets.settings import Settings
from ftc_assets.storage.database import connect
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.store import Store

_LINES_A_NAME = 50
_LINES = """
    SELECT 'fen' AS publisher, (i % 9999)::DECIMAL(18, 2) AS amount, false AS redacted,
        if(i % {names} % 50 = 0, 'Jane Orme ', 'Fen Paving ') || i % {names} AS supplier
    FROM range({lines}) AS _(i) ORDER BY supplier
"""
_QUERIES = {
    "Connecting": "SELECT 1",
    "One supplier's total": "SELECT sum(amount) FROM payment WHERE supplier = 'Fen Paving 1'",
    "Every supplier's total": "SELECT supplier, sum(amount) FROM payment GROUP BY ALL ORDER BY 2 LIMIT 10",
}


def _seconds(store: Store, query: str, include_personal: bool = False) -> float:
    start = time.process_time()
    with connect(store, [PAYMENT], include_personal=include_personal) as database:
        database.execute(query).fetchall()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=3_000_000)
    lines = parser.parse_args().lines
    with tempfile.TemporaryDirectory() as folder:
        store = Store.open(settings := Settings(FTC_HOME=f"{folder}/store"))
        rows = engine().sql(_LINES.format(lines=lines, names=lines // _LINES_A_NAME))
        rows.to_parquet(str(file := Path(folder, "lines.parquet")))
        name = "spending/payments"
        store.publish(name, Draft("invented", tables={PAYMENT_LINE: [file]}), store.prepare().dataset(name))
        print(f"Connecting before the names are screened: {_seconds(store, 'SELECT 1'):.2f} CPU seconds")
        run_step(screening_step([PAYMENT], "matching"), settings, Options())
        for label, query in _QUERIES.items():
            given, withheld = (min(_seconds(store, query, each) for _ in range(3)) for each in (True, False))
            print(f"{label}: {withheld:.3f}, or {given:.3f} with nothing withheld")


if __name__ == "__main__":
    main()
