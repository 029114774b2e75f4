"""Values that registers publish untidily come out clean, and cost no record."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.fetching.sample import SAMPLE_FOLDER
from ftc_assets.reading import values
from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.registers import records


def cleaned(clean, text):
    (value,) = values.to_text(clean(pd.Series([text], dtype="str"))).to_pylist()
    return value


def with_first_row(name, change):
    """A sample CSV, with its first record passed through `change` as a list, along with the header."""
    header, first, *rest = csv.reader(io.StringIO((SAMPLE_FOLDER / name).read_text("utf-8-sig"), newline=""))
    change([heading.strip() for heading in header], first)
    text = io.StringIO()
    csv.writer(text).writerows([header, first, *rest])
    return saved(name.split("/")[1], text.getvalue().encode())


@pytest.mark.parametrize(
    ("typed", "postcode"),
    [
        *((typed, "LS2 9ZE") for typed in (".LS2 9ZE", "LS2-9ZE", "ls2\N{NO-BREAK SPACE}9ze,")),
        *(
            ("CRO 9ZB", "CR0 9ZB"),
            ("WF1O 9ZB", "WF10 9ZB"),
            ("LSI 0ZB", "LS1 0ZB"),
            ("LS1 OZB", "LS1 0ZB"),
            ("S017 9ZB", "SO17 9ZB"),
        ),
        *(("0X1 9ZB", "OX1 9ZB"), ("W1A 9ZB", "W1A 9ZB"), ("SO1 9ZB", "SO1 9ZB"), ("GIR 0AA", "GIR 0AA")),
        *((typed, None) for typed in ("NO INFO", "LOO OOK", "LS2", "75008", "D02 X285")),
    ],
)
def test_a_mistyped_postcode_is_mended_and_other_text_is_none(typed, postcode):
    assert cleaned(values.postcode, typed) == postcode


@given(st.text("AOILS01 9Z-.", max_size=9))
def test_a_clean_postcode_is_not_mended_again(typed):
    postcode = cleaned(values.postcode, typed)
    assert cleaned(values.postcode, postcode) == postcode


@pytest.mark.parametrize(
    ("published", "text"),
    [("CAF&EACUTE; &amp;amp; BAR", "CAFÉ & BAR"), ("R&D; SALES", "R&D; SALES"), ("P&COPYING; X", "P&COPYING; X")],
)
def test_only_true_entities_become_characters(published, text):
    assert cleaned(values.plain_text, published) == text


def test_a_company_keeps_its_record_with_entities_in_its_name_and_a_fifth_sic_code(ftc):
    def change(header, row):
        row[0], start = "SMITH &AMP; O&#039;NEILL LTD", header.index("SICCode.SicText_1")
        row[start : start + 4] = [f"9990{n} - Something, or other" for n in range(5)]

    ftc("add", "companies", with_first_row("companies/BasicCompanyDataAsOneFile-2026-12-01.csv", change))
    ftc.build("companies", only=True, offline=True)
    assert ftc.value("SELECT len(sic_codes) FROM company WHERE name = 'SMITH & O''NEILL LTD'") == 5


def test_an_income_of_not_applicable_is_none(ftc):
    def change(header, row):
        row[header.index("Charity Name")], row[header.index("Most recent year income")] = "Glen Hall", "n/a"

    found = records(ftc, "oscr", with_first_row("oscr/CharityExport-01-Dec-2026.csv", change))
    assert [one["latestIncome"] for one in found.values() if one["name"] == "Glen Hall"] == [None]


@pytest.mark.parametrize("gap", ["\r\n\r\n", "\n\n\n", "\r\n \r\n"])
def test_a_blank_line_in_a_charitys_text_costs_no_record(ftc, gap):
    header = "organisation_number registered_charity_number linked_charity_number charity_name charity_activities "
    header += "charity_registration_status charity_contact_postcode"
    rows = [f"{n}\t900000{n}\t0\tHall {n}\tDances.{gap * (n == 2)}Talks.\tRegistered\tLS2 9ZE" for n in (1, 2, 3)]
    text = "\r\n".join([header.replace(" ", "\t"), *rows, ""])
    found = records(ftc, "ccew", saved("publicextract.charity.txt", text.encode()))
    assert (len(found), found["GB-CHC-9000002"]["description"].split()) == (3, ["Dances.", "Talks."])
