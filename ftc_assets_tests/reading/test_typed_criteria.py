from contextlib import suppress
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.errors import FtcError
from ftc_assets.reading.typed_criteria import typed_amount, typed_days, typed_year


@given(st.dates(date(2000, 1, 1), date(2060, 1, 1)), st.sampled_from(["%F", "%d/%m/%Y", "%d.%m.%y", " %d %B  %Y"]))
def test_a_day_is_read_however_it_is_spelt(day, spelling):
    assert typed_days(day.strftime(spelling)) == (day, day)


@pytest.mark.parametrize("text", ["2024-02", "2/2024", "Feb 2024", "FEBRUARY, 2024", "Feb-24", "2024 feb"])
def test_a_month_runs_to_its_last_day(text):
    assert typed_days(text) == (date(2024, 2, 1), date(2024, 2, 29))


@pytest.mark.parametrize("text", ["2025-26", "2025/26", "2025–2026", "FY 25/26", "fy2025-26", "2025 to 2026"])
def test_a_financial_year_runs_from_april(text):
    assert typed_days(text) == typed_year(text) == (date(2025, 4, 1), date(2026, 3, 31))


@pytest.mark.parametrize("text", ["31/02/2025", "2025-27", "April 25", "13/2025", "2011/12", "10/11"])
def test_what_is_no_date_or_could_be_two_is_refused(text):
    with pytest.raises(FtcError, match=text):
        typed_days(text)


@pytest.mark.parametrize("text", ["£1,500,000.00", "1 500 000", "1.5m", "£1.5 Million", "1,500K", "0.0015bn"])
def test_an_amount_is_read_however_it_is_spelt(text):
    assert typed_amount(text) == Decimal(1_500_000)


@given(st.text("0129-/ .,kmFYapr£"))
def test_any_text_is_read_or_refused_in_a_sentence(text):
    for read in (typed_days, typed_year, typed_amount):
        with suppress(FtcError):
            assert read(text) is not None
