"""The benchmarks, and their inputs at a thousandth of full size."""

import importlib
import pkgutil
from collections import Counter

import pytest

import benchmarks
from benchmarks.inputs import FULL, WRITERS, invented, register_editions
from benchmarks.invented.names import company_names

SIZE = FULL.times(0.001)
# A table of each source, and the rows that it must have at least.
LOADED = {
    "ccew": ("organisation", 0.9 * SIZE.ccew),
    "companies": ("company", SIZE.companies),
    "schools_gias": ("organisation", SIZE.schools_gias),
    "postcodes": ("postcode", SIZE.postcodes),
    "casc": ("organisation", 9700),
    "ccew_finances": ("finance_return", 4 * SIZE.ccew_finances),
    "pay_gap": ("pay_gap", SIZE.pay_gap),
    "ownership": ("filed_holding", SIZE.ownership // 15),
    "grants": ("grant_award", SIZE.grants),
    "contracts": ("contract_award", 0.85 * SIZE.contracts),
}


@pytest.mark.slow
@pytest.mark.parametrize("source", WRITERS)
def test_the_invented_files_load_with_no_row_set_aside(ftc, tmp_path, source):
    assert ftc("add", source, *invented(tmp_path, source, SIZE)).exit_code == 0
    ftc.build(source, only=True, offline=True)
    table, least = LOADED[source]
    rows, set_aside = ftc.value(f"SELECT [count(*), (SELECT count(*) FROM rejected_row)] FROM {table}")
    assert rows >= least
    assert set_aside == 0


def test_both_editions_of_the_charities_have_the_same_records(ftc, tmp_path):
    as_text, as_json = (ftc.parse("ccew", *files) for files in register_editions(tmp_path, "ccew", 100).values())
    assert as_text == as_json


def test_a_seed_always_gives_the_same_file_and_another_gives_another(tmp_path):
    def schools(folder, seed):
        return invented(tmp_path / folder, "schools_gias", SIZE, seed)[0].read_bytes()

    assert schools("first", 1) == schools("second", 1) != schools("first", 2)


def test_companies_names_are_distinct_and_their_words_have_a_long_tail():
    """As in a random 4,537 real ones, where the commonest word is in 6% of names, and 79% of words are used once."""
    names = company_names(4537, 0).to_pylist()
    words = Counter(word for name in names for word in name.split()[:-1])
    assert len(set(names)) == len(names)
    assert 0.04 < words["SERVICES"] / len(names) < 0.09
    assert 0.7 < Counter(words.values())[1] / len(words) < 0.9


@pytest.mark.slow
@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(benchmarks.__path__)])
def test_each_benchmark_finds_the_code_that_it_times(name):
    assert importlib.import_module(f"benchmarks.{name}").__doc__
