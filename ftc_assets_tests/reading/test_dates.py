from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.reading.dates import count_orders, parse_date

SPELLINGS = ["%d/%m/%Y", "%d.%m.%y", "%Y-%m-%dT00:00:00Z", "%Y%m%d", "%d-%b-%y", "%A, %d %B %Y", "%b %d, %Y 9:30 AM"]


@given(st.dates(date(2000, 1, 1), date(2068, 12, 31)), st.sampled_from(SPELLINGS))
def test_a_date_is_the_same_however_it_is_spelt(day, spelling):
    assert parse_date(day.strftime(spelling), short_years=True) == day
    assert parse_date(str((day - date(1899, 12, 30)).days)) == day


@pytest.mark.parametrize("text", ["", "31/02/2024", "08//01/2019", "28/12/20/11", "Jul-10", "01/02/24", "9" * 5000])
def test_a_malformed_or_partial_date_is_not_repaired(text):
    assert parse_date(text) is None


def test_only_dates_that_work_one_way_are_evidence_of_their_order():
    assert count_orders(["25/01/2024", "01/25/2024", "02/13/2024", "01/02/2024", "2024-01-25"]) == (1, 2)
