from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.reading.money import parse_amount


@given(
    st.decimals(0, 10**11, places=2),
    st.sampled_from(["{:.2f}", "{:,.2f}", " £{:,.2f} ", "GBP {:,.2f}", "Â£{:,.2f}", "'{:.2f}", "{:.13E}"]),
    st.sampled_from(["{}", "-{}", "−{}", "({})", "{}-", "{} CR"]),
)
def test_an_amount_is_exact_however_it_is_spelt(amount, spelling, sign):
    text = spelling.format(amount) if "'" in spelling else sign.format(spelling.format(amount))
    assert parse_amount(text) == (amount if sign == "{}" or "'" in spelling else -amount)


def test_a_decimal_comma_is_read_only_when_asked_for():
    assert parse_amount("1.234,50") is None
    assert (
        parse_amount("1.234,50", decimal_comma=True) == parse_amount("1 234,5", decimal_comma=True) == Decimal("1234.5")
    )


@pytest.mark.parametrize("text", ["", " - ", "n/a", "NaN", "#DIV/0!", "25,000,00", "1.2.3", "12k", "1-2", "(5", "--5"])
def test_anything_else_is_no_amount(text):
    assert parse_amount(text) is None
