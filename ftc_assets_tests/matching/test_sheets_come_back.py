"""A matched spreadsheet comes back as it went in, with columns added."""

import csv
import json
import zipfile
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from python_calamine import CalamineWorkbook

import ftc_assets
from ftc_assets_tests.support.website import Site

ADDED = ["match_id", "match_name", "match_score", "match_status", "match_reason"]
HARBOUR = "GB-CHC-9000004"


def match(sample, given, output, *options):
    result = sample("match", given, "--column", "Name", "--output", output, *options)
    assert result.exit_code == 0, result.output
    return output


def csv_rows(file, **dialect):
    with Path(file).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream, **dialect))


def values(file):
    book = CalamineWorkbook.from_path(file)
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    return {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in sheets}


@pytest.fixture
def workbook():
    with xlsxwriter.Workbook("in.xlsx") as book:
        book.add_worksheet("Notes").write_row(0, 0, ["Kept by", "the grants team"])
        sheet = book.add_worksheet("Grants")
        sheet.write_row(0, 0, ["Name", "Jane Smith"])
        sheet.write_row(2, 0, ["Name", "Amount", "Paid", "Number", "Phone", "Note"], book.add_format({"bold": True}))
        sheet.write_row(3, 0, ["Harbour Rescue", None, None, None, "+44 20 7946 0000", "1.10"])
        sheet.write(3, 1, 1.1, book.add_format({"num_format": "0.00"}))
        sheet.write(3, 2, date(2024, 4, 13), book.add_format({"num_format": "dd/mm/yyyy"}))
        sheet.write(3, 3, 1234, book.add_format({"num_format": "00000000"}))
        sheet.write_blank(3, 7, None, book.add_format({"border": 1}))
        sheet.write_row(5, 0, ["Wessex Givers", "-£500", "TBC"])
        sheet.write_formula(5, 3, "=B4*2", None, 2.2)
        sheet.write_string(5, 5, "=1+1")
    return "in.xlsx"


@pytest.mark.parametrize("route", ["command", "upload"])
def test_a_workbook_keeps_its_sheets_titles_types_formats_and_formulas(sample, workbook, route):
    if route == "command":
        match(sample, workbook, "out.xlsx")
    else:
        Path("out.xlsx").write_bytes(Site(sample).upload(Path(workbook).read_bytes(), workbook).content)
    before, after = (openpyxl.load_workbook(name)["Grants"] for name in (workbook, "out.xlsx"))
    for cell in (cell for row in before["A1:F6"] for cell in row):
        kept = after[cell.coordinate]
        assert (kept.value, kept.data_type, kept.number_format) == (cell.value, cell.data_type, cell.number_format)
    assert [cell.value for cell in after["G"]] == [None, None, "match_id", HARBOUR, None, "GB-CHC-9000001"]
    assert after["G3"].font.bold
    assert values("out.xlsx")["Grants"][5][3] == 2.2
    with zipfile.ZipFile(workbook) as old, zipfile.ZipFile("out.xlsx") as new:
        assert [name for name in old.namelist() if old.read(name) != new.read(name)] == ["xl/worksheets/sheet2.xml"]


def test_a_workbook_keeps_its_sheets_and_types_in_another_format_and_a_second_run_adds_nothing(sample, workbook):
    once = values(match(sample, workbook, "out.ods"))
    assert once["Notes"] == values(workbook)["Notes"]
    given = values(workbook)["Grants"]
    given[3][3] = "00001234"
    assert [row[:6] for row in once["Grants"]] == given
    assert once["Grants"][2][6:] == ADDED
    assert values(match(sample, "out.ods", "again.ods")) == values(match(sample, "out.ods", "again.xlsx")) == once


def test_an_ods_file_gains_columns_beside_rows_that_are_stored_once_with_a_count(sample):
    pd.DataFrame({"Name": ["Harbour Rescue"], "Sum": [5]}).to_excel("plain.ods", index=False)
    with zipfile.ZipFile("plain.ods") as plain, zipfile.ZipFile("in.ods", "w") as packed:
        for name in plain.namelist():
            head, row, tail = plain.read(name).rpartition(b"<table:table-row")
            tail = tail.replace(
                b"</table:table-row>", b'<table:table-cell table:number-columns-repeated="99"/></table:table-row>'
            )
            packed.writestr(name, head + row + b' table:number-rows-repeated="3"' * bool(row) + tail)
    _, *rows = values(match(sample, "in.ods", "out.ods"))["Sheet1"]
    assert [row[:3] for row in rows] == [["Harbour Rescue", 5, HARBOUR]] * 3


