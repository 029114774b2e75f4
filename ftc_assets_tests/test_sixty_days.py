"""Sixty days of scheduled runs against publishers that change, fail, shrink and recover, with runs killed at random."""

from datetime import UTC, datetime, timedelta
from random import Random

import dagster as dg

from ftc_assets.ingestion.snapshots import snapshots_in
from ftc_assets.orchestration.automation import daily_sources
from ftc_assets_tests.support.charities import URL, charity, offer
from ftc_assets_tests.support.crash import killed_at
from ftc_assets_tests.support.publishers import main_reply

START = datetime(2027, 3, 1, 7, tzinfo=UTC)
STEADY = ["oscr", "foerderdatenbank"]


class Model:
    """What the history should be, given the snapshots that were stored and the loads that finished."""

    def __init__(self):
        self.snapshot, self.versions, self.current = None, [], {}

    def store(self, day, names):
        if self.snapshot is None or self.snapshot[1] != names:
            self.snapshot = day, dict(names)

    def load(self):
        day, names = self.snapshot
        if len(names) < 0.9 * len(self.current):
            return
        for number in [number for number, version in self.current.items() if names.get(number) != version[1]]:
            self.current.pop(number)[3] = day
        for number in names.keys() - self.current.keys():
            self.versions.append(self.current.setdefault(number, [number, names[number], day, None]))


def test_history_equals_the_model_no_decision_is_lost_and_disk_use_is_bounded(ftc, publishers, time_machine):
    chance, model, sizes = Random(0), Model(), []
    names = dict.fromkeys(range(100), "First name")
    publishers.serve_sample()
    happened = set()

    for day in range(60):
        time_machine.move_to(now := START + timedelta(days=day, minutes=day))
        if chance.random() < 0.7:
            names |= {chance.randrange(110): f"Name {chance.randrange(3)}" for _ in range(2)}
            del names[chance.choice(list(names))]
        mood = chance.choices(["well", "down", "shrunk"], [6, 1, 1])[0] if day else "well"
        offered = dict(list(names.items())[:40]) if mood == "shrunk" else dict(sorted(names.items()))
        offer(publishers, [charity(number, Charity_name=name) for number, name in offered.items()])
        publishers.serve_sample(*STEADY)
        for url in [URL, *(main_reply(name).url for name in STEADY)] * (mood == "down"):
            publishers.serve(url, status=503)

        with ftc.environment(), dg.DagsterInstance.ephemeral() as instance:
            due = {request.job_name for request in daily_sources(dg.build_sensor_context(instance=instance))}
        assert "update_ccni" in due
        killed = day and chance.random() < 0.25 and killed_at(chance.randrange(45), ftc, "ccni", now=now)
        if not killed:
            ftc.attempt("ccni", *(name for name in STEADY if f"update_{name}" in due and day % 5 == 0), only=True)

        manifest = ftc.store.manifest()
        newest = snapshots_in(manifest.dataset("ccni/download"))[-1].confirmed_at
        if mood != "down" and (not killed or newest.date() == now.date()):
            model.store(day, offered)
        if not killed or manifest.dataset("ccni/parsed").load.fetched_at == newest:
            model.load()
        if day % 20 == 1:
            assert ftc("link", f"GB-SC-SC99000{1 + day // 20}", "GB-SC-SC990008", "--same").exit_code == 0
        ftc.store.sweep()
        sizes.append(
            sum(file.stat().st_size for file in ftc.home.glob("datasets/ccni/*/*") if "earlier" not in file.name)
        )
        happened |= {mood, "killed" if killed else "finished"}

    assert happened == {"well", "down", "shrunk", "killed", "finished"}
    history = ftc.column(
        "SELECT (id[9:]::INT, name, valid_from::DATE - $start, valid_to::DATE - $start) "
        "FROM organisation_history WHERE spider = 'ccni' ORDER BY id, valid_from",
        start=START.date(),
    )
    assert history == sorted(map(tuple, model.versions), key=lambda version: (version[0], version[2]))
    assert ftc.value("SELECT count(*) = count(DISTINCT id) FROM organisation_history WHERE spider = 'oscr'")
    assert ftc.value("SELECT count(*) = count(DISTINCT id_hash) AND count(*) > 0 FROM funding_programme_history")
    assert ftc.value("SELECT count(*) FROM linked_organisation WHERE preferred_id = 'GB-SC-SC990001'") == 4
    assert max(sizes[40:]) < 1.5 * max(sizes[:20])
