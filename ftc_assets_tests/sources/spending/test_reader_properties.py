"""However a table is saved, ordered or totalled, it gives the same payments."""

import struct
from collections import Counter
from decimal import Decimal
from itertools import groupby
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ftc_assets.errors import UnreadableFileError
from ftc_assets_tests.sources.spending.files import HEADER, as_csv, as_xlsx, payment
from ftc_assets_tests.sources.spending.reading import as_html, as_spreadsheet_ml, essentials, left_out, read_content

quick = settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))

SUPPLIERS = ["Acme Ltd", "Brill", "Total Gas & Power", "Sum Care", "Redacted", "O'Neill, Page & Co"]
# Repeated and round amounts make the coincidences that could pass for totals.
AMOUNTS = st.sampled_from([500, 1000, 1500]).map(Decimal) | st.decimals("0.01", 10**7, places=2)
SAVES = [as_csv, as_xlsx, as_html, as_spreadsheet_ml, lambda rows: as_csv(rows, "utf-16", delimiter="\t")]


@st.composite
def payments(draw):
    lines = draw(st.lists(st.tuples(st.integers(1, 30), st.sampled_from(SUPPLIERS), AMOUNTS), min_size=1, max_size=12))
    credits = [(day, supplier, -amount) for day, supplier, amount in lines[: draw(st.integers(0, len(lines) // 3))]]
    return [payment(*line, str(70001 + number)) for number, line in enumerate([*lines, *credits])]


def total(label, rows):
    return ["", "", "", label, "", sum(row[-1] for row in rows)]


def expected(rows):
    return Counter((row[1], row[3], row[5]) for row in rows)


@quick
@given(
    payments().flatmap(st.permutations),
    st.permutations(range(len(HEADER))),
    st.sampled_from(SAVES),
    st.sampled_from(["{:.2f}", "{:,.2f}", "£{:,.2f}"]),
)
def test_saving_or_ordering_a_table_another_way_changes_no_payment(tmp_path, rows, order, save, spelling):
    spelt = [[*row[:-1], spelling.format(row[-1])] for row in rows]
    content = save([[row[column] for column in order] for row in (HEADER, *spelt)])
    assert Counter(essentials(read_content(tmp_path, content))) == expected(rows)


@quick
@given(payments(), st.sampled_from([None, "", "{} Total", "Subtotal"]), st.sampled_from(["", "Total", "Grand Total:"]))
def test_adding_totals_changes_no_payment_and_the_pounds_balance(tmp_path, rows, subtotal, grand_total):
    lines = []
    for supplier, group in groupby(sorted(rows, key=lambda row: row[3]), lambda row: row[3]):
        lines += (own := list(group))
        lines += [] if subtotal is None else [total(subtotal.format(supplier), own)]
    lines.append(total(grand_total, rows))
    result = read_content(tmp_path, as_csv([HEADER, *lines]))
    assert Counter(essentials(result)) == expected(rows)
    not_counted = sum(amount or 0 for (amount,) in left_out(result, "amount"))
    assert sum(result.payments["amount"].to_pylist()) + not_counted == sum(line[-1] for line in lines)
    assert result.total_agrees


@quick
@given(payments(), st.integers(0, 12), st.integers(0, 12))
def test_splitting_a_table_over_sheets_or_adding_an_extract_changes_no_payment(tmp_path, rows, cut, extract):
    content = as_xlsx(One=[HEADER, *rows[:cut]], Two=[HEADER, *rows[cut:]], Some=[HEADER, *rows[:cut][:extract]])
    assert Counter(essentials(read_content(tmp_path, content))) == expected(rows)


@quick
@given(payments(), st.data())
def test_sheets_that_overlap_give_each_numbered_payment_once(tmp_path, rows, data):
    start = data.draw(st.integers(0, len(rows) - 1))
    content = as_xlsx(One=[HEADER, *rows[: data.draw(st.integers(start, len(rows)))]], Two=[HEADER, *rows[start:]])
    assert Counter(essentials(read_content(tmp_path, content))) == expected(rows)


@settings(quick, max_examples=150)
@given(
    st.lists(st.lists(st.sampled_from([*HEADER, "", "Total", "Nil", "1.50", "7", "3/4/24", "Acme", '"']), max_size=7))
)
def test_any_jumble_of_cells_is_read_or_refused_but_never_crashes(tmp_path, rows):
    try:
        result = read_content(tmp_path, "\n".join(map(",".join, rows)))
    except UnreadableFileError as refusal:
        assert refusal.file == "return.csv"  # noqa: PT017
    else:
        assert set(result.payments["amount"].to_pylist()) <= {Decimal("1.50"), Decimal(7)}


@pytest.mark.parametrize("save", [as_html, as_spreadsheet_ml])
def test_markup_that_is_cut_short_is_refused(tmp_path, save):
    with pytest.raises(UnreadableFileError, match="incomplete"):
        read_content(tmp_path, save([HEADER, *[payment(3, "Acme", "10.50")] * 5])[:-60])


def test_a_workbook_that_has_lost_bytes_from_its_middle_is_refused(tmp_path):
    content = as_xlsx([HEADER, payment(3, "Acme", "10.50")])
    with pytest.raises(UnreadableFileError, match="broken or incomplete"):
        read_content(tmp_path, content[:100] + content[200:].replace(b"xl/workbook.xml", b"xl/workbook.old"))


def test_an_xls_whose_sectors_run_in_a_circle_is_refused(tmp_path):
    """Sector 0 is made to hold the small streams, and sector 1 their table, in which every entry leads to the first."""
    content = bytearray(Path(__file__).with_name("three_payments.xls").read_bytes())
    (sector_table,) = struct.unpack_from("<i", content, 76)
    struct.pack_into("<ii", content, 512 * (sector_table + 1), -2, -2)
    struct.pack_into("<ii", content, 60, 1, 1)
    content[1024:1536] = bytes(512)
    for name in ("Root Entry", "Workbook"):
        struct.pack_into("<ii", content, content.index(name.encode("utf-16-le")) + 116, 0, 512)
    with pytest.raises(UnreadableFileError, match="run in a circle"):
        read_content(tmp_path, bytes(content))
