from ftc_assets.sources.registers import rsl
from ftc_assets_tests.support.registers import edited, records


def test_the_spreadsheet_is_found_by_its_title_and_its_sheet_by_its_header(ftc, publishers):
    publishers.serve_sample("rsl")
    ftc.build("rsl", only=True)
    types = dict(ftc.column("SELECT (id[9:], organisationType[2:]) FROM organisation"))
    assert types["L9907"] == ["Registered Company", "Registered Charity"]
    assert types["9904"] == ["Charitable Incorporated Organisation", "Registered Charity"]
    assert types["00ZC"] == ["Local Authority"]


def test_older_headers_and_numeric_cells_give_the_same_records(ftc):
    current = records(ftc, "rsl", "list-of-registered-providers")
    changes = ("Organisation name", "Registered Provider Name"), ("Registration number", "RP Code")
    changes += ("Corporate form", "LEGAL ENTITY "), ("<c><v>9905<", '<c t="str"><v>9905.0<')
    assert records(ftc, "rsl", edited("rsl/list-of-registered-providers", *changes)) == current


def test_a_page_with_no_list_says_what_was_expected(ftc, publishers):
    publishers.serve(rsl.CONTENT, edited("rsl/content.json", (".xlsx", ".pdf")))
    assert "no spreadsheet attached with the title" in ftc.attempt("rsl", only=True)[0]
