"""A run after a change does less than `--fresh`, and gives the same tables."""

import os
import shutil
from datetime import date
from pathlib import Path
from random import Random
from tempfile import mkdtemp
from unittest import mock

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ftc_assets.linkage.steps import STEPS as LINKAGE
from ftc_assets.matching.matcher import index, writer
from ftc_assets.matching.matcher.answers import Matcher
from ftc_assets.matching.parties.steps import CANDIDATES, MATCHES, NAME_INDEX
from ftc_assets.matching.rows import Row, answer_rows, evidence_for
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.step import Options
from ftc_assets.schema.matching import PARTY
from ftc_assets.settings import Settings
from ftc_assets.storage.database import connect
from ftc_assets.storage.draft import Draft
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.identity import company, publish, record

pytestmark = pytest.mark.slow
STEPS = (*LINKAGE, NAME_INDEX, CANDIDATES, MATCHES)
NAMES = [
    f"{place} {kind}"
    for place in ("Harbour", "Kestrel", "Larkspur", "Thornbury")
    for kind in ("Rescue", "Joinery Ltd", "Youth Trust")
]
# With these, a few more names do not change the weight of every key.
STRANGERS = [company(f"0970{number:04}", f"ZQ{number} LTD") for number in range(4100)]
COMPANIES = [company(f"0990000{number}", name.upper()) for number, name in enumerate(NAMES[1::3])]

names = st.sampled_from(NAMES)
numbers = st.integers(0, 7)
details = st.fixed_dictionaries(
    {"name": names},
    optional={
        "alternate_names": st.lists(names, max_size=2),
        "active": st.booleans(),
        "postcode": st.sampled_from(["RG1 9ZQ", "LS1 4AP"]),
        "types": st.sampled_from([["Charity"], ["School"]]),
    },
)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    path = tmp_path_factory.mktemp("base") / "index"
    writer.build_index([pa.Table.from_pylist(STRANGERS + COMPANIES, writer.RECORD.arrow)], path)
    return path


def run(ftc, fresh=False):
    with ftc.environment():
        outcomes = {step: run_step(step, Settings.load(), Options(fresh=fresh)) for step in STEPS}
    assert not [outcome.error for outcome in outcomes.values() if outcome.error]
    return outcomes[CANDIDATES].summary


def pay(ftc, parties):
    rows = [{"role": "supplier", "party": "|".join([name, *ids]), "name": name, "ids": ids} for name, *ids in parties]
    ftc.store.update("paid", lambda _: Draft("paid", tables={PARTY: [pa.Table.from_pylist(rows, PARTY.arrow)]}))


def contents(ftc):
    tables = [table for step in STEPS for table in step.writes]
    with connect(ftc.store, tables, include_personal=True) as database:
        return {table.name: database.sql(f"FROM {table.name} ORDER BY ALL").fetchall() for table in tables}


def test_only_the_parties_that_a_new_name_could_affect_are_matched_again(ftc):
    pay(ftc, [["Harbour Rescue"], ["Kestrel Youth"], ["Larkspur Choir"]])
    rescue = record("GB-CHC-900001", "Harbour Rescue")
    publish(ftc, [rescue, record("GB-CHC-900002", "Ormskirk Lanterns")], companies=STRANGERS)
    assert run(ftc) == "searched for 3 names"
    publish(
        ftc,
        [record("GB-CHC-900000", "Fenwold Almshouses"), rescue, record("GB-CHC-900002", "Larkspur Choir")],
        companies=STRANGERS,
    )
    assert run(ftc) == "searched for 1 name"
    matched = ftc.column("SELECT match_id FROM supplier_match ORDER BY supplier")
    assert matched == ["GB-CHC-900001", None, "GB-CHC-900002"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("FTC_TEST_SEEDS", 1))))
def test_after_any_changes_the_tables_equal_those_of_a_fresh_run(ftc, tmp_path, seed):
    chance, charities = Random(seed), {}
    parties = [[name] for name in NAMES] + [[NAMES[0], "GB-CHC-900001"], [NAMES[1], "09900000"]]
    for day in range(4):
        for number in chance.sample(range(8), (6, 2, 0, 2)[day]):
            links = chance.sample([each["id"] for each in COMPANIES], chance.randrange(2))
            facts = {"active": chance.random() < 0.8, "alternateName": chance.sample(NAMES, chance.randrange(2))}
            charities[number] = record(f"GB-CHC-90000{number}", chance.choice(NAMES), *links, **facts)
            if chance.random() < 0.2:
                del charities[number]
        # This changes no key's weight, only what is filed under it.
        charities[min(charities)]["active"] ^= True
        publish(ftc, charities.values(), companies=STRANGERS + COMPANIES[day == 3 and chance.random() < 0.5 :])
        pay(ftc, chance.sample(parties, len(parties) - 1))
        run(ftc)
        if day:
            afresh = Ftc(shutil.copytree(ftc.home, tmp_path / f"day-{day}"))
            run(afresh, fresh=True)
            assert contents(ftc) == contents(afresh)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.dictionaries(numbers, details, min_size=4), numbers, st.none() | details, st.sampled_from([4, 3000]))
def test_a_row_with_the_same_evidence_has_the_same_answer(base, before, number, change, rows_read):
    rows = [Row(name, postcode, date(2026, 1, 1), ()) for name in NAMES for postcode in ("", "RG1 9ZQ")]
    rows.append(Row(NAMES[0], "", None, ("GB-COH-09900001",)))

    def outcome(records):
        path = Path(mkdtemp(dir=base.parent), "index")
        listed = [{"id": f"GB-COH-0990000{key}", **each} for key, each in sorted(records.items()) if each]
        writer.build_index([pa.Table.from_pylist(listed, writer.RECORD.arrow)], path, base)
        matcher = Matcher(base, path)
        return evidence_for(matcher, rows), answer_rows(matcher, rows, 5, look_up_ids=False)

    with mock.patch.multiple(index, _ROWS_READ=rows_read), mock.patch.multiple(writer, BATCH_ROWS=3):
        (evidence, answers), (later_evidence, later_answers) = outcome(before), outcome(before | {number: change})
    assert not [row for row in rows if evidence[row] == later_evidence[row] and answers[row] != later_answers[row]]