def test_a_workbook_as_csv_keeps_its_digits_and_only_text_that_would_run_is_guarded(sample, workbook):
    rows = csv_rows(match(sample, workbook, "out.csv"))
    assert rows[0][:2] == ["Name", "Jane Smith"]
    assert rows[3][:7] == ["Harbour Rescue", "1.10", "2024-04-13", "00001234", "+44 20 7946 0000", "1.10", HARBOUR]
    assert rows[5][1:6] == ["-£500", "TBC", "2.2", "", "'=1+1"]


def test_text_as_a_workbook_is_typed_cell_by_cell_and_loses_no_digit(sample):
    Path("in.csv").write_text(
        "Name,Sum,Paid,Ref\nAsh,1.10,2024-04-13,00001234\nElm,TBC,TBC,1234567890123456\nOak,=1+1,,\n"
    )
    sheet = openpyxl.load_workbook(match(sample, "in.csv", "out.xlsx")).active
    assert [[cell.value for cell in row] for row in sheet["B2:D3"]] == [
        [1.1, datetime(2024, 4, 13), "00001234"],
        ["TBC", "TBC", "1234567890123456"],
    ]
    assert (sheet["B2"].number_format, sheet["B4"].data_type) == ("0.00", "s")


@given(st.lists(st.text("=+-@£01.,;\"' \nab", max_size=6), min_size=1, max_size=3), st.sampled_from(",;"))
def test_any_cells_of_a_csv_come_back_exactly_under_an_upper_table(sample, cells, delimiter):
    rows = [["Fund", "Total", "Year"], ["Main", "5", "2024"], [], ["Name", "Note", "Ref"]]
    rows += [["Harbour Rescue", cell, "007"] for cell in cells]
    with Path("in.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows(rows)
    returned = csv_rows(match(sample, "in.csv", "out.csv"), delimiter=delimiter)
    assert [row[:3] for row in returned] == rows
    assert {row[3] for row in returned[4:]} == {HARBOUR}


def test_a_column_of_the_users_is_never_replaced(sample):
    frame = pd.DataFrame({"Name": ["Harbour Rescue"], "match_status": ["matched by Jo"]})
    frame.to_csv("in.csv", index=False)
    header, row = csv_rows(match(sample, "in.csv", "out.csv"))
    with sample.environment():
        result = ftc_assets.match(frame, "Name")
    assert header == list(result) == ["Name", "match_status", *(f"{name}_2" for name in ADDED)]
    assert row[1:3] == list(result.iloc[0, 1:3]) == ["matched by Jo", HARBOUR]


@pytest.mark.parametrize("dates", [("13/04/10", "13/04/23"), ("4/13/98", "1/2/23")])
def test_dates_with_short_years_are_read_and_a_bad_one_is_named_by_its_row(sample, dates):
    Path("in.csv").write_text("Name,Paid\n" + "".join(f"Kestrel Digital Services Ltd,{day}\n" for day in dates))
    rows = csv_rows(match(sample, "in.csv", "out.csv", "--date-column", "Paid"))
    assert [row[2] for row in rows[1:]] == ["", "GB-COH-09900201"]

    Path("in.csv").write_text("Grants\nName,Paid\nAsh,1/2/23\nElm,31/31/23\n")
    result = sample("match", "in.csv", "--column", "Name", "--date-column", "Paid")
    assert "Row 4 of 'Paid' in in.csv has '31/31/23'" in result.stderr


@pytest.mark.slow
def test_a_bodys_columns_are_added_alike_by_command_upload_and_python(sample):
    frame = pd.DataFrame({"Name": ["Wessex Givers", "Kestrel Digital Services Ltd", "Zzyzx Qoph"], "region": "ours"})
    frame.to_csv("in.csv", index=False)
    header, *rows = csv_rows(match(sample, "in.csv", "out.csv", "--add", "Region, income", "--add", "type"))
    assert header == ["Name", "region", *ADDED, "region_2", "income", "type"]
    expected = [sample.sql("SELECT region, income, type FROM body WHERE id = $id", id=row[2]) for row in rows[:2]]
    assert [row[7:] for row in rows] == [*([str(v or "") for v in body.values()] for (body,) in expected), [""] * 3]
    assert all(rows[0][7:])

    uploaded = Site(sample).upload(Path("in.csv").read_bytes(), add=["region", "income", "type"])
    assert uploaded.content == Path("out.csv").read_bytes()
    with sample.environment():
        result = ftc_assets.match(frame, "Name", add=["region", "income", "type"])
    assert [list(result), list(map(str, result.iloc[0, 7:]))] == [header, rows[0][7:]]
    assert csv_rows(match(sample, "out.csv", "again.csv", "--add", "region,income,type")) == [header, *rows]
    assert "Did you mean income?" in sample("match", "in.csv", "--column", "Name", "--add", "incme").stderr


def test_the_new_columns_join_the_table_or_filter_so_that_sorting_keeps_each_id_with_its_name(sample):
    with xlsxwriter.Workbook("in.xlsx") as book:
        table, filtered = book.add_worksheet("Table"), book.add_worksheet("Filter")
        table.write("H1", "Printed in April")
        table.add_table("A2:B4", {"columns": [{"header": "Name"}, {"header": "Sum"}], "total_row": True})
        table.write_row("A3", ["Harbour Rescue", 5])
        filtered.write_column("A1", ["Name", "Harbour Rescue"])
        filtered.autofilter("A1:A2")
    sheet = openpyxl.load_workbook(match(sample, "in.xlsx", "out.xlsx", "--sheet", "Table"))["Table"]
    (table,) = sheet.tables.values()
    assert (table.ref, table.autoFilter.ref) == ("A2:G4", "A2:G3")
    assert table.column_names == [cell.value for cell in sheet["A2:G2"][0]] == ["Name", "Sum", *ADDED]
    sheet = openpyxl.load_workbook(match(sample, "in.xlsx", "out.xlsx", "--sheet", "Filter"))["Filter"]
    assert sheet.auto_filter.ref == "A1:F2"
    assert "it has 'Table', 'Filter'" in sample("match", "in.xlsx", "--column", "Name", "--sheet", "Tab").stderr


def test_a_merged_name_serves_each_of_its_rows_and_no_new_cell_is_merged_or_hidden(sample):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Name")
        sheet.merge_range("A2:A3", "Harbour Rescue")
        sheet.write_column("B1", ["Sum", 1, 2])
        sheet.merge_range("C1:D1", "Note")
        sheet.set_column("D:XFD", None, None, {"hidden": True})
        book.add_worksheet("Lists").write_column("A1", ["Name", "Ash"])
        book.get_worksheet_by_name("Lists").hide()
    sheet = openpyxl.load_workbook(match(sample, "in.xlsx", "out.xlsx")).active
    assert [cell.value for cell in sheet["E"]] == ["match_id", HARBOUR, HARBOUR]
    assert [(run.min, run.max) for run in sheet.column_dimensions.values() if run.hidden] == [(4, 4), (10, 16384)]


def test_an_ods_file_keeps_its_merges_and_zeros_and_its_filter_takes_in_the_new_columns(sample):
    def text(words, more=""):
        return f'<table:table-cell office:value-type="string" {more}><text:p>{words}</text:p></table:table-cell>'

    body = f"""<table:table table:name="A b"><table:table-column table:number-columns-repeated="3"/>
        <table:table-column table:visibility="collapse" table:number-columns-repeated="9"/>
        <table:table-row>{text("Name")}{text("No", 'table:number-columns-spanned="2"')}<table:covered-table-cell/>
        </table:table-row><table:table-row>{text("Harbour Rescue")}
        <table:table-cell office:value-type="float" office:value="1234"><text:p>00001234</text:p></table:table-cell>
        </table:table-row><table:table-row table:number-rows-repeated="1048574">
        <table:table-cell table:number-columns-repeated="16384"/></table:table-row></table:table>
        <table:database-ranges><table:database-range table:target-range-address="'A b'.A1:'A b'.C2">
        <table:filter><table:filter-condition table:value="1234"/></table:filter>
        </table:database-range></table:database-ranges>"""
    pd.DataFrame({"Name": ["Ash"]}).to_excel("plain.ods")
    with zipfile.ZipFile("plain.ods") as plain, zipfile.ZipFile("in.ods", "w") as packed:
        for name in plain.namelist():
            content = plain.read(name).decode()
            if name == "content.xml":
                start, end = content.index("<table:table "), content.index("</office:spreadsheet>")
                content = content[:start] + "".join(map(str.strip, body.splitlines())) + content[end:]
            packed.writestr(name, content)
    assert values(match(sample, "in.ods", "out.ods"))["A b"][0] == ["Name", "No", "", *ADDED]
    with zipfile.ZipFile("out.ods") as book:
        content = etree.fromstring(book.read("content.xml"))
    assert content.find(".//{*}database-range").values() == ["'A b'.A1:'A b'.H2"]
    assert [run.values() for run in content.iter("{*}table-column")] == [["3"], ["5"], ["collapse", "4"]]
    assert csv_rows(match(sample, "in.ods", "out.csv"))[1][1] == "00001234"


def test_a_workbook_with_macros_loses_only_them(sample):
    Path("macros.bin").write_bytes(b"none")
    with xlsxwriter.Workbook("in.xlsm") as book:
        book.add_vba_project("macros.bin")
        book.add_worksheet().write_column("A1", ["Name", "Harbour Rescue", "=1+1"])
    sheet = openpyxl.load_workbook(match(sample, "in.xlsm", "out.xlsx")).active
    assert (sheet["A3"].value, sheet["B2"].value) == ("=1+1", HARBOUR)
    with zipfile.ZipFile("out.xlsx") as book:
        everything = b"".join(name.encode() + book.read(name) for name in book.namelist())
    assert b"vbaProject" not in everything
    assert b"macroEnabled" not in everything


def test_an_error_in_a_cell_is_not_lost_in_another_format(sample):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["Name", "Harbour Rescue"])
        sheet.write_formula("B2", "=1/0", None, "#DIV/0!")
    assert values(match(sample, "in.xlsx", "out.ods"))["Sheet1"][1][1] == "#DIV/0!"


