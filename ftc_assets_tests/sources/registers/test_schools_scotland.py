from ftc_assets.fetching.sample import zipped
from ftc_assets.sources.registers import schools_scotland
from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.registers import records

ROLL = """SeedCode,SchoolType,SchoolName,AddressLine1,PostCode,LAName,Phone
9900024.0,Primary,North Isles Junior High School,Pier Road,KW15 9ZF,Eilean Siar,1632960024
9900024.0,Secondary,North Isles Junior High School,Pier Road,KW15 9ZF,Eilean Siar,1632960024
"""


def test_the_link_is_fetched_as_written_and_only_open_schools_are_read(ftc, publishers):
    publishers.serve_sample("schools_scotland")
    ftc.build("schools_scotland", only=True)
    assert publishers.asked_for("govscot%3Adocument/school%2Bcontact%2Blist")
    councils = dict(ftc.column("SELECT (id[-2:], location[1].geoCode) FROM organisation"))
    assert [councils[school] for school in ("22", "23", "27", "28")] == ["S12000036", "S12000049", None, "S12000035"]


def test_placeholders_are_empty_and_departments_are_types(ftc):
    school = records(ftc, "schools_scotland", "school-contact-list")["GB-SCOTEDU-9900023"]
    assert [school[field] for field in ("addressLocality", "addressRegion", "email")] == ["Glasgow", None, None]
    assert school["organisationType"] == ["Education", "Local Authority School", "Primary School"]


def test_the_roll_tables_departments_make_one_school(ftc):
    (school,) = ftc.parse("schools_scotland", saved("roll.csv", ROLL))
    assert (school["id"], school["telephone"]) == ("GB-SCOTEDU-9900024", "01632960024")
    assert school["organisationType"] == ["Education", "Primary School", "Secondary School"]
    assert school["location"][0]["geoCode"] == "S12000013"


def test_the_roll_table_stands_in_only_until_there_has_been_a_contact_list(ftc, publishers):
    publishers.serve(schools_scotland.ROLL_URL.format(2023), zipped({"SG_SchoolRoll_2023.csv": ROLL.encode()}))
    ftc.build("schools_scotland", only=True)
    assert ftc.value("SELECT count(*) FROM organisation") == 1
    (status,) = (source for source in ftc.json("status") if source["source"] == "schools_scotland")
    assert status["data_date"] == "2023-09-01"
    publishers.serve_sample("schools_scotland")
    ftc.build("schools_scotland", only=True, fresh=True)
    publishers.serve(schools_scotland.PAGE, "<html>We have moved</html>")
    assert "no link to a contact list" in ftc.attempt("schools_scotland", only=True, fresh=True)[0]
    assert ftc.value("SELECT count(*) FROM organisation WHERE active") == 8
