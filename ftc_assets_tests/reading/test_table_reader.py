import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.errors import UnreadableFileError
from ftc_assets.reading import delimited, identifiers, values
from ftc_assets.reading.files import InputFile
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import PROBLEM, ROW, Rows
from ftc_assets.reading.tables import read_rows

LAYOUT = Layout(("Number", "Text"))
TEXTS = st.text('ab é’,;\t"\n|', min_size=1, max_size=6).map(lambda text: f"<{text}>")


def read(folder, content, layout=LAYOUT):
    (path := folder / "file.csv").write_bytes(content)
    return Rows.concat(list(read_rows(InputFile.at(path), layout, folder)))


def cleaned(clean, value):
    (result,) = clean(pd.Series([value], dtype="str"))
    return None if pd.isna(result) else result


@given(
    st.lists(TEXTS, max_size=5), st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-16", "cp1252"]), st.booleans()
)
def test_any_text_survives_any_separator_and_encoding(tmp_path, texts, delimiter, encoding, titled):
    text = io.StringIO()
    rows = [["Title"], []] * titled + [[" TEXT", "number"], *([cell, n] for n, cell in enumerate(texts))]
    csv.writer(text, delimiter=delimiter).writerows(rows)
    found = read(tmp_path, text.getvalue().encode(encoding))
    assert list(found["Text"]) == texts
    assert list(found[ROW]) == [2 + 2 * titled + n for n in range(len(texts))]


def test_a_streamed_file_numbers_its_odd_rows_across_batches(tmp_path, monkeypatch):
    for name, value in {"LARGEST_SAVED_BYTES": 0, "_BATCH_ROWS": 7, "_BLOCK_BYTES": 64}.items():
        monkeypatch.setattr(delimited, name, value)
    lines = [f"{number},text{',surplus' * (number % 9 == 0)}\n" for number in range(2, 100)]
    rows = read(tmp_path, "".join(["\ufeffNumber,Text\n", *lines]).encode())
    assert list(rows[ROW]) == list(rows["Number"].astype(int)) == list(range(2, 100))
    assert list(rows[ROW][rows.faulty]) == list(range(9, 100, 9))


def test_a_streamed_file_that_is_not_utf8_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "LARGEST_SAVED_BYTES", 0)
    with pytest.raises(UnreadableFileError, match="UTF-8"):
        read(tmp_path, b"Number,Text\n1,caf\xe9\n")


def test_stray_line_breaks_and_lone_quotes_leave_an_unquoted_files_fields_in_place(tmp_path):
    content = b'Number\tText\tLast\r\n1\t"Open\ta\r\n2\tEnds in a break\r\n\tb\r\n3\tPlain\tc\r\n'
    rows = read(tmp_path, content, Layout(("Number", "Text", "Last"), quoted=False))
    assert list(zip(rows["Text"], rows["Last"], strict=True)) == [
        ('"Open', "a"),
        ("Ends in a break", "b"),
        ("Plain", "c"),
    ]
    assert rows[PROBLEM].isna().all()


def test_a_column_that_a_spreadsheet_rewrote_month_first_is_read_so(tmp_path):
    rows = read(tmp_path, b"Number,Text\n1,1/2/2020\n2,12/25/2020\n3,3/31/2021\n")
    assert [str(day) for day in rows.date("Text")] == ["2020-01-02", "2020-12-25", "2021-03-31"]


@pytest.mark.parametrize(
    ("clean", "value", "expected"),
    [
        (identifiers.company_number, "990123", "00990123"),
        (identifiers.company_number, "990123.0", "00990123"),
        (identifiers.company_number, "sc 1234", "SC001234"),
        (identifiers.company_number, "IP28116R", "IP28116R"),
        (identifiers.company_number, "123456789", None),
        (identifiers.company_number, "unknown", None),
        (identifiers.stated_company_number, "1234567", None),
        (identifiers.stated_company_number, "0", None),
        (values.postcode, "bt14 7pj ", "BT14 7PJ"),
        (values.postcode, "SW1A1AA", "SW1A 1AA"),
        (values.postcode, "CHARITY", None),
        (values.url, "www.example.org", "http://www.example.org"),
        (values.url, "HTTPS://example.org/a?b=c", "https://example.org/a?b=c"),
        (values.url, "javascript:alert(1)", None),
        (values.url, "someone@example.org", None),
    ],
)
def test_values_are_cleaned_or_null(clean, value, expected):
    assert cleaned(clean, value) == expected
