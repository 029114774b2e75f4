import struct

import pytest

from ftc_assets.errors import UnreadableFileError
from ftc_assets.reading.files import InputFile
from ftc_assets.reading.sheets import read_sheets


@pytest.fixture
def rows(tmp_path):
    def read(content):
        (tmp_path / "table.csv").write_bytes(content)
        return read_sheets(InputFile.at(tmp_path / "table.csv"))[0].rows

    return read


@pytest.mark.parametrize(
    "content",
    [
        b"name;sum\nA, B, C;1,5\nD, E;2,5\n",
        b"sep=|\nname|sum\nA, B, C|1,5\nD, E|2,5",
        b"name\tsum\rA, B, C\t1,5\rD, E\t2,5\r\t\r",
    ],
)
def test_commas_inside_values_do_not_outvote_the_delimiter(rows, content):
    assert list(filter(None, rows(content))) == [["name", "sum"], ["A, B, C", "1,5"], ["D, E", "2,5"]]


def test_one_column_of_names_stays_whole(rows):
    assert rows(b'name\n"Lane; Son, and Co"\nAcme\n') == [["name"], ["Lane; Son, and Co"], ["Acme"]]


def test_the_oldest_excel_format_is_read_and_damage_is_explained(rows):
    def record(kind, data):
        return struct.pack("<HH", kind, len(data)) + data

    label = record(0x204, struct.pack("<HHHH", 0, 0, 0, 4) + b"Acme")
    number = record(0x203, struct.pack("<HHHd", 0, 1, 0, 25000.5))
    biff3 = record(0x209, struct.pack("<HHH", 0, 0x10, 0)) + label + number + record(0xA, b"")
    assert rows(biff3) == [["Acme", "25000.5"]]
    with pytest.raises(UnreadableFileError, match=r"table\.csv is a broken or incomplete workbook"):
        rows(biff3[:20])
