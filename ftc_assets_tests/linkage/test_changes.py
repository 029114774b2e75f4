"""A run after any change works out only what it touches, and gives the tables of `--fresh`."""

import os
import shutil
from datetime import date
from pathlib import Path
from tempfile import mkdtemp
from unittest import mock

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from ftc_assets.linkage.decisions import KIND, IdentityDecision, LinkVerdict
from ftc_assets.linkage.steps import STEPS as LINKAGE
from ftc_assets.matching.matcher.answers import Query
from ftc_assets.matching.parties.name_index import NAME_INDEX
from ftc_assets.matching.stored import open_matcher
from ftc_assets.pipeline import revision
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.step import Options
from ftc_assets.schema.linkage import OTHER_NAME
from ftc_assets.schema.organisations import COMPANY, REGISTER_LINK, REGISTER_RECORD
from ftc_assets.schema.postcodes import LISTED_POSTCODE
from ftc_assets.settings import Settings
from ftc_assets.sources.finances.summary import SUMMARY
from ftc_assets.sources.ownership.steps import STEPS as OWNERSHIP
from ftc_assets.sources.ownership.tables import FILED_HOLDING
from ftc_assets.sources.postcodes.steps import steps_for
from ftc_assets.sources.registers.ccew import REGISTER
from ftc_assets.sources.warnings.tables import BODY_WARNING
from ftc_assets.storage.database import connect
from ftc_assets.storage.decisions import record_decision
from ftc_assets.storage.draft import Draft
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.identity import company, link, record

STEPS = (*steps_for([REGISTER], ()), *LINKAGE, SUMMARY, *OWNERSHIP, NAME_INDEX)
NAMES = ["Harbour Rescue", "Kestrel Youth Trust", "Larkspur College", "Thornbury Joinery Ltd"]
POSTCODES = {"RG1 9ZQ": "E12000008", "LS1 4AP": "E12000003"}
COMPANIES = [company(f"0990000{n}", name.upper(), postcode="LS1 4AP") for n, name in enumerate([*NAMES[2:], "A", "B"])]
RECORDED = [
    *(f"GB-CHC-90000{number}" for number in range(4)),
    *("GB-SC-SC900001", "GB-EDU-900001", "GB-EDU-900002", "GB-GOR-EA1", "GB-GOR-EA2", "GB-HESA-9001"),
    COMPANIES[0]["id"],
]
IDS = [*RECORDED, *(each["id"] for each in COMPANIES[1:]), "GB-COH-09999999"]
HOLDINGS = [
    {"child_id": COMPANIES[child]["id"], "owner_name": name, "stated_id": stated, "control": "majority"}
    | {"ceased": False, "jurisdiction": "uk"}
    for child, name, stated in [(0, NAMES[0], None), (1, "A", COMPANIES[2]["id"]), (2, NAMES[1], RECORDED[1])]
]

ids, names = st.sampled_from(IDS), st.sampled_from(NAMES)
pairs = st.lists(ids, min_size=2, max_size=2, unique=True).map(tuple)
facts = st.fixed_dictionaries(
    {"name": names, "others": st.lists(ids, max_size=2), "active": st.booleans()},
    optional={
        "alternateName": st.lists(names, max_size=1),
        "postalCode": st.sampled_from(list(POSTCODES)),
        "latestIncome": st.sampled_from([10, 5_000_000]),
        "organisationType": st.sampled_from([["Higher Education"], ["Government Organisation"], ["Trust"]]),
        "parent": ids,
    },
)
changes = st.one_of(
    st.tuples(st.just("record"), st.sampled_from(RECORDED), facts),
    st.tuples(st.just("record"), st.sampled_from(RECORDED), facts | st.none()),
    st.tuples(st.just("link"), pairs, st.sampled_from(["same_as", "successor", "parent", "same_if_listed", None])),
    st.tuples(st.just("decide"), pairs, st.sampled_from(LinkVerdict)),
    st.tuples(st.sampled_from(["name", "warn"]), ids, names | st.none()),
    st.tuples(st.sampled_from(["roll back", "unlink", "compact"]), st.none(), st.none()),
)