def test_every_section_with_the_names_in_the_same_column_is_matched_under_its_own_headings(sample):
    Path("in.csv").write_text("Name,Sum,Fund\nHarbour Rescue,1,A\n\nName,Reason,Fund\nHarbour Rescue,late,A\n")
    rows = csv_rows(match(sample, "in.csv", "out.csv"))
    assert [row[3:4] for row in rows] == [["match_id"], [HARBOUR], [], ["match_id"], [HARBOUR]]
    assert csv_rows(match(sample, "out.csv", "again.csv")) == rows


def test_cells_under_blank_or_repeated_headings_reach_json_and_parquet(sample):
    Path("in.csv").write_text("Name,Note,Note,\nHarbour Rescue,a,b,c\n")
    record = json.loads(Path(match(sample, "in.csv", "out.jsonl")).read_text())
    assert list(record.items())[1:4] == [("Note", "a"), ("Note (C)", "b"), ("(D)", "c")]
    assert pd.read_parquet(match(sample, "in.csv", "out.parquet")).to_dict("records") == [record]


def test_json_values_keep_their_types(sample):
    given = [{"Name": "Harbour Rescue", "Sum": 1.5, "Paid": True, "Tags": ["sea"], "Note": None}]
    Path("in.json").write_text(json.dumps(given))
    assert json.loads(Path(match(sample, "in.json", "out.jsonl")).read_text()).items() >= given[0].items()


def test_a_frame_without_headings_has_its_first_column_read_as_dates(sample):
    with sample.environment():
        result = ftc_assets.match(pd.DataFrame([["2001-01-01", "Kestrel Digital Services Ltd"]]), 1, date_column=0)
    assert list(result["match_status"]) == ["none"]


def test_a_cell_may_give_several_of_a_bodys_numbers(sample):
    Path("in.csv").write_text("Name,No\n,9000004 / SC990002\n")
    assert csv_rows(match(sample, "in.csv", "out.csv", "--id-column", "No"))[1][2:6:3] == [HARBOUR, "matched"]


@pytest.mark.parametrize("cover", ["", "Name,Jane Smith\n", "Name,Jane Smith\nTeam,Grants\n\n"])
def test_a_value_that_is_also_the_heading_starts_no_table(sample, cover):
    changes = "".join(f"{ref},Harbour Rescue,{field}\n" for ref, field in enumerate(["Name", "Name", "Bank", "Bank"]))
    Path("in.csv").write_text(f"{cover}Ref,Name,Changed\n{changes}")
    assert [row[3] for row in csv_rows(match(sample, "in.csv", "out.csv"))[-5:]] == ["match_id", *[HARBOUR] * 4]
