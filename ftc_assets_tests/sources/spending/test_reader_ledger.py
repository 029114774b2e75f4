"""Which rows are payments, and the account of the rest."""

from decimal import Decimal
from functools import partial
from pathlib import Path

import pytest

from ftc_assets.errors import UnreadableFileError
from ftc_assets.reading.files import InputFile
from ftc_assets.sources.spending.parsing import parse_return
from ftc_assets.sources.spending.reader import NotSpendingError
from ftc_assets_tests.sources.spending.files import HEADER, as_csv, as_xlsx, payment
from ftc_assets_tests.sources.spending.reading import columns, left_out, read_content
from ftc_assets_tests.support.files import saved

MONTH = [
    payment(day, f"Firm {day % 7} Ltd", f"{day * day * 37 + 500}.{day + 10}", f"{51000 + day}") for day in range(1, 31)
]
TOTAL = sum(row[-1] for row in MONTH)


@pytest.fixture
def read(tmp_path):
    return partial(read_content, tmp_path)


def counted(result):
    return len(result.payments), sum(result.payments["amount"].to_pylist())


def test_each_other_row_has_its_reason_and_amount(read):
    first = sum(row[-1] for row in MONTH[:5])
    rows = [["Spend over £500"], [], HEADER, *MONTH[:5], ["", "", "", "Subtotal", "", first], HEADER, *MONTH[5:]]
    rows += [[*MONTH[0][:-1], "-"], ["", "", "", "", "", TOTAL], ["Amounts exclude VAT"]]
    result = read(as_csv(rows))
    assert left_out(result, "row", "reason", "amount") == [
        *[(1, "note", None), (3, "heading", None), (9, "subtotal", first), (10, "heading", None)],
        *[(36, "no_amount", None), (37, "total", TOTAL), (38, "note", None)],
    ]
    assert (counted(result), result.stated_total, result.total_agrees) == ((30, TOTAL), TOTAL, True)


def test_a_file_without_a_total_neither_agrees_nor_disagrees(read):
    result = read(as_csv([HEADER, *MONTH]))
    assert (result.stated_total, result.total_agrees, result.notes) == (None, None, [])


@pytest.mark.parametrize("share", ["0.3", "0.97", "1.4"])
@pytest.mark.parametrize("cells", [["", "", "", "", "30"], ["", "", "", "", ""], ["Fen Agency", "", "April", "", ""]])
def test_a_total_that_disagrees_is_left_out_and_noted(read, cells, share):
    stale = round(TOTAL * Decimal(share), 2)
    result = read(as_csv([HEADER, *MONTH, [*cells, stale]]))
    assert (counted(result), result.stated_total, result.total_agrees) == ((30, TOTAL), stale, False)
    assert f"a total of {stale:,}" in result.notes[0]


@pytest.mark.parametrize("lines", [2, 30])
def test_a_count_that_is_as_long_as_a_transaction_number_does_not_make_a_total_a_payment(read, lines):
    paid = sum(row[-1] for row in MONTH[:lines])
    assert counted(read(as_csv([HEADER, *MONTH[:lines], ["", "", "", "", "12464", paid + 900]]))) == (lines, paid)


@pytest.mark.parametrize("place", [0, 12, 30])
def test_the_exact_sum_of_many_others_is_a_total_however_it_is_filled_in(read, place):
    result = read(as_csv([HEADER, *MONTH[:place], payment(30, "Zest Ltd", TOTAL, "51099"), *MONTH[place:]]))
    assert (counted(result), result.total_agrees) == ((30, TOTAL), True)
    assert f"row {place + 2} is the sum of all the others" in result.notes[0]


def test_a_round_sum_that_equals_a_few_others_is_a_payment(read):
    rows = [payment(day, "Acme", pounds) for day, pounds in enumerate([500, 500, 1000, 1500, 500, 4000], 1)]
    assert counted(read(as_csv([HEADER, *rows]))) == (6, 8000)


