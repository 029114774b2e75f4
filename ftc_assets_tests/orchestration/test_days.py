"""What a partition's day means."""

from datetime import timedelta

import pytest
import time_machine

from ftc_assets import clock
from ftc_assets_tests.support.charities import charities, offer

CCNI = ["ccni/download", "ccni/parsed"]


def days_ago(days):
    return clock.now().date() - timedelta(days=days)


@pytest.mark.parametrize(("hour", "is_today"), [("04:00Z", True), ("13:00Z", False)])
def test_yesterday_is_todays_work_while_it_is_still_that_day_somewhere(ui, publishers, hour, is_today):
    offer(publishers, charities(2))
    with time_machine.travel(f"2026-06-02T{hour}"):
        run = ui.launch(*CCNI, "organisation", "names", day="2026-06-01")
    assert run.succeeded == bool(publishers.requests) == is_today
    assert run.rows("names") == 2 if is_today else not run.built


def test_a_past_day_is_built_only_if_it_was_seen_and_never_fetches_or_publishes(ui, ftc, publishers):
    with time_machine.travel(clock.now() - timedelta(days=3)):
        offer(publishers, charities(3))
        ftc.build("ccni", only=True)
    before = ftc.store.manifest()

    seen = ui.launch(*CCNI, "organisation", day=days_ago(3))
    assert seen.succeeded, seen.failed
    assert "has 3 records" in seen.built["ccni/parsed"].metadata["outcome"].value
    unseen = ui.launch(*CCNI, "organisation", day=days_ago(4))
    assert not unseen.built
    assert ui.red() == {*CCNI, "organisation"}
    assert (ftc.store.manifest(), len(publishers.requests)) == (before, 1)


def test_a_past_day_as_an_input_gives_that_days_rows_or_an_error(ui, ftc, publishers):
    with time_machine.travel(clock.now() - timedelta(days=3)):
        offer(publishers, charities(30))
        ftc.build("ccni", only=True)
    assert ui.launch("names", day=days_ago(2)).rows("names") == 30

    offer(publishers, charities(31))
    ftc.build("ccni", only=True)
    assert f"cannot be read as it was on {days_ago(2)}" in ui.launch("names", day=days_ago(2)).failed["names"]
    assert ui.launch("names").rows("names") == 31
