from datetime import UTC, datetime, timedelta

import pytest

from ftc_assets_tests.support.charities import offer


@pytest.fixture
def later(time_machine):
    time_machine.move_to(datetime(2027, 3, 1, 9, tzinfo=UTC))
    return lambda **time: time_machine.shift(timedelta(**time))


@pytest.fixture
def load(ftc, publishers):
    """Offer these rows as ccni's file, run it, and return the error if there is one."""
    ftc.env["FTC_CACHE_HOURS"] = "0"

    def run(rows, **options):
        offer(publishers, rows)
        return next(iter(ftc.attempt("ccni", only=True, **options)), None)

    return run
