"""Writes a small store of invented data, and the answers that it gives, as a zip for `test_released_store.py`.

Run it once for each release, with that release's checkout on PYTHONPATH: python write_store.py VERSION.zip
"""

import json
import shutil
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import time_machine

from ftc_assets_tests.support.charities import charities, charity, offer
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.govuk import GovUk
from ftc_assets_tests.support.publishers import Publishers, main_reply

QUERIES = (
    "SELECT id, name, active, postalCode, lastSeen FROM organisation",
    "SELECT id, name, valid_from, valid_to FROM organisation_history",
    "SELECT id, name, last_seen FROM company",
    "SELECT publisher, date, supplier, amount FROM payment",
    "SELECT publisher, file, file_id, sha256, outcome, payments FROM spending_file",
    "SELECT org_id, preferred_id FROM linked_organisation WHERE org_id LIKE 'GB-NIC-%'",
    "SELECT supplier, match_id FROM supplier_match WHERE supplier IN ('Fen Hire Ltd', 'Charity 4')",
    "SELECT id_hash, title, valid_from, valid_to FROM funding_programme_history",
)
HEADER = "Date,Supplier,Transaction number,Amount\n"


def fill(ftc, publishers, clock, folder):
    def command(*arguments):
        result = ftc(*arguments)
        assert result.exit_code == 0, result.output

    publishers.serve_sample("foerderdatenbank")
    offer(publishers, charities(20))
    ftc.build("ccni", "foerderdatenbank", only=True)
    clock.shift(timedelta(days=1))
    offer(publishers, [charity(0, Charity_name="Lagan Rowers"), *charities(21)[1:19], charity(20)])
    april = f"{HEADER}03/04/2026,Fen Hire Ltd,101,30000.00\n09/04/2026,Charity 4,102,45000.50\n"
    GovUk(publishers).publish("April-2026", {"April-2026.csv": april.encode()})
    (may := folder / "may-2026.csv").write_text(f"{HEADER}05/05/2026,Quay Print Ltd,7,900.25\n")
    command("add", "spending", may, "--publisher", "Fenshire Council")
    command("add", "companies", main_reply("companies").file)
    ftc.build("ccni", "companies", "spending", publishers=("hm-treasury",))
    command("link", "GB-NIC-100001", "GB-NIC-100002", "--same")
    command("review", "Fen Hire Ltd", "--accept", "GB-NIC-100005")
    command("review", "Charity 4", "--reject")
    command("run", "ccni", "--offline")


def main():
    with tempfile.TemporaryDirectory() as scratch, time_machine.travel(datetime(2026, 12, 10, 9, tzinfo=UTC)) as clock:
        folder, publishers = Path(scratch), Publishers()
        ftc = Ftc(folder / "release/store", publishers.url)
        fill(ftc, publishers, clock, folder)
        answers = {query: ftc.json("sql", f"{query} ORDER BY ALL") for query in QUERIES}
        (ftc.home.parent / "answers.json").write_text(json.dumps(answers, indent=1))
        # These name the machine that wrote them.
        for private in ("dagster", "logs"):
            shutil.rmtree(ftc.home / private)
        shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", ftc.home.parent)


if __name__ == "__main__":
    main()
