import csv
import json
import re
from datetime import date
from decimal import Decimal
from itertools import chain

import odf.opendocument
import odf.table
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from ftc_assets.exports.files import export


def test_a_date_before_excels_first_is_written_as_text(tmp_path):
    export(pa.table({"day": [date(1856, 7, 14), date(1999, 1, 2)]}).to_reader(), file := tmp_path / "out.xlsx")
    cells = CalamineWorkbook.from_path(str(file)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert cells == [["day"], ["1856-07-14"], [date(1999, 1, 2)]]


def test_a_carriage_return_stays_in_its_csv_cell(tmp_path):
    export(pa.table({"text": ["a\r=b"]}).to_reader(), file := tmp_path / "out.csv")
    with file.open(newline="", encoding="utf-8-sig") as stream:
        assert list(csv.reader(stream)) == [["text"], ["a\r=b"]]


@pytest.mark.slow
@given(st.lists(st.tuples(*[st.text(st.sampled_from("aé,\"'\r\n\t\0=@+-1. "), max_size=4)] * 2), max_size=4))
def test_any_text_comes_back_from_csv_and_json_and_no_csv_cell_starts_a_formula(tmp_path_factory, rows):
    table = pa.table([pa.array([row[n] for row in rows], pa.string()) for n in (0, 1)], ["a", "b"])
    folder = tmp_path_factory.getbasetemp()
    export(table.to_reader(), folder / "any.jsonl")
    assert [json.loads(line) for line in (folder / "any.jsonl").read_bytes().splitlines()] == table.to_pylist()
    export(table.to_reader(), folder / "any.csv")
    with (folder / "any.csv").open(newline="", encoding="utf-8-sig") as stream:
        _, *written = csv.reader(stream)
    for text, cell in zip(chain(*rows), chain(*written), strict=True):
        is_formula = len(text) > 1 and text[0] in "=@\t\r+-" and not re.fullmatch(r"[+-][\d,.]*", text)
        assert cell == (f"'{text}" if is_formula else text)


def test_an_ods_file_keeps_each_kind_of_value_and_markup_stays_text(tmp_path):
    row = {"text": "<b>&amp;\n=1", "amount": Decimal("-1.25"), "day": date(2026, 1, 2), "live": True, "none": None}
    export(pa.Table.from_pylist([row]).to_reader(), file := tmp_path / "out.ods")
    cells = CalamineWorkbook.from_path(str(file)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert cells == [list(row), ["<b>&amp;\n=1", -1.25, date(2026, 1, 2), True, ""]]
    assert len(odf.opendocument.load(str(file)).getElementsByType(odf.table.TableRow)) == 2
