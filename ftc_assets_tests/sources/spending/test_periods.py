import pytest

from ftc_assets.sources.spending.periods import listed_period


@pytest.mark.parametrize(
    ("title", "page", "months"),
    [
        ("Spend_over_25k_May-24.csv", "", ("2024-05", "2024-05")),
        ("Spending over £25,000, 1 April - 30 June 2011", "", ("2011-04", "2011-06")),
        ("Nov to Feb 2020", "", ("2019-11", "2020-02")),
        ("Over500_202601", "", ("2026-01", "2026-01")),
        ("April", "Spending over £25,000: 2024", ("2024-04", "2024-04")),
        ("Return", "Spending, April 2023 to March 2024", None),
        ("Transactions 2011-12", "", None),
        ("January 2023-24", "", ("2024-01", "2024-01")),
        ("Spend Q4 2023/2024", "", ("2024-01", "2024-03")),
        ("2023-24 period 3", "", ("2023-06", "2023-06")),
        ("Part 2", "", None),
    ],
)
def test_a_file_is_placed_in_the_months_that_its_titles_name(title, page, months):
    period = listed_period(title, "data.csv", page)
    assert (period and tuple(f"{month:%Y-%m}" for month in period)) == months
