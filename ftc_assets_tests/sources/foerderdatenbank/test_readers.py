from dataclasses import replace
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.fetching.sample import zipped
from ftc_assets.schema.funding import FUNDING_PROGRAMME
from ftc_assets.sources.foerderdatenbank.categories import AREA
from ftc_assets.sources.foerderdatenbank.markup import clean_html, one_line, parse_html, plain_text
from ftc_assets.sources.foerderdatenbank.site import ROOT, id_hash_of
from ftc_assets_tests.sources.foerderdatenbank.invented import CHALLENGE, CONTENT, Programme, members, several
from ftc_assets_tests.support.files import saved

BONUS = Programme("Land/Berlin/Bonus")
BONUS_XML, CONTACT_XML = f"BMWI/{BONUS.path}.xml", f"BMWI/{CONTENT}/Kontakt/Land-Berlin-Bonus.xml"


@pytest.fixture
def from_page(ftc):
    return lambda html: ftc.parse("foerderdatenbank", saved("page.html", html))[0]


@pytest.fixture
def from_export(ftc):
    return lambda files: ftc.parse("foerderdatenbank", saved("export.zip", zipped(files)))


def test_both_readers_give_the_same_record_in_the_tables_columns(from_page, from_export):
    programme = replace(BONUS, note="Antragstellung nicht mehr möglich")
    (record,) = from_export(programme.documents())
    assert record == from_page(programme.page())
    assert set(record) < set(FUNDING_PROGRAMME.names)
    assert (record["id_url"], record["url"]) == ("land-berlin-bonus", programme.url)
    assert record["funding_body"] == "Ministerium für Muster"


def test_codes_under_ascii_headings_give_the_same_record_as_labels(from_page):
    codes = {"Foerderart": ["darlehen"], "Foerdergebiet": ["_bundesweit", "bundesweit", "schlesig_holstein", "de_st"]}
    labels = {"Förderart": ["Darlehen"], "Fördergebiet": ["bundesweit", "Schleswig-Holstein", "Sachsen-Anhalt"]}
    record = from_page(replace(BONUS, categories=codes).page())
    assert record == from_page(replace(BONUS, categories=labels).page())
    assert record["funding_location"] == labels["Fördergebiet"]


def test_a_category_with_a_comma_stays_whole(from_page):
    page = replace(BONUS, categories={"Förderbereich": ["Beratung, Kultur, Medien & Sport, Arbeit"]}).page()
    assert from_page(page)["funding_area"] == ["Beratung", "Kultur, Medien & Sport", "Arbeit"]


@given(st.lists(st.sampled_from(AREA.labels), unique=True))
def test_any_list_of_labels_survives_being_joined(labels):
    assert AREA.labelled(piece.strip() for piece in ", ".join(labels).split(",")) == labels


def test_an_unknown_value_heading_or_tab_is_reported(ftc):
    page = replace(BONUS, categories={"Förderart": ["Gutschein"], "Laufzeit": ["kurz"]}).page()
    result = ftc("parse", "foerderdatenbank", saved("page.html", page.replace("Zusatzinfos", "Beispiele")))
    assert '"funding_type":["Gutschein"]' in result.stdout
    assert all(word in result.stderr for word in ("'Gutschein'", "'Laufzeit:'", "tab 'Beispiele'"))


def test_a_page_with_no_tabs_has_only_a_legal_basis(from_page):
    page = replace(BONUS, summary="", conditions="").page().replace("horizontal--tab-opener", "")
    record = from_page(page)
    assert (record["description"], record["more_info"]) == (None, None)
    assert "Richtlinie vom 1. Mai" in record["legal_basis"]


def test_nothing_is_borrowed_from_a_second_contact(from_page):
    second = '<p class="card--title">Andere Bank</p><div><p class="tel">Tel: 1</p></div></dd>'
    record = from_page(BONUS.page().replace(" </p></dd>", f"</p>{second}"))
    assert record == from_page(BONUS.page())


