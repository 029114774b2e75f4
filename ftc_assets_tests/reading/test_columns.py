"""The quick ways through a column give what a loop over its values would."""

import pandas as pd
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from ftc_assets.reading import lists, values
from ftc_assets.reading.dates import parse_date
from ftc_assets.reading.raw_text import may_repeat
from ftc_assets.reading.rows import Rows

TEXT = st.text(" \t\n\xa0aAbé0", max_size=10)
COLUMNS = st.lists(st.none() | TEXT, max_size=8)
quick = settings(max_examples=60)


def sliced(cells):
    return pa.array([" x ", *cells, " y "], pa.large_string())[1:-1]


@quick
@given(COLUMNS)
def test_cells_are_trimmed_and_put_on_one_line(cells):
    text = values.trimmed(sliced(cells))
    assert text.to_pylist() == [(cell or "").strip() or None for cell in cells]
    lines = values.on_array(values.one_line, text).to_pylist()
    assert lines == [" ".join((cell or "").split()) or None for cell in cells]


@quick
@given(COLUMNS)
def test_no_repeat_is_missed(cells):
    suspects = may_repeat(sliced(cells))
    assert all(suspect for cell, suspect in zip(cells, suspects, strict=True) if cell and cells.count(cell) > 1)


@quick
@given(st.lists(st.lists(TEXT, max_size=4), max_size=5))
def test_a_list_keeps_the_first_of_items_that_differ_only_in_case(rows):
    column = values.to_series(pa.array(rows, pa.list_(pa.string())), pd.RangeIndex(len(rows)))
    expected = []
    for items in rows:
        firsts = {}
        for item in filter(None, map(str.strip, items)):
            firsts.setdefault(item.lower(), item)
        expected.append(list(firsts.values()))
    assert values.to_arrow(lists.distinct(column)).to_pylist() == expected
    assert values.to_arrow(lists.first(column)).to_pylist() == [next(iter(items), None) for items in rows]


@quick
@given(
    st.lists(st.tuples(st.integers(0, 32), st.integers(1, 12), st.integers(1899, 2030)), max_size=4),
    st.sampled_from(["{0:02}/{1:02}/{2}", "{2}-{1:02}-{0:02}", "{2}-{1:02}-{0:02} 00:00:00.0000000"]),
)
def test_a_column_of_dates_reads_as_each_date_does(days, spelling):
    texts = [spelling.format(*day) for day in days]
    rows = Rows.from_records("", ["day"], [{"day": text} for text in texts])
    assert values.to_arrow(rows.date("day")).to_pylist() == list(map(parse_date, texts))


def test_an_accent_is_one_character_with_its_letter_however_it_was_saved():
    names = sliced(["Cafe\u0301 Mo\u0302n", "Café"])
    assert values.on_array(values.one_line, names).to_pylist() == ["Café Môn", "Café"]