class World:
    """A store, and what its publishers say."""

    def __init__(self, home):
        self.ftc = Ftc(home)
        self.said = {"record": {}, "link": {}, "name": {}, "warn": {}}
        self.past, self.decided = [], []
        places = [{"postcode": code, "rgn": region, "ctry": "E92000001"} for code, region in POSTCODES.items()]
        self.hold("fixed", {COMPANY: COMPANIES, LISTED_POSTCODE: places, FILED_HOLDING: HOLDINGS})

    def hold(self, dataset, rows):
        tables = {table: [pa.Table.from_pylist(given, table.arrow)] for table, given in rows.items()}
        self.ftc.store.update(dataset, lambda _: Draft("", tables=tables, new_load=True))

    def live(self, day):
        before = {kind: dict(said) for kind, said in self.said.items()}
        for kind, subject, value in day:
            if kind == "unlink" and self.decided:
                kind, subject, value = "decide", self.decided.pop(0), LinkVerdict.UNDO
            if kind == "decide":
                self.decided += [subject] * (value is not LinkVerdict.UNDO)
                record_decision(self.ftc.store, KIND, IdentityDecision(a=subject[0], b=subject[1], verdict=value))
            elif kind in self.said:
                self.said[kind][subject] = value
        if self.past and any(kind == "roll back" for kind, *_ in day):
            self.said, current = self.past.pop(), self.ftc.store.manifest().dataset(REGISTER.load_step)
            *earlier, restored = current.earlier
            self.ftc.store.replace(REGISTER.load_step, restored.model_copy(update={"earlier": earlier}), current)
        else:
            self.past = [*self.past, before][-3:] if any(before.values()) else []
            self.publish()
        with mock.patch.object(revision, "FEW_ROWS", 0 if any(kind == "compact" for kind, *_ in day) else 5000):
            run(self.ftc)

    def publish(self):
        records, links, named, warned = ({key: one for key, one in each.items() if one} for each in self.said.values())
        rows = {
            REGISTER_RECORD: [record(key, **one, orgIDs=[key, *one["others"]]) for key, one in records.items()],
            REGISTER_LINK: [link(*pair, relationship) for pair, relationship in links.items()],
            OTHER_NAME: [{"org_id": org_id, "name": name} for org_id, name in named.items()],
            BODY_WARNING: [{"org_id": one, "kind": text, "date": date(2026, 1, 1)} for one, text in warned.items()],
        }
        self.hold(REGISTER.load_step, rows)


def run(ftc, fresh=False):
    with ftc.environment():
        outcomes = [run_step(step, Settings.load(), Options(offline=True, fresh=fresh)) for step in STEPS]
    assert not [outcome.error for outcome in outcomes if outcome.error]


def contents(ftc):
    tables, manifest = [table for step in STEPS for table in step.writes], ftc.store.manifest()
    with connect(ftc.store, tables, include_personal=True) as database:
        found = {table.name: database.sql(f"FROM {table.name} ORDER BY ALL").fetchall() for table in tables}
    assert {table.name: manifest.rows(table) for table in tables} == {name: len(rows) for name, rows in found.items()}
    return found | {"matches": open_matcher(ftc.store).match([Query(name) for name in NAMES], limit=9)}


def listed(org_id, name, *others, **more):
    return "record", org_id, {"name": NAMES[name], "others": others, "active": True, "postalCode": "RG1 9ZQ"} | more


A, B, C, D, SCOT, SCHOOL, SECOND_SCHOOL, AGENCY, _, PROVIDER, _ = RECORDED
FIRM, PUBLIC = COMPANIES[1]["id"], {"organisationType": ["Higher Education"]}
FIRST_DAY = [
    *(listed(A, 0, FIRM), listed(B, 1), listed(C, 2, active=False), listed(D, 3), listed(SCOT, 3)),
    *(listed(SCHOOL, 2, B), listed(PROVIDER, 2, **PUBLIC), ("link", (C, D), "successor"), ("warn", FIRM, "late")),
]
# Each change here reaches a body other than its own.
DAYS = [
    [listed(D, 0, FIRM), listed(SECOND_SCHOOL, 2, B), listed(AGENCY, 2, **PUBLIC), ("decide", (B, SCOT), "same")],
    [listed(D, 3, active=False), ("link", (D, B), "successor"), listed(B, 3, postalCode="LS1 4AP")],
    [("roll back", None, None), ("unlink", None, None), ("decide", (A, FIRM), "not-same")],
]


@pytest.mark.slow
@settings(
    max_examples=int(os.environ.get("FTC_TEST_SEEDS", 1)) * 2,
    derandomize=True,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(st.lists(changes, min_size=3, max_size=6), min_size=3, max_size=4))
@example(DAYS)
def test_after_any_changes_the_tables_equal_those_of_a_fresh_run(tmp_path_factory, days):
    folder = Path(mkdtemp(dir=tmp_path_factory.getbasetemp()))
    world = World(folder / "store")
    world.live(FIRST_DAY)
    for number, day in enumerate(days):
        world.live(day)
        afresh = Ftc(shutil.copytree(world.ftc.home, folder / f"day-{number}"))
        run(afresh, fresh=True)
        for (name, rows), expected in zip(contents(world.ftc).items(), contents(afresh).values(), strict=True):
            assert (number, name, rows) == (number, name, expected)


def test_a_change_to_one_body_rewrites_no_table_and_patches_only_its_rows(tmp_path):
    world = World(tmp_path / "store")
    world.live(FIRST_DAY)
    before = world.ftc.store.manifest()
    world.live([listed(SCOT, 3, latestIncome=10)])
    after, tables = world.ftc.store.manifest(), [table for step in STEPS for table in step.writes]
    assert [f.key for table in tables for f in after.files_of(table)] == [
        f.key for table in tables for f in before.files_of(table)
    ]
    patched = {table.name: file.patch.rows for table in tables for file in after.files_of(table) if file.patch}
    assert patched == {"linked_body": 1, "body_entry": 1, "body_word": 2}
