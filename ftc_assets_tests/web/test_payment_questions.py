"""A journalist asks about payments by command, on the site and through the API, and gets one answer."""

import csv
from decimal import Decimal

import pytest

from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.website import Site
from ftc_assets_tests.web.awkward import CHARITIES

LONG_NAME = "Zed" + "z" * 150 + " Ltd"
HEADER = ["Date", "Supplier", "Amount", "Expense Type", "Description", "Transaction Number"]
MAY_2026 = [
    ["06/05/2026", "Acme Widgets Limited", 700, "Legal advice", "", "M1"],
    ["07/05/2026", "", 9, "Refund", "", "M2"],
]
FILES = {
    "Fenshire Council": {
        "march-2025.csv": [["31/03/2025", "ACME WIDGETS LTD", 100, "Rent", "Depot", "A1"]],
        "april-2025.csv": [
            ["01/04/2025", "ACME WIDGETS LTD", 2000, "Consultancy", "Current plan", "B1"],
            ["20/04/2025", "Café O’Neill & Sons Ltd", 30000, "Catering", "Advice, not legal", "B2"],
            ["", "Acmeister Ltd", 4, "Rent", "", "B3"],
        ],
        "may-2025.csv": [["05/05/2025", "ACME WIDGETS LTD", 500, "Legal advice", "", "INV-778"]],
        "march-2026.csv": [["31/03/2026", "ACME WIDGETS LTD", 150, "Rent", "", "C1"]],
        "may-2026.csv": MAY_2026,
        "may-2026-revised.csv": [*MAY_2026, ["08/05/2026", LONG_NAME, 60, "Signs", "", "M3"]],
    },
    "Harbour Board": {
        "june-2026.csv": [["02/06/2026", f"Quay {n} Ltd", 1000 - n, "Dredging", "", f"Q{n}"] for n in range(60)],
        "extra.csv": [["", "Timeless Ltd", 11, "Rent", "", "X1"]],
    },
}


def write(file, rows):
    with file.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return file


@pytest.fixture(scope="module")
def paid(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    ftc = Ftc(folder / "store")
    assert ftc("add", "ccni", write(folder / "charities.csv", CHARITIES)).exit_code == 0
    for publisher, files in FILES.items():
        written = [write(folder / name, [HEADER, *rows]) for name, rows in files.items()]
        assert ftc("add", "spending", *written, "--publisher", publisher).exit_code == 0
    ftc.build("ccni", "spending", offline=True, force=True)
    return ftc


@pytest.fixture(scope="module")
def pages(paid):
    return Site(paid)


def options(asked):
    return [word for name, value in asked.items() for word in (f"--{name.replace('_', '-')}", value)]


def amounts(rows, column="amount"):
    return [Decimal(str(row[column])) for row in rows]


def follow(pages, page, words):
    return pages.totals(next(link["href"] for link in page.main("a", href=True) if words in link.text))


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"text": "RENT"}, [150, 4, 100, 11]),
        ({"text": "legal advice"}, [700, 500, 30000]),
        ({"text": '"legal advice" acme'}, [700, 500]),
        ({"text": "778"}, [500]),
        ({"text": "%' OR '"}, []),
        ({"name": "acme"}, [700, 150, 500, 2000, 100]),
        ({"name": "cafe oneill and sons limited"}, [30000]),
        ({"from": "1/4/25", "to": "19 April 2025"}, [2000, 4]),
        ({"from": "2025-04-20", "to": "May 2025"}, [500, 30000]),
        ({"to": "2024/25"}, [100]),
        ({"financial_year": "2025-26", "min": "£0.15k"}, [150, 500, 30000, 2000]),
        ({"publisher": "the harbour board", "min": "1k"}, [1000]),
        ({"without": "supplier"}, [9]),
        ({"without": "date"}, [11]),
    ],
)
def test_command_site_and_api_give_the_same_payments(paid, pages, asked, expected):
    assert amounts(paid.json("payments", *options(asked))) == expected
    assert amounts(pages.result("/api/v1/payments", **asked)) == expected
    assert amounts(pages.rows("/payments", **asked, filetype="csv")) == expected
    assert pages.totals("/payments", **asked) == ({"GBP": sum(expected)} if expected else {})


