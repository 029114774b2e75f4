"""Programmes as a person reads them: changes in their place, links, tables and search."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.queries.passages import abridged, differing_passages
from ftc_assets.web.rich_text import rich_text
from ftc_assets_tests.sources.foerderdatenbank.invented import Programme, Site, several
from ftc_assets_tests.support import website
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.publishers import Publishers

RATES = "<p>Kleine Firmen:</p><p>Es gibt {} Prozent.</p><p>Große Firmen:</p><p>Es gibt {} Prozent.</p>"
TABLE = "<table><tr><th>Wer</th><th>Satz</th></tr><tr><td><p>Vereine</p></td><td>{} %</td></tr></table>"
LONG = "Gefördert werden " + "Dächer und Wände, " * 100 + "mit {} Prozent"


@pytest.fixture(scope="module")
def ftc(tmp_path_factory):
    publishers = Publishers()
    site = Site(Ftc(tmp_path_factory.mktemp("reading"), publishers.url), publishers)
    categories = {"Foerderart": ["zuschuss", "darlehen"], "Foerdergebiet": ["bayern"]}
    for rate in (80, 50):
        conditions = f'<p>Zum <a href="https://bank.example/antrag">Antrag</a></p>{TABLE.format(rate)}'
        roofs = Programme("Land/dach", "Solar auf Dächern", LONG.format(rate), conditions, categories=categories)
        site.export([roofs, Programme("Land/anders", "Auf Dächern: Solar"), *several(10)]).run()
    publishers.close()
    return site.ftc


@pytest.fixture(scope="module")
def pages(ftc):
    return website.Site(ftc)


def test_a_new_figure_is_shown_even_where_another_sentence_has_it():
    assert differing_passages(RATES.format(80, 50), RATES.format(50, 50)) == (
        ["Kleine Firmen: Es gibt 80 Prozent."],
        ["Kleine Firmen: Es gibt 50 Prozent."],
    )


def test_two_rates_that_swap_are_each_shown_in_place():
    assert differing_passages(RATES.format(80, 50), RATES.format(50, 80)) == (
        ["Kleine Firmen: Es gibt 80 Prozent.", "Große Firmen: Es gibt 50 Prozent."],
        ["Kleine Firmen: Es gibt 50 Prozent.", "Große Firmen: Es gibt 80 Prozent."],
    )


@given(*[st.lists(st.sampled_from(["Eins", "Zwei", "Drei"]), max_size=6)] * 2)
def test_texts_have_differing_passages_exactly_when_they_differ(old, new):
    before, after = differing_passages(*("".join(f"<p>{one}</p>" for one in side) for side in (old, new)))
    assert bool(before or after) == (old != new)


def test_a_figure_late_in_a_long_sentence_or_in_a_table_is_seen_to_change(ftc, pages):
    page, printed = pages.page("/funding/land-dach"), ftc("funding", "show", "land-dach").stdout.split("changed")[-1]
    for tag, rate in (("del", 80), ("ins", 50)):
        sentence, row = (one.text for one in page.select(tag))
        assert sentence.endswith(f"mit {rate} Prozent")
        assert len(sentence) < 300
        assert row == f"Vereine | {rate} %"
        assert sentence in printed
    assert abridged("kurz", None) == ("kurz", None)
    assert "1 change" in pages.text("/funding/changes")


def test_a_programme_keeps_its_links_and_tables(pages):
    page = pages.page("/funding/land-dach")
    assert page.select_one(".rich a")["href"] == "https://bank.example/antrag"
    assert [cell.text.strip() for cell in page.select(".rich tr:last-child td")] == ["Vereine", "50 %"]
    assert "Vereine | 50 %" in pages.result("/api/v1/funding/land-dach")["more_info"]


def test_a_programmes_html_brings_no_script_style_image_or_local_link():
    html = '<h1 style="x">A</h1><script>b()</script><img src="https://x.example"><a href="javascript:c()">D</a>'
    link = '<a rel="nofollow noopener">D</a>'
    assert rich_text(f'{html}<a href="/match" onclick="e()">D</a>') == f"<h3>A</h3>{link}{link}"


@pytest.mark.parametrize(
    ("text", "first", "count"),
    [
        ("solar Bayern", "Solar auf Dächern", "1 programme"),
        ('"solar, Bayern"', "Solar auf Dächern", "1 programme"),
        ("solar auf dächern", "Auf Dächern: Solar", "2 programmes"),
        ("„solar auf dächern“", "Solar auf Dächern", "1 programme"),
    ],
)
def test_search_takes_a_state_as_a_word_and_keeps_a_quoted_phrase_together(pages, text, first, count):
    page = pages.page("/funding", q=text)
    assert (page.select_one(".results a").text, page.h2.text) == (first, count)


def test_search_says_when_no_programme_has_the_quoted_phrase(pages):
    assert "These have them apart" in pages.text("/funding", q='"solar Bayern"')
    assert "These have them apart" not in pages.text("/funding", q='"solar auf"')


def test_a_downloads_cells_are_plain(pages):
    (row,) = pages.rows("/funding", q="bayern", filetype="csv")
    assert sorted(row["funding_type"].split("; ")) == ["Darlehen", "Zuschuss"]
