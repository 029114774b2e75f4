from datetime import timedelta

from ftc_assets.linkage.decisions import KIND, IdentityDecision, LinkVerdict, standing_decisions
from ftc_assets.storage.decisions import record_decision


def test_the_last_decision_stands_though_the_clock_was_put_back(ftc, time_machine):
    time_machine.move_to(1_800_000_000)
    for verdict in (LinkVerdict.SAME, LinkVerdict.UNDO, LinkVerdict.DIFFERENT):
        record_decision(ftc.store, KIND, IdentityDecision(a="GB-CHC-1", b="GB-CHC-2", verdict=verdict))
        time_machine.shift(-timedelta(minutes=5))
    assert [decision.verdict for decision in standing_decisions(ftc.store)] == [LinkVerdict.DIFFERENT]
