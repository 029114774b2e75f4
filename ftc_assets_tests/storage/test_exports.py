import csv
from datetime import date

import pyarrow as pa
from python_calamine import CalamineWorkbook

from ftc_assets.storage.exports import export


def test_a_date_before_excels_first_is_written_as_text(tmp_path):
    export(pa.table({"day": [date(1856, 7, 14), date(1999, 1, 2)]}).to_reader(), file := tmp_path / "out.xlsx")
    cells = CalamineWorkbook.from_path(str(file)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert cells == [["day"], ["1856-07-14"], [date(1999, 1, 2)]]


def test_a_carriage_return_stays_in_its_csv_cell(tmp_path):
    export(pa.table({"text": ["a\r=b"]}).to_reader(), file := tmp_path / "out.csv")
    with file.open(newline="", encoding="utf-8-sig") as stream:
        assert list(csv.reader(stream)) == [["text"], ["a\r=b"]]