def test_a_financial_year_turns_on_the_first_of_april(paid, pages):
    totals = paid.json("payments", "Acme", "Widgets", "Ltd", "--by", "financial-year")
    assert [row["financial_year"] for row in totals] == ["2024-25", "2025-26", "2026-27"]
    assert amounts(totals) == [100, 2650, 700]
    assert pages.result("/api/v1/totals", name="Acme Widgets Ltd", by="financial-year") == totals
    link = pages.page("/payments", name="acme", by="financial-year").find("a", string="£2,650.00")
    assert pages.totals("/payments" + link["href"]) == {"GBP": 2650}


def test_a_total_says_which_names_it_took_in_and_what_it_left_out(paid, pages):
    assert "ACME WIDGETS LTD; Acme Widgets Limited." in paid("payments", "acme").stderr
    undated = "Left out for having no date: £11.00 in 1 payment."
    assert undated in paid("payments", "--text", "rent", "--from", "2025").stderr
    assert undated in pages.text("/payments", text="rent", **{"from": "2025"})
    assert "lack" not in paid("payments", "acme", "--to", "May 2025").stderr
    assert "lack 10 months" in paid("payments", "acme").stderr


@pytest.mark.parametrize(
    ("asked", "note"),
    [
        ({"name": "acme"}, "files lack 10 months"),
        ({"text": "rent", "from": "2025"}, "Left out for having no date: £11.00 in 1 payment."),
        ({"publisher": "Fenshire Council", "from": "June 2025", "to": "July 2025"}, "files lack 2 months"),
        ({"from": "15 June 2025", "to": "June 2025"}, "files lack 1 month"),
    ],
)
def test_the_api_gives_the_commands_notes_even_where_a_gap_leaves_no_payment(paid, pages, asked, note):
    told = " ".join(paid("payments", *options(asked), "--format", "json").stderr.splitlines()[1:])
    assert note in told
    assert note in pages.text("/payments", **asked)
    assert [pages.get(f"/api/v1/{route}", params=asked).json()["warning"] for route in ("payments", "totals")] == [
        told
    ] * 2


def test_a_whole_total_has_no_warning(pages):
    asked = {"publisher": "Fenshire Council", "to": "March 2025"}
    assert pages.get("/api/v1/totals", params=asked).json()["warning"] is None


def test_a_name_that_nobody_has_is_an_error(paid):
    result = paid("payments", "Acmee")
    assert (result.exit_code, "no supplier has it in its name" in result.stderr) == (1, True)


def test_a_comparison_gives_the_part_of_a_change_that_is_transfers(ftc, tmp_path):
    for year, amounts_paid in ((2025, (100, 10)), (2026, (400, 30))):
        payees = zip(("Fenshire County Council", "Acme Ltd"), amounts_paid, strict=True)
        file = write(tmp_path / f"may-{year}.csv", [HEADER[:3], *([f"05/05/{year}", *paid] for paid in payees)])
        assert ftc("add", "spending", file, "--publisher", "Harbour Board").exit_code == 0
    ftc.build("spending", offline=True)
    for by, expected in (("supplier", [[300, 20], [300, 0]]), ("publisher", [[320], [300]])):
        changes = ftc.json("payments", "--compare", "2026", "--by", by)
        assert [amounts(changes, column) for column in ("change", "change_in_transfers")] == expected


def test_years_are_compared_only_over_the_months_that_a_publisher_covers_in_both(paid, pages):
    changes = paid.json("payments", "--compare", "2026")
    assert [(row["name"] or "")[:4].upper() for row in changes] == ["ACME", "ZEDZ", ""]
    assert [amounts(changes, column) for column in ("before", "after")] == [[600, 0, 0], [850, 60, 9]]
    reply = pages.get("/api/v1/comparison", params={"compare": "2025", "against": "2026"}).json()
    assert reply["result"] == changes
    assert "2 months of 1 publisher" in reply["warning"]
    assert "+£250.00+41.7%" in pages.text("/comparison")
    assert amounts(pages.rows("/comparison", filetype="csv"), "change") == [250, 60, 9]
    assert amounts(paid.json("payments", "--compare", "2026-27", "--by", "publisher"), "change") == [269]
    assert amounts(paid.json("payments", "--group", "--compare", "2026", "--text", "rent"), "change") == [50]
    assert "Nothing can be compared" in paid("payments", "--compare", "2025").stderr


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"from": "soon"}, "'soon' is not a date"),
        ({"from": "2011-12"}, "Write Dec 2011 or FY2011-12"),
        ({"from": "2026", "to": "2025"}, "is after the last"),
        ({"min": "lots"}, "'lots' is not an amount"),
        ({"financial_year": "2025"}, "could be 2024-25 or 2025-26"),
        ({"by": "colour"}, "no totals by 'colour'"),
        ({"compare": "2026", "against": "2024-25"}, "two different calendar years"),
        ({"compare": "2026", "from": "2026"}, "no other year or dates"),
    ],
)
def test_a_mistake_is_named_in_the_same_words_everywhere(paid, pages, asked, cause):
    result = paid("payments", *options(asked))
    assert (result.exit_code, cause in result.stderr) == (1, True)
    route = "/comparison" if "compare" in asked else "/totals"
    assert cause in pages.text(route.replace("totals", "payments"), 400, **asked)
    assert cause in pages.get(f"/api/v1{route}", params=asked).json()["error"]


