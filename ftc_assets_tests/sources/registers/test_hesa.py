import json

import pytest

from ftc_assets.sources.registers import hesa
from ftc_assets_tests.support.registers import edited, records


def test_ids_keep_their_zeros_and_a_missing_ukprn_gives_no_id(ftc):
    providers = records(ftc, "hesa", edited("hesa/providerallhesa.csv", ('"0991"', "991")))
    assert providers["GB-HESA-0991"]["orgIDs"] == ["GB-HESA-0991", "GB-UKPRN-19900008"]
    assert providers["GB-HESA-0993"]["orgIDs"] == ["GB-HESA-0993"]
    assert [key[8:] for key, provider in providers.items() if not provider["active"]] == ["0993", "0998"]
    assert providers["GB-HESA-0992"]["organisationType"][-1] == "Further Education College"


def test_the_office_for_students_gives_addresses_titles_and_removals(ftc):
    providers = records(ftc, "hesa", "providerallhesa.csv", "ofs-register")
    university, school, removed = (providers[f"GB-UKPRN-199000{number}"] for number in ("08", "17", "18"))
    assert university["alternateName"] == ["Wharfedale University", "Wharfedale Business School"]
    assert [key for key, body in providers.items() if "University" in body["organisationType"]] == [university["id"]]
    assert (school["postalCode"], school["addressCountry"]) == ("SP1 9ZB", "United Kingdom")
    assert (school["alternateName"], school["email"], school["active"], removed["active"]) == ([], None, True, False)


def test_a_provider_on_the_register_and_a_later_sheet_is_one_active_record(ftc):
    result = ftc("parse", "hesa", edited("hesa/ofs-register", ("19900018", "19900017")))
    assert [json.loads(line)["active"] for line in result.stdout.splitlines()] == [True, True]
    assert result.stderr == ""


def test_a_ukprn_survives_thousands_separators_and_a_wrong_one_is_reported(ftc):
    result = ftc("parse", "hesa", edited("hesa/providerallhesa.csv", ("19900008", "19,900,008"), ("19900012", "#REF!")))
    assert "GB-UKPRN-19900008" in result.stdout
    assert "row 3 was set aside: UKPRN is not a valid" in result.stderr


def test_removed_providers_are_inactive_even_with_no_register_before_them(ftc):
    file = edited("hesa/ofs-register", ('name="Register"', 'name="Removals"'))
    assert not any(provider["active"] for provider in ftc.parse("hesa", file))


@pytest.mark.slow
def test_hesas_wall_costs_only_its_own_records_and_says_how_to_add_them(ftc, publishers):
    publishers.serve_sample("hesa")
    publishers.serve(hesa.HESA_URL, status=403)
    ftc.build("hesa", only=True)
    assert set(ftc.column("SELECT id[:8] FROM organisation")) == {"GB-UKPRN"}
    status = ftc("status").stdout
    assert all(words in status for words in ("is blocked", f"Open {hesa.PAGE}", "`ftc add hesa FILE...`"))

    ftc("add", "hesa", edited("hesa/providerallhesa.csv"))
    ftc.build("hesa", only=True)
    ftc.build("hesa", only=True, fresh=True)
    assert ftc.organisation("GB-HESA-0991")["active"]
    assert ftc.organisation("GB-UKPRN-19900008")["active"]


def test_with_neither_register_the_source_fails(ftc, publishers):
    publishers.serve(hesa.HESA_URL, "<html>Just a moment...</html>", status=403)
    (error,) = ftc.attempt("hesa", only=True)
    assert "is blocked" in error
    assert "ftc add hesa" in error


def test_an_issued_header_goes_to_hesa_alone(ftc, publishers):
    publishers.serve_sample("hesa")
    ftc.env["FTC_HESA_HEADER"] = "X-Supplier: open sesame"
    ftc.build("hesa", only=True)
    assert [request.headers["X-Supplier"] for request in publishers.requests] == ["open sesame", None]
