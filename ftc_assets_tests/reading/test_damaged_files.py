"""Damage that a CSV parser would read past without complaint."""

import pytest

from ftc_assets.errors import UnreadableFileError
from ftc_assets.reading import delimited
from ftc_assets.reading.files import InputFile
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import Rows
from ftc_assets.reading.tables import read_rows

HEADER = b"Number,Text,Last\n"


def read(folder, content, **layout):
    (path := folder / "file.csv").write_bytes(content)
    return Rows.concat(list(read_rows(InputFile.at(path), Layout(("Number", "Text", "Last"), **layout), folder)))


def texts(rows):
    sound = rows.only(~rows.faulty)
    return dict(zip(sound["Number"], sound["Text"], strict=True))


@pytest.fixture
def streamed(monkeypatch):
    monkeypatch.setattr(delimited, "LARGEST_SAVED_BYTES", 0)


@pytest.mark.parametrize("last_row", [b"3,c,z", b'3,"c",z', b'"3",c,z'])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_a_quote_that_is_never_closed_spoils_only_its_own_row(tmp_path, last_row, line_end):
    rows = read(tmp_path, (HEADER + b'1,"a,x\n2,b,y\n' + last_row + b"\n").replace(b"\n", line_end))
    assert texts(rows) == {"2": "b", "3": "c"}
    assert list(rows["Number"][rows.faulty]) == ["1"]


def test_in_a_streamed_file_too_an_open_quote_swallows_no_row(tmp_path, streamed):
    assert texts(read(tmp_path, HEADER + b'"1","a","x\n"2","b","y"\n"3","c","z"\n'))["2"] == "b"


@pytest.mark.parametrize("ending", [b'2,b,"Half a wo', b'2,"Two\nlin'])
def test_a_file_that_ends_inside_a_quoted_cell_is_refused(tmp_path, ending):
    with pytest.raises(UnreadableFileError, match="cut short"):
        read(tmp_path, HEADER + b"1,a,x\n" + ending)


def test_a_huge_cell_in_an_odd_row_is_set_aside(tmp_path):
    assert texts(read(tmp_path, HEADER + b"1," + b"a" * 200_000 + b"\n2,b,y\n")) == {"2": "b"}


@pytest.mark.parametrize("ending", [b"2,b,caf\xc3", b"2,\xff,y\n"])
def test_a_bad_byte_does_not_garble_the_rest_of_a_utf8_file(tmp_path, ending):
    with pytest.raises(UnreadableFileError, match="line 3"):
        read(tmp_path, HEADER + "1,Tŷ Môn,x\n".encode() + ending)


def test_an_undefined_byte_does_not_change_the_alphabet_of_a_windows_file(tmp_path):
    rows = read(tmp_path, HEADER + "1,St Mary’s Café à Môn £5,x\n".encode("cp1252") + b"2,b,\x9d\n")
    assert texts(rows)["1"] == "St Mary’s Café à Môn £5"


@pytest.mark.parametrize(
    ("cell", "beside", "expected"),
    [('"a, b"', "x", "a, b"), ('"The ""A"""', "x, y", 'The "A"'), ('"a, b"', "x, y", '"a, b"'), ('"A"', "x", '"A"')],
)
def test_an_unquoted_file_loses_only_the_quotes_that_a_spreadsheet_added(tmp_path, cell, beside, expected):
    assert texts(read(tmp_path, f"Number\tText\tLast\n1\t{cell}\t{beside}\n".encode(), quoted=False)) == {"1": expected}


def test_nul_bytes_are_dropped_from_a_streamed_file(tmp_path, streamed):
    assert texts(read(tmp_path, HEADER + b"1,a\0b,x\n")) == {"1": "ab"}


def test_one_date_shows_that_all_of_a_files_dates_are_month_first(tmp_path):
    rows = read(tmp_path, HEADER + b"1,1/2/2020,3/4/2021\n2,12/25/2020,\n")
    assert [str(rows.date(column)[0]) for column in ("Text", "Last")] == ["2020-01-02", "2021-03-04"]


def test_points_between_thousands_do_not_divide_an_income_by_a_thousand(tmp_path):
    rows = read(tmp_path, b"Number;Text;Last\n1;742.000;\n2;1.742.000;\n3;742.00;\n")
    assert list(rows.pounds("Text")) == [742_000, 1_742_000, 742]


def test_one_month_first_date_among_day_first_ones_is_set_aside(tmp_path):
    rows = read(tmp_path, HEADER + b"1,1/2/2020,\n2,12/25/2020,\n3,25/12/2020,\n")
    assert str(rows.date("Text")[0]) == "2020-02-01"
    assert list(rows.faulty) == [False, True, False]
