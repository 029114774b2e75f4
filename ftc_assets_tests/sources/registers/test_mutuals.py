import json

from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.registers import records

HEADER = "Full Registration Number,Society Name,Society Address,Registration Date,Society Status\n"


def test_the_suffix_tells_societies_apart_and_no_company_number_is_guessed(ftc):
    societies = records(ftc, "mutuals", "SocietyList.csv")
    assert societies["GB-MPR-99901R"]["name"] == "Wharfedale Community Shop Limited"
    assert societies["GB-MPR-99901"]["name"] == "Fenland Community Energy Limited"
    assert all(society["orgIDs"] == [society["id"]] for society in societies.values())


def test_names_addresses_and_closures_are_read_as_the_fca_writes_them(ftc):
    societies = records(ftc, "mutuals", "SocietyList.csv")
    assert societies["GB-MPR-99902R"]["name"] == "Calder Bridge Working Men\u2019s Club and Institute Limited"
    unspaced, undated = societies["GB-MPR-99903R"], societies["GB-MPR-99906F"]
    assert (unspaced["postalCode"], unspaced["addressRegion"]) == ("CT14 9ZA", "Kent")
    assert (unspaced["streetAddress"], unspaced["addressLocality"]) == ("Gardeners Hut, Mill Road", None)
    assert (undated["active"], undated["dateRemoved"], undated["postalCode"]) == (False, None, None)


def test_a_repeated_number_keeps_its_live_society_and_nameless_rows_are_counted(ftc):
    rows = "1R,Old Club,,03/02/1990,Deregistered\n1R,New Club,,03/02/1980,Registered\n"
    nameless = "".join(f"{number}F,,,,Deregistered\n" for number in range(1, 6))
    result = ftc("parse", "mutuals", saved("old.csv", HEADER + rows + nameless))
    (society,) = map(json.loads, result.stdout.splitlines())
    assert (society["name"], society["dateRegistered"]) == ("New Club", "1980-02-03")
    assert "skipped 5 deregistered" in result.stderr
    assert "skipped 1 row" in result.stderr