@pytest.mark.parametrize("lines_above", [1, 2, 5])
@pytest.mark.parametrize(
    ("kind", "supplier", "number"),
    [
        ("ESTATES TOTAL", "Acme", "51099"),
        ("Care Payments Total", "Acme", ""),
        ("Fuel", "TOTALENERGIES", ""),
        ("Fuel", "Total Gas & Power", ""),
        ("Fuel", "TOTAL", "51099"),
    ],
)
def test_a_payment_that_says_total_counts_though_it_equals_the_lines_above(read, kind, supplier, number, lines_above):
    amount = sum(row[-1] for row in MONTH[20 - lines_above : 20])
    row = ["Fen Agency", MONTH[20][1], kind, supplier, number, amount]
    assert counted(read(as_csv([HEADER, *MONTH[:20], row, *MONTH[20:]]))) == (31, TOTAL + amount)


def test_a_payment_with_no_supplier_that_is_as_large_as_the_rest_is_noted(read):
    result = read(as_csv([HEADER, *MONTH[:9], payment(9, "", TOTAL * 2, "51099"), *MONTH[9:]]))
    assert counted(result) == (31, TOTAL * 3)
    assert "row 11 counts, though it has no supplier" in result.notes[0]


@pytest.mark.parametrize("place", [0, 12, 30])
def test_a_line_with_only_a_supplier_and_an_amount_counts(read, place):
    rows = [*MONTH[:place], ["", "", "", "Corner Shop", "", Decimal("612.40")], *MONTH[place:]]
    assert counted(read(as_csv([HEADER, *rows]))) == (31, TOTAL + Decimal("612.40"))


def test_a_small_bare_amount_is_left_out_with_a_note_unless_the_total_takes_it_in(read):
    rows = [HEADER, *MONTH[:12], ["", "", "", "", "", Decimal("55.50")], *MONTH[12:]]
    alone = read(as_csv(rows))
    assert (14, "unexplained", Decimal("55.50")) in left_out(alone, "row", "reason", "amount")
    assert "55.50 on row 14" in alone.notes[0]
    taken_in = read(as_csv([*rows, ["", "", "", "Total", "", TOTAL + Decimal("55.50")]]))
    assert (len(taken_in.payments), taken_in.total_agrees) == (31, True)


def test_lines_that_give_only_their_amount_count_where_that_is_the_habit(read):
    rows = [line for row in MONTH for line in (row, ["", "", "", "", "", row[-1]], ["", "", "", "", "", 70])]
    assert counted(read(as_csv([HEADER, *rows]))) == (90, 2 * TOTAL + 30 * 70)


def test_totals_above_their_lines_are_left_out(read):
    groups = [MONTH[start : start + 3] for start in range(0, 30, 3)]
    rows = [row for lines in groups for row in (["", "", "", lines[0][3], "", sum(one[-1] for one in lines)], *lines)]
    result = read(as_csv([HEADER, *rows]))
    assert (counted(result), result.total_agrees) == ((30, TOTAL), True)


def test_rows_that_a_report_marks_as_its_own_are_left_out(read):
    rows = [["", *HEADER], ["detail", *[""] * 5, 0], *(["INSERTED DETAIL", *row] for row in MONTH)]
    rows += [["subtotal", *MONTH[-1][:-1], TOTAL], ["footer", *[""] * 5, TOTAL]]
    assert counted(read(as_csv(rows))) == (30, TOTAL)


PIVOT = [["Suppliers", "Count of Amount", "Sum of Amount"], ["Firm 1 Ltd", 5, Decimal("900.50")], ["Firm 2 Ltd", 4, 70]]
GROSS = [[*row[:-1], round(row[-1] * Decimal("1.2"), 2)] for row in MONTH]
AGAIN = {
    "a filtered subset": (as_xlsx(Large=[HEADER, *MONTH[27:]], All=[HEADER, *MONTH]), "copy"),
    "workings": (as_xlsx(Workings=[HEADER, *GROSS, payment(3, "Small", 20, "9")], April=[HEADER, *MONTH]), "copy"),
    "the same numbers": (as_xlsx(Sheet1=[HEADER, *MONTH], Sheet2=[HEADER, *GROSS]), "copy"),
    "pasted twice": (as_csv([HEADER, *MONTH, *MONTH]), "copy"),
    "pasted twice with its header": (as_csv([HEADER, *MONTH, [], HEADER, *MONTH]), "copy"),
    "a pivot sheet": (as_xlsx(April=[HEADER, *MONTH], Check=PIVOT), "summary"),
    "a pivot table below": (as_csv([HEADER, *MONTH, [], *PIVOT]), "summary"),
    "a template": (as_xlsx(April=[HEADER, *MONTH], _defntemp_=[HEADER, *GROSS], hidden="_defntemp_"), "hidden_sheet"),
    "codes": (
        as_xlsx(April=[HEADER, *MONTH], Codes=[["Code", "Name"], *([n, "Rent"] for n in range(20))]),
        "other_table",
    ),
}


