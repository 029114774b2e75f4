from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.publishers import main_reply
from ftc_assets_tests.support.registers import edited, links, records, versions


def test_ids_are_kept_as_given_and_placeholders_are_dropped(ftc):
    clubs = records(ftc, "casc", "cascs.csv")
    assert clubs["GB-CASC-99e01237"]["addressRegion"] == "Kent"
    archers = clubs["GB-CASC-99a00004"]
    assert (archers["streetAddress"], archers["addressLocality"], archers["postalCode"]) == ("Butts Drove", "Ely", None)


def test_a_superseded_id_is_told_from_a_removed_club(ftc, publishers):
    publishers.serve_sample("casc")
    ftc.build("casc", only=True)
    inactive = ftc.column("SELECT [id[9:], status] FROM organisation WHERE NOT active ORDER BY id")
    assert inactive == [["99a00003", "Superseded"], ["99a00007", "Superseded"], ["99a00008", "Removed"]]
    assert links(ftc) == {"GB-CASC-99a00003 successor GB-CASC-99a00004", "GB-CASC-99a00006 same_as GB-CASC-99a00007"}


def test_twin_ids_that_swap_rows_make_no_versions(ftc, publishers):
    publishers.serve_sample("casc")
    ftc.build("casc", only=True)
    swapped = edited("casc/cascs.csv", ("99a00006", "swap"), ("99a00007", "99a00006"), ("swap", "99a00007"))
    publishers.serve(main_reply("casc").url, swapped)
    ftc.build("casc", only=True, fresh=True)
    assert versions(ftc) == 9
    assert ftc.organisation("GB-CASC-99a00006")["active"]


def test_of_two_companies_for_a_club_the_one_at_its_postcode_wins(ftc):
    club = records(ftc, "casc", "cascs.csv", "casc_company_house.csv")["GB-CASC-99a00009"]
    assert club["orgIDs"] == ["GB-CASC-99a00009", "GB-COH-09900401"]
    assert "Registered Company" in club["organisationType"]


def test_a_file_with_no_active_column_lists_live_clubs(ftc):
    file = saved("cascs.csv", "id,name,address,postcode\nGB-CASC-99a00001,Beckside Bowling Club,,No data\n")
    assert records(ftc, "casc", file)["GB-CASC-99a00001"]["active"] is True
