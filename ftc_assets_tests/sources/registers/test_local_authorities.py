import pytest

from ftc_assets_tests.support.registers import edited, links, records, refusal

FILE = "lae/uk_local_authorities_future.csv"


@pytest.mark.parametrize("fresh", [False, True])
def test_the_four_registers_fetch_their_shared_files_once(ftc, publishers, fresh):
    publishers.serve_sample("pla")
    ftc.build("lae", "lani", "las", "pla", only=True, fresh=fresh)
    assert len(publishers.asked_for("uk_local_authorities_future")) == len(publishers.asked_for("local-links")) == 1
    assert ftc.column("SELECT count(*) FROM organisation GROUP BY spider ORDER BY spider") == [4, 2, 2, 2]
    assert ftc.organisation("GB-PLA-ZMN")["alternateName"] == ["Menai", "Cyngor Sir Menai"]
    assert links(ftc) == {"GB-LAE-ZDH successor GB-LAE-ZWH", "GB-LAE-ZDH successor GB-LAE-ZCB"}


def test_a_council_that_has_not_started_is_not_active(ftc):
    assert records(ftc, "lae", edited(FILE))["GB-LAE-ZFC"]["active"] is False


def test_an_abolished_northern_irish_council_keeps_its_old_key(ftc):
    assert records(ftc, "lani", edited(FILE, ("ZLV", "NIR-G")))["GB-LANI-BLA"]["orgIDs"][1] == "GB-UKLA-NIR-G"


def test_other_names_are_split_between_names_and_not_inside_them(ftc):
    council = records(ftc, "lani", edited(FILE))["GB-LANI-ZGL"]
    assert council["alternateName"] == ["Glens, Lough and Shore", "Glens, Lough & Shore"]


@pytest.mark.parametrize("start", ["2005-06-18", "1905-06-18", "1996-04-01"])
def test_a_stale_code_finds_the_website_and_a_mangled_year_is_mended(ftc, start):
    files = edited(FILE, ("2005-06-18", start)), edited("lae/local-authorities.csv")
    council = records(ftc, "las", *files)["GB-LAS-ZTB"]
    assert (council["url"], council["dateRegistered"]) == ("https://www.taybank-council.example/", "1996-04-01")


def test_one_nations_closed_register_is_not_taken_for_anothers(ftc):
    assert "lacks the required column" in refusal(ftc, "lae", edited("pla/principal-local-authority.csv"))
