"""Invented files of the charity regulators and of Companies House, for tests to change at will."""

from ftc_assets_tests.support.charities import as_csv
from ftc_assets_tests.support.files import saved


def extract(table, *rows):
    """One of the Charity Commission's txt files. A row is of charity 9000001 unless it says otherwise."""
    rows = [{"registered_charity_number": 9000001, "linked_charity_number": 0, **row} for row in rows]
    header = list(dict.fromkeys(column for row in rows for column in row))
    lines = [header, *([row.get(column, "") for column in header] for row in rows)]
    return saved(f"publicextract.{table}.txt", "".join("\t".join(map(str, line)) + "\r\n" for line in lines))


def period(year, income="", **cells):
    """A row that serves for the history of returns, part A and part B."""
    return {
        "fin_period_start_date": f"{year - 1}-04-01 00:00:00.0000000",
        "fin_period_end_date": f"{year}-03-31 00:00:00.0000000",
        "total_gross_income": income,
        "total_gross_expenditure": income and income - 1,
        "suppression_ind": False,
        **dict.fromkeys(("income_from_government_grants", "income_from_government_contracts", "funds_total"), ""),
        **cells,
    }


def history(*rows):
    return extract("charity_annual_return_history", *rows)


def part_a(*rows):
    return extract("charity_annual_return_parta", *rows)


def part_b(*rows):
    return extract("charity_annual_return_partb", *rows)


def registered(number, **cells):
    return {
        "organisation_number": number,
        "registered_charity_number": number,
        "charity_name": f"Charity {number}",
        "charity_registration_status": "Registered",
        "charity_contact_postcode": "LS1 9ZA",
        "date_of_extract": "2024-09-10",
        **cells,
    }


def companies(*rows, day="2024-09-01"):
    """A row's keys are the file's headings. The companies are numbered from 09900001."""
    rows = [
        {
            "CompanyName": f"QUORVEX {'ABCDEFGHIJKLMNOP'[at] * 4} LIMITED",
            "CompanyNumber": f"0{9900001 + at}",
            "CompanyCategory": "Private Limited Company",
            "CompanyStatus": "Active",
            "RegAddress.PostCode": "LS1 9ZA",
            "IncorporationDate": "15/01/2001",
            **row,
        }
        for at, row in enumerate(rows)
    ]
    blank = dict.fromkeys((column for row in rows for column in row), "")
    return saved(f"BasicCompanyDataAsOneFile-{day}.csv", as_csv([blank | row for row in rows]))


def add(ftc, source, *files, only=True, **options):
    result = ftc("add", source, *files)
    assert result.exit_code == 0, result.output
    ftc.build(source, only=only, offline=True, **options)