def test_a_form_that_is_left_blank_narrows_nothing(pages):
    blank = {field["name"]: "" for field in pages.page("/payments").select("form [name]")}
    assert pages.totals("/payments", **blank) == pages.totals("/spending")


def test_searching_for_an_unmatched_supplier_leads_to_its_payments(pages):
    assert follow(pages, pages.page("/", q="o'neill"), "Café O’Neill") == {"GBP": 30000}


def test_no_name_and_no_date_lead_to_their_payments(pages):
    assert follow(pages, pages.page("/spending/Fenshire Council"), "No name given") == {"GBP": 9}
    for address in ("/spending", "/spending/Harbour Board"):
        assert follow(pages, pages.page(address), "No date") == {"GBP": 11}


def test_a_row_past_a_files_end_is_not_found(paid, pages):
    address = f"/files/{paid.json('file', 'april-2025.csv')[0]['file_id']}"
    assert "Row 4, as it was read" in pages.text(address, row=4)
    assert "Row 1 is not among the payments" in pages.text(address, row=1)
    assert "april-2025.csv has no row 5" in pages.text(address, 404, row=5)


def test_bars_keep_their_scale_from_page_to_page(pages):
    bars = [pages.page("/spending/Harbour Board", page=page).select_one(".share rect") for page in (1, 2)]
    assert [bar["width"] for bar in bars] == ["100.0%", "95.0%"]


def test_a_long_name_may_break_anywhere_so_that_amounts_stay_in_view(pages):
    assert ".name { overflow-wrap: anywhere; }" in pages.get("/static/site.css").text
    for address in ("/spending/Fenshire Council", "/payments?text=signs", "/comparison"):
        cells = [cell for cell in pages.page(address).select("td, th") if LONG_NAME in cell.text]
        assert cells
        assert all("name" in cell["class"] for cell in cells)


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("/payments?publisher=harbour-board&year=2026", "payments-harbour-board-2026"),
        ("/payments?name=Acme&text=rent&from=2025-26", "payments-to-acme-with-rent-from-1-apr-2025"),
        ("/totals?by=supplier&publisher=harbour-board", "totals-by-supplier-harbour-board"),
        ("/coverage?publisher=Harbour Board", "coverage-harbour-board"),
        ("/comparison?compare=2026", "2026-against-2025-totals-by-supplier"),
    ],
)
def test_a_download_is_named_for_what_it_holds(pages, address, name):
    assert pages.get(f"{address}&filetype=csv").headers["content-disposition"].endswith(f'"{name}.csv"')


def test_a_replaced_file_and_its_replacement_link_to_each_other(paid, pages):
    old, new = (f"/files/{paid.json('file', name)[0]['file_id']}" for name in ("may-2026.csv", "may-2026-revised.csv"))
    assert pages.page(old).select_one(".tags a")["href"] == new
    assert pages.page(new).select_one(".facts a")["href"] == old
    assert pages.page("/files", publisher="Fenshire Council").select_one("small a")["href"] == new


def test_a_council_is_not_called_a_department(pages):
    for address in ("/", "/spending", "/spending/Fenshire Council", "/payments", "/comparison", "/api"):
        assert "department" not in pages.text(address).lower()
    assert "No publisher has the id 'navy'" in pages.text("/spending/navy", 404)
