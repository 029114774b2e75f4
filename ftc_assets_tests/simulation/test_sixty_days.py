"""Sixty days of scheduled runs against publishers that change, fail, shrink and recover, with runs killed at random.

The machine is off on some days, and on some a load is rolled back.
FTC_TEST_SEEDS=10 lives through them ten times, differently.
"""

import os
from datetime import UTC, datetime, timedelta
from operator import methodcaller
from random import Random

import dagster as dg
import pytest

from ftc_assets.cli import run_log
from ftc_assets.orchestration import upkeep
from ftc_assets.orchestration.automation import daily_sources
from ftc_assets.orchestration.instance import open_instance
from ftc_assets_tests.simulation import world
from ftc_assets_tests.support.crash import killed_at

START = datetime(2027, 3, 1, 7, tzinfo=UTC)
DAYS, KEPT = 60, 2
TREASURY = {"publishers": ("hm-treasury",)}
REBUILD_SHARED = methodcaller("attempt", shared=True)


class Person:
    """Decides links and matches, changes their mind, and types a command again if it was killed."""

    def __init__(self, ftc, chance):
        self.ftc, self.chance = ftc, chance
        self.links, self.matches = {}, {}

    def decide(self, now):
        pair = self.chance.choice([("GB-NIC-100000", "GB-MPR-9000R"), ("GB-NIC-100001", "GB-NIC-100002")])
        self._say(self.links, pair, ["link", *pair], [("--same",), ("--not-same",)], now)
        supplier = self.chance.choice(world.SUPPLIERS[:2])
        self._say(self.matches, supplier, ["review", supplier], [("--accept", "GB-NIC-100005"), ("--reject",)], now)

    def _say(self, decided, subject, command, verdicts, now):
        if subject in decided and self.chance.random() < 0.3:
            del decided[subject]
            command.append("--undo")
        else:
            decided[subject] = self.chance.choice(verdicts)
            command += decided[subject]
            if self.chance.random() < 0.3:
                killed_at(self.chance.randrange(40), self.ftc, methodcaller("__call__", *command), now)
        result = self.ftc(*command)
        assert result.exit_code == 0, result.output

    def check(self):
        assert {(row["a"], row["b"]): (f"--{row['verdict']}",) for row in self.ftc.json("link")} == self.links
        bodies = dict(self.ftc.column("SELECT (org_id, preferred_id) FROM linked_organisation"))
        assert all((bodies[a] == bodies[b]) == (verdict == ("--same",)) for (a, b), verdict in self.links.items())
        decided = self.ftc.column("SELECT (supplier, match_id) FROM supplier_match WHERE 'review on' IN match_reason")
        assert dict(decided) == {supplier: [*verdict, None][1] for supplier, verdict in self.matches.items()}


def due(ftc):
    with ftc.environment(), dg.DagsterInstance.ephemeral() as instance:
        requests = daily_sources(dg.build_sensor_context(instance=instance))
        return {request.job_name.removeprefix("update_") for request in requests}


def roll_one_back(ftc, listing):
    if not listing.roll_back(ftc):
        return set()
    assert listing.found(ftc) == listing.expected(), listing.name
    return {"rolled back"}


def replaceable_bytes(ftc):
    """All but what is kept for good: history, decisions and spending files."""
    files = (file for file in ftc.home.rglob("*") if file.is_file() and "earlier" not in file.name)
    return sum(file.stat().st_size for file in files if not {"kept", "decisions", "dagster"} & set(file.parts))


@pytest.mark.parametrize("seed", range(int(os.environ.get("FTC_TEST_SEEDS", 1))))
def test_the_store_equals_a_simple_model_no_decision_is_lost_and_disk_use_is_bounded(
    seed, ftc, publishers, time_machine, monkeypatch
):
    monkeypatch.setattr(upkeep, "RUNS_KEPT", KEPT)
    monkeypatch.setattr(run_log, "LOGS_KEPT", KEPT)
    chance, sources, happened, sizes = Random(seed), world.sources(publishers), set(), []
    person, listings = Person(ftc, chance), [source for source in sources if isinstance(source, world.Listing)]

    for day in range(DAYS):
        time_machine.move_to(now := START + timedelta(days=day, minutes=day))
        calm = day in (0, DAYS - 1)
        switched_on = calm or day % 10 == 5 or chance.random() < 0.5
        wanted = due(ftc) if switched_on else set()
        for source in sources:
            mood = "well" if calm else chance.choices(list(world.MOODS), list(world.MOODS.values()))[0]
            source.live(chance, mood, publishers)
            if source.name not in wanted:
                continue
            # Dagster's bookkeeping costs more than the work, so only some runs go through it.
            if source.name == "ccni" and day % 10 == 5:
                run, operations = methodcaller("__call__", "run", source.name, "--only"), 80
            else:
                run, operations = methodcaller("attempt", source.name, only=True, **TREASURY), 50
            killed = False
            if not calm and chance.random() < 0.25:
                killed = killed_at(chance.randrange(operations), ftc, run, now)
            else:
                run(ftc)
            source.ran(now.date(), killed, ftc.store.manifest())
            happened |= {mood, "killed" if killed else "finished"}
        if calm:
            assert REBUILD_SHARED(ftc) == []
        elif day % 20 == 10:
            killed_at(chance.randrange(100), ftc, REBUILD_SHARED, now)
        happened |= roll_one_back(ftc, chance.choice(listings)) if day % 6 == 3 else set()
        if day % 15 == 1:
            person.decide(now)
        ftc.store.sweep()
        sizes.append(replaceable_bytes(ftc))

    assert happened >= {*world.MOODS, "killed", "rolled back"}
    for source in sources:
        assert source.found(ftc) == source.expected(), source.name
    person.check()

    time_machine.shift(timedelta(days=3))
    with open_instance(ftc.store) as instance:
        upkeep.tidy(instance, ftc.store)
        assert [run.is_finished for run in instance.get_runs()] == [True] * KEPT
    assert len(list(ftc.home.glob("dagster/history/runs/*-*.db"))) == KEPT
    assert len(list(ftc.home.glob("logs/*"))) <= KEPT + 2
    assert not list(ftc.home.glob("scratch/*"))
    assert set(ftc.store.folder.keys("datasets")) <= ftc.store.manifest().needed_keys()
    # The versions that are kept for readers and rollbacks take most of the sixty days to fill up.
    in_use = {key for dataset in ftc.store.manifest().datasets.values() for key in dataset.in_use}
    assert max(sizes) < 3.5 * sum((ftc.home / key).stat().st_size for key in in_use)