def test_pages_outside_the_known_folders_get_ids_of_their_own(ftc):
    pages = [saved(f"{n}.html", BONUS.page().replace(BONUS.url, f"{ROOT}Sonderseite/{n}.html")) for n in "ab"]
    assert [row["id_url"] for row in ftc.parse("foerderdatenbank", *pages)] == ["sonderseite-a", "sonderseite-b"]
    assert id_hash_of(ROOT) is None


def test_two_programmes_with_one_id_are_caught_before_writing(ftc):
    export = zipped(members([Programme("Bund/a-b", "Eins"), Programme("Bund/a/b", "Zwei")]))
    result = ftc("parse", "foerderdatenbank", saved("export.zip", export))
    assert len(result.stdout.splitlines()) == 1
    assert "repeats an earlier row's id_hash" in result.stderr


@pytest.mark.parametrize(
    "damage",
    [
        lambda xml: xml.replace(b"Werkstatt", b"Werk\x02statt"),
        lambda xml: xml.replace(b"Werkstatt", b"Werk&#2;statt"),
        lambda xml: xml.replace(b"Werkstatt", "Werk\xadstatt".encode()).replace(b"Sie ", "Sie\xa0\t".encode()),
        lambda xml: xml.decode().encode("windows-1252"),
    ],
)
def test_the_exports_known_defects_change_nothing(from_export, damage):
    files = BONUS.documents()
    assert from_export({name: damage(xml) for name, xml in files.items()}) == from_export(files)


def test_an_export_that_was_zipped_again_reads_the_same(from_export):
    files = BONUS.documents()
    again = {f"FDB/export/{name}": xml for name, xml in files.items()} | {f"__MACOSX/{BONUS_XML}": b"\0"}
    assert from_export(again) == from_export(files)


def test_stubs_and_dangling_references_are_skipped_and_counted(ftc):
    files = members([BONUS, Programme("Bund/stub", "", "", "", "")])
    del files[CONTACT_XML], files[CONTACT_XML.replace("Kontakt", "ExternerLink")]
    result = ftc("parse", "foerderdatenbank", saved("export.zip", zipped(files)))
    (line,) = result.stdout.splitlines()
    assert '"contact_info_institution":null' in line
    assert '"further_links":null' in line
    assert "stub.html has no title" in result.stderr
    assert "skipped (2 times)" in result.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CHALLENGE, "challenge page"),
        ("<html><body>Wartung</body></html>", "not a programme's"),
        (BONUS.page()[:-80], "cut short"),
        (replace(BONUS, law="<span>tief " * 300).page(), "too deeply nested"),
        (zipped(members(several(3)))[:-200], "broken or incomplete zip"),
        (zipped({"readme.txt": b"Hallo"}), "neither the export"),
        (b"", "is empty"),
        (b"PAR1", "ftc funding import"),
    ],
    ids=range(8),
)
def test_a_wrong_file_is_refused_with_its_cause(ftc, content, cause):
    result = ftc("parse", "foerderdatenbank", saved("download", content))
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


def test_html_keeps_structure_and_links_but_no_scripts_or_styling(from_page):
    law = '<span class="x">Eins</span>, <a href="javascript:x()" onclick="x()">zwei</a><script>x()</script> '
    record = from_page(
        replace(BONUS, law=f'{law}<a title="OeffnetEinzelsicht" href="a.pdf;jsessionid=1F">drei</a>').page()
    )
    assert f'<p>Eins, <a>zwei</a> <a href="{ROOT}a.pdf">drei</a></p>' in record["legal_basis"]


@given(st.lists(st.text("aä <>&\"'\n\xa0\xad"), max_size=4))
def test_cleaning_keeps_every_word_and_is_stable(paragraphs):
    html = "<div>" + " ".join(f"<p><span>{escape(text)}</span></p>" for text in paragraphs) + "</div>"
    cleaned = clean_html(parse_html(html), str)
    assert one_line(plain_text(cleaned or "")) == one_line(" ".join(paragraphs))
    assert cleaned is None or clean_html(parse_html(cleaned), str) == cleaned