@pytest.mark.parametrize(("content", "reason"), AGAIN.values(), ids=AGAIN)
def test_what_stands_beside_the_payments_is_left_out_with_a_note(read, content, reason):
    result = read(content)
    assert counted(result) == (30, TOTAL)
    assert set(result.left_out["reason"].to_pylist()) == {"heading", reason}
    assert result.notes


def test_a_standing_payment_counts_on_each_months_sheet(read):
    rent = [HEADER, payment(1, "Landlord Ltd", "4892.00")]
    assert counted(read(as_xlsx(April=rent, May=rent))) == (2, 9784)


def test_a_month_that_was_made_as_a_pivot_table_counts(read):
    april, may = [["Supplier", "Amount"], ["Acme", 900], ["Brill", 70]], [["Supplier", "Sum of Amount"], ["Acme", 55]]
    assert counted(read(as_xlsx(April=april, May=may))) == (3, 1025)


def marked(heading, debit, credit):
    return as_csv([[*HEADER, heading], *([*row, debit] for row in MONTH), [*payment(9, "Acme", "100.00"), credit]])


SIGNS = {
    "all negative": as_csv([HEADER, *([*row[:-1], -row[-1]] for row in MONTH), payment(9, "Acme", "100.00")]),
    "S and H": marked("Ind.", "S", "H"),
    "S and H, from the supplier's side": marked("D/C", "H", "S"),
    "a sign": marked("Sign", "+", "-"),
    "a kind of document": marked("Type", "Invoice", "Credit Note"),
}


@pytest.mark.parametrize("content", SIGNS.values(), ids=SIGNS)
def test_payments_are_positive_and_credits_negative_by_any_convention(read, content):
    assert counted(read(content)) == (31, TOTAL - 100)


def test_a_column_of_capital_and_revenue_is_no_sign(read):
    assert counted(read(marked("", "R", "C"))) == (31, TOTAL + 100)


@pytest.mark.parametrize("labels", [{"name": "credit-notes.csv"}, {"title": "Credit notes, April 2024"}])
def test_a_file_of_credit_notes_stays_negative(read, labels):
    assert counted(read(as_csv([HEADER, *([*row[:-1], -row[-1]] for row in MONTH)]), **labels)) == (30, -TOTAL)


@pytest.mark.parametrize(("heading", "number"), [("Credit note no", "1001"), ("Transaction number", "CN1001")])
def test_credit_notes_are_known_by_their_numbers(read, heading, number):
    text = f"Supplier,{heading},Amount\n" + "".join(f"{name} Ltd,{number}{n},-5.25\n" for n, name in enumerate("ABC"))
    assert counted(read(text)) == (3, Decimal("-15.75"))


@pytest.mark.parametrize(
    ("name", "lines", "amount", "total"),
    [
        ("april.csv", 4, "-600.00", None),
        ("april credit notes.csv", 4, "-600.00", -2400),
        ("april payments.csv", 4, "-600.00", 2400),
        ("invoices_and_credit_notes.csv", 4, "-600.00", 2400),
        ("april.csv", 4, "-30000.00", 120_000),
        ("april.csv", 1001, "-600.00", 600_600),
    ],
)
def test_a_lone_file_of_negative_amounts_counts_only_if_something_shows_what_they_are(name, lines, amount, total):
    rows = (payment(3, f"Firm {number} Ltd", amount) for number in range(lines))
    parsed = parse_return(InputFile.at(Path(saved(name, as_csv([HEADER, *rows])))), None)
    assert (sum(parsed.rows["payment_line"]["amount"].to_pylist()) if parsed.rows else None) == total
    assert parsed.result.outcome == ("read" if total else "unreadable")


