"""A slip at the command line is taken as it was meant, or answered with the way forward."""

import pytest


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["add", "charities", "x.csv"], "charities is a group of sources. Give one of them: ccew, "),
        (["add", "ccni", "."], ". is a folder. Give the files in it"),
        (["export", "payments", "out.csv"], "Did you mean payment?"),
        (["changes", "--since", "2011-12"], "could be a month or a financial year"),
    ],
)
def test_a_slip_is_answered_with_the_way_forward(ftc, arguments, advice):
    result = ftc(*arguments)
    assert result.exit_code == 1
    assert advice in result.stderr


def test_a_month_or_a_year_may_stand_for_a_day(sample):
    assert sample.json("changes", "--since", "Jan 2020") == sample.json("changes", "--since", "2020-01-01") != []
    assert sample.json("show", "9000001", "--on", "2999")[0]["on"] == "2999-12-31"
