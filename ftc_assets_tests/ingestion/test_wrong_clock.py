from datetime import date

import pytest

from ftc_assets_tests.support.charities import charities, charity

LATEST_DAY = """
    SELECT max(stamp)::DATE FROM (
        SELECT valid_from AS stamp FROM organisation_history UNION ALL SELECT valid_to FROM organisation_history
        UNION ALL SELECT finish_time FROM scrape UNION ALL SELECT modified FROM source
    )
"""


def named(name):
    return [charity(0, Charity_name=name), *charities(20)[1:]]


def history(ftc):
    return ftc.column(
        "SELECT (name, valid_from::DATE) FROM organisation_history WHERE id = 'GB-NIC-100000' ORDER BY valid_from"
    )


def status(ftc):
    return next(row for row in ftc.json("status") if row["source"] == "ccni")


@pytest.mark.parametrize("while_ahead", ["Oak", "Elm"])
def test_after_a_run_with_the_clock_a_year_ahead_later_runs_fetch_and_history_has_true_dates(
    load, ftc, later, while_ahead
):
    del ftc.env["FTC_CACHE_HOURS"]
    load(named("Oak"))
    later(days=366)
    load(named(while_ahead))
    later(days=-364)
    assert status(ftc)["stale"]

    assert load(named("Ash")) is None
    between = [("Elm", date(2027, 3, 3))] * (while_ahead == "Elm")
    assert history(ftc) == [("Oak", date(2027, 3, 1)), *between, ("Ash", date(2027, 3, 3))]
    assert ftc.value(LATEST_DAY) == date(2027, 3, 3)
    assert (status(ftc)["stale"], status(ftc)["data_date"]) == (False, "2027-03-03")
    assert ftc("doctor").exit_code == 0


@pytest.mark.slow
@pytest.mark.parametrize("days_behind", [20, 9000])
def test_a_clock_that_is_behind_changes_no_date_and_keeps_history_in_order(load, ftc, later, days_behind):
    for name in ("Oak", "Elm", "Ash"):
        load(named(name))
        later(days=10)
    before = history(ftc)
    later(days=-days_behind - 10)
    assert load(named("Yew")) is None
    assert history(ftc) == [*before, ("Yew", before[-1][1])]