def test_a_file_of_grants_is_not_taken_for_payments(read):
    with pytest.raises(UnreadableFileError, match="ftc add grants"):
        read("Identifier,Amount Awarded,Award Date,Recipient Org:Name\n360G-a-1,500.00,2024-04-02,Fen Choir\n")


def test_an_unlabelled_file_of_credit_notes_is_known_beside_its_months_payments(ftc):
    def total_after(*command):
        assert ftc(*command, "--publisher", "Fenshire Council").exit_code == 0
        ftc.build("spending", offline=True, only=True)
        return ftc.value("SELECT sum(amount) FROM payment")

    credits = saved("b.csv", as_csv([HEADER, *(payment(n, f"Firm {n}", f"-{n}.50") for n in (1, 2, 4))]))
    assert total_after("add", "spending", credits, saved("a.csv", as_csv([HEADER, *MONTH]))) == TOTAL - Decimal("8.50")
    assert total_after("remove", "spending", "a.csv") is None
    assert "`credit notes` or `payments` in its name" in ftc.value(
        "SELECT reason FROM spending_file WHERE file = 'b.csv'"
    )
    assert total_after("add", "spending", "a.csv") == TOTAL - Decimal("8.50")


@pytest.mark.parametrize("last", ["Oak Ltd,,3.25", "Total,20,1007"])
def test_a_last_line_without_a_line_break_is_not_taken_for_a_cut(read, last):
    text = f"Supplier,Credit,Debit\nAsh Ltd,,100.25\nFir Ltd,20.00,\nElm Ltd,,900.50\n{last}"
    assert read(text).payments["amount"].to_pylist()[:3] == [Decimal("100.25"), -20, Decimal("900.50")]


DAMAGE = {
    "seems to be incomplete": "Supplier,Amount\nAsh Ltd,100.00\nElm Ltd,900.50\nOak Ltd,9050",
    "'900.00Oak Ltd' as the amount": "Supplier,Amount\nAsh Ltd,100.00\nElm Ltd,900.00Oak Ltd,800.00\n",
    "row 3 that are out of line": "Supplier,Amount\nAsh Ltd,100.00\nElm Ltd900.00\nOak Ltd,800.00\n",
    "row 5 that are out of line": (
        "Supplier,Amount,Purpose\n" + "Ash Ltd,100.00,Rent\n" * 3 + "Elm Ltd,900.00,RentOak Ltd,800.00,Rent\n"
    ),
    "none that can be read": "Month,Supplier,Amount\n" + "April,,\n" * 300,
    "clearly the amount": "Who,One,Two\nAsh Ltd,100.50,7.25\nElm Ltd,900.10,3000.75\n",
}


@pytest.mark.parametrize(("cause", "content"), DAMAGE.items(), ids=DAMAGE)
def test_a_damaged_file_is_unreadable_and_neither_nil_nor_another_kind(read, cause, content):
    with pytest.raises(UnreadableFileError, match=cause) as refusal:
        read(content)
    assert not isinstance(refusal.value, NotSpendingError)


@pytest.mark.parametrize(
    ("supplier", "description", "redacted"),
    [
        ("Personal Payment(s)", "Care", True),
        ("Payment to Individual", "Care", True),
        ("", "Redacted Supplier", True),
        ("*****", "Care", True),
        ("Acme Ltd", "Redacted", False),
        ("Acme Ltd ****", "Care", False),
        ("Personal Care Services Ltd", "Care", False),
        ("", "Care", False),
    ],
)
def test_a_withheld_name_is_flagged(read, supplier, description, redacted):
    result = read(f"Date,Supplier,Notes,Amount\n3/4/24,Brill,Rent,5.50\n4/4/24,{supplier},{description},20.10\n")
    assert columns(result, "redacted") == [(False,), (redacted,)]
