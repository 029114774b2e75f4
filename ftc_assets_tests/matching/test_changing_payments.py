"""After any changes to files, decisions and registers, all that is built from payments equals a `--fresh` run's."""

import os
import shutil
from datetime import date
from random import Random

import pyarrow as pa
import pytest

from ftc_assets.catalogue import STEPS as EVERY_STEP
from ftc_assets.ingestion.collection.additions import add_files
from ftc_assets.ingestion.collection.corrections import Corrections
from ftc_assets.matching.decisions import PARTIES, Decision
from ftc_assets.matching.parties.steps import NAME_INDEX
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.followers import followers
from ftc_assets.pipeline.step import Options
from ftc_assets.schema.matching import PEOPLE_LOOKUP, SECOND_OPINION
from ftc_assets.schema.provenance import SCRAPE, SOURCE
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.steps import SPENDING
from ftc_assets.storage.database import connect
from ftc_assets.storage.decisions import record_decision
from ftc_assets.storage.draft import Draft
from ftc_assets_tests.sources.spending.files import as_csv
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.identity import company, publish, record, relink

LOAD = next(step for step in EVERY_STEP if step.name == SPENDING.load_step)
STEPS = [LOAD, *(step for step in followers([LOAD.name], EVERY_STEP) if not step.always)]
TABLES = [table for step in STEPS for table in step.writes if table not in (SOURCE, SCRAPE)]
PUBLISHERS = ("Fen", "Moor", "Wold")
DORMANT = {"accounts_category": "DORMANT", "accounts_made_up_to": date(2024, 5, 15)}
COMPANIES = [
    company("09900001", "KESTREL JOINERY LTD", incorporated=date(2023, 6, 10)),
    company("09900002", "LARKSPUR HAULAGE LTD", **DORMANT),
    company("09900003", "THORNBURY PRINT LTD"),
]
SPELLINGS = ("Quillby Engineering", "Quillby Enginering", "QUILLBY ENGINEERING LTD", "Quillby Engineering LLP")
NAMES = [
    *(each["name"] for each in COMPANIES),
    *SPELLINGS,
    *("QUILLBY INTERNATIONAL CONSTRUCTION LTD", "QUILLBY INTERNATIONAL CONSTRUC", "Harbour Rescue"),
    *("Fenshire County Council", "Mrs H Ashgrove", "Helen Ashgrove", "REDACTED", ""),
]


class Changes:
    """Each method makes one change at random."""

    def __init__(self, ftc, seed):
        self.ftc, self.chance, self.files, self.number = ftc, Random(seed), [], 0

    def add(self):
        chance, self.number = self.chance, self.number + 1
        month = chance.randint(4, 7)
        rows = [
            [
                date(2024, month, chance.randint(1, 28)),
                name,
                f"{chance.randint(-50, 900)}.25",
                9000 + 20 * self.number + at,
            ]
            for at, name in enumerate(chance.sample(NAMES, 6))
        ]
        file = saved(f"return-{self.number}.csv", as_csv([["Date", "Supplier", "Amount", "Transaction number"], *rows]))
        add_files(Settings.load(), SPENDING, [file], chance.choice(PUBLISHERS), is_new=True)
        self.files.append(file.name)

    def remove(self):
        Corrections(Settings.load(), SPENDING).remove([self.files.pop(self.chance.randrange(len(self.files)))])

    def decide(self):
        for subject in (self.chance.choice(SPELLINGS), self.chance.choice(NAMES[:-1])):
            verdict = self.chance.choice(["accept", "accept", "reject", "undo"])
            org_id = self.chance.choice(COMPANIES)["id"] if verdict == "accept" else None
            decision = Decision(subject=subject, verdict=verdict, org_id=org_id, decided_by="Ada")
            record_decision(self.ftc.store, PARTIES, decision)

    def register(self):
        name, owned = self.chance.choice(["Harbour Rescue", SPELLINGS[0]]), self.chance.choice(COMPANIES)["id"]
        charity = record("GB-CHC-900001", name, owned, dateRegistered=date(self.chance.choice([2001, 2024]), 1, 1))
        publish(self.ftc, [charity], companies=COMPANIES)
        relink(self.ftc, index=True)
        assert not run_step(NAME_INDEX, Settings.load(), Options()).error

    def ask(self):
        found = self.chance.choice(COMPANIES)
        results = [{"id": found["id"], "name": found["name"], "score": 90.0}]
        rows = [{"supplier": name, "results": results} for name in self.chance.sample(NAMES[3:9], 2)]
        self.put(SECOND_OPINION, rows)

    def put(self, table, rows):
        self.ftc.store.update(
            table.name, lambda _: Draft("", tables={table: [pa.Table.from_pylist(rows, table.arrow)]})
        )


def run(ftc, fresh=False):
    with ftc.environment():
        errors = [run_step(step, Settings.load(), Options(offline=True, fresh=fresh)).error for step in STEPS]
    assert not any(errors), errors


def contents(ftc, include_personal):
    with connect(ftc.store, TABLES, include_personal=include_personal) as database:
        return {table.name: database.sql(f"FROM {table.name} ORDER BY ALL").fetchall() for table in TABLES}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("FTC_TEST_SEEDS", 1))))
def test_after_any_changes_the_tables_equal_those_of_a_fresh_run(ftc, tmp_path, seed):
    changes = Changes(ftc, seed)
    kinds = [changes.add, changes.remove, changes.decide, changes.register, changes.ask]
    officers = [{"path": f"{each['number']}/officers", "results": [{"company_id": each["id"]}]} for each in COMPANIES]
    with ftc.environment():
        changes.put(PEOPLE_LOOKUP, officers)
        for change in (changes.register, changes.add, changes.add, changes.add):
            change()
        run(ftc)
        for turn in range(2):
            for change in changes.chance.sample([*kinds, changes.add], len(kinds) + 1):
                change()
                run(ftc)
            afresh = Ftc(shutil.copytree(ftc.home, tmp_path / f"afresh-{turn}"))
            run(afresh, fresh=True)
            for include_personal in (True, False):
                assert contents(ftc, include_personal) == contents(afresh, include_personal)

    patched = {table.name for table in TABLES for file in ftc.store.manifest().files_of(table) if file.patch}
    assert patched >= {"supplier", "party_candidate", "supplier_match", "spending_coverage"}
