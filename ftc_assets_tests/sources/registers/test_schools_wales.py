import pytest

from ftc_assets.sources.registers import schools_wales
from ftc_assets_tests.support.publishers import main_reply
from ftc_assets_tests.support.registers import edited, records


def test_the_three_english_sheets_give_each_school_once(ftc):
    schools = ftc.parse("schools_wales", edited("schools_wales/address-list-schools"))
    kinds = [school["organisationType"][1] for school in schools]
    assert kinds == [*["Maintained School"] * 6, "Independent School", "Pupil Referral Unit"]
    assert schools[0]["orgIDs"] == ["GB-WALEDU-6609901", "GB-LAESTAB-660/9901"]
    assert [school["location"][0]["geoCode"] for school in schools[2:5]] == ["W06000023", "W06000014", "W06000015"]


@pytest.mark.parametrize("heading", ["School Language Category", "Welsh Medium Type"])
def test_placeholders_are_empty_and_the_language_is_kept_under_either_heading(ftc, heading):
    file = edited("schools_wales/address-list-schools", ("School Language Category", heading))
    schools = records(ftc, "schools_wales", file)
    assert schools["GB-WALEDU-6609901"]["organisationType"][-1] == "Welsh medium"
    assert schools["GB-WALEDU-6819905"]["organisationType"][2:] == ["Special", "Special (with post-16 provision)"]
    assert schools["GB-WALEDU-6739904"]["addressLocality"] == "Barry"
    assert (schools["GB-WALEDU-6609902"]["postalCode"], schools["GB-WALEDU-6709906"]["telephone"]) == ("LL77 9ZD", None)


def test_a_workbook_that_falls_short_of_its_own_total_is_held_back(ftc, publishers):
    publishers.serve_sample("schools_wales")
    publishers.serve(
        main_reply("schools_wales").url, edited("schools_wales/address-list-schools", ('"PRU"', '"Units"'))
    )
    assert "lists 7 schools, but its sheet T1 counts 8" in ftc.attempt("schools_wales", only=True)[0]


def test_a_page_with_no_list_says_what_was_expected(ftc, publishers):
    publishers.serve(schools_wales.PAGE, edited("schools_wales/page.html", (".ods", ".pdf")))
    assert "no link to address-list-schools" in ftc.attempt("schools_wales", only=True)[0]
