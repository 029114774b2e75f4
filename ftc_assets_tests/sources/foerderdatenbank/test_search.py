import pytest

from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.website import Site


@pytest.fixture(scope="module")
def programmes(tmp_path_factory):
    ftc = Ftc(tmp_path_factory.mktemp("programmes"))
    ftc.env["FTC_SAMPLE"] = "1"
    ftc.build("funding", only=True)
    return ftc


@pytest.mark.parametrize(
    ("arguments", "titles"),
    [
        (["SOLAR"], ["Solardach fürs Vereinsheim", "Warme Stube"]),
        (["solar", "waermepumpe"], ["Warme Stube"]),
        (["href"], []),
        (["%' OR 1=1 --"], []),
        (["--region", "thueringen", "--no-nationwide"], ["Labor und Markt"]),
        (["--region", "Schleswig Holstein", "--type", "darlehen"], ["Warme Stube", "Gründungskredit Anlauf"]),
        (["--applicant", "Hochschule"], ["Labor und Markt"]),
        (["--area", "kultur"], ["Bühne im Dorf"]),
        (["--limit", "1"], ["Bühne im Dorf"]),
    ],
)
def test_a_search_finds_what_was_asked_for(programmes, arguments, titles):
    assert [row["title"] for row in programmes.json("funding", "search", *arguments)] == titles


def test_an_unknown_filter_is_answered_with_the_choices(programmes):
    result = programmes("funding", "search", "--region", "Bavaria")
    assert result.exit_code == 1
    assert "Bayern; Berlin" in result.stderr


def test_a_programme_is_shown_by_any_of_its_ids(programmes):
    (found,) = programmes.json("funding", "search", "lastenrad")
    for name in ("id_hash", "id_url", "url"):
        assert "Sie erhalten bis zu EUR 900" in programmes("funding", "show", found[name]).stdout
    assert "info@land.example" not in programmes("funding", "show", found["url"]).stdout
    assert "info@land.example" in programmes("funding", "show", found["url"], "--include-personal").stdout
    assert programmes("funding", "show", "nothing").exit_code == 1


def test_a_programmes_page_keeps_its_headings(programmes):
    page = Site(programmes).page("/funding/land-berlin-lastenrad-kiez")
    assert "Volltext" in [heading.text for heading in page.select("h3")]
