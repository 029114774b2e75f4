import pytest
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.persons.names import Likeness, is_redaction, likeness

PERSONS = """
    Jane Ashgrove|ASHGROVE, Jane|ASHGROVE J|Ashgrove JA|J.A. Ashgrove|Mrs H Ashgrove|Dr A Lodge|Cllr T Brown
    Mr & Mrs Patel|John & Mary Smith|J & M SMITH|Oluwaseun Adeyemi|Katarzyna Wójcik|Łukasz Nowak|Nguyen Van Anh
    Siobhán O'Brien
    Li Wei|Mohammed Al-Rashid|Zorawar Quendlish|John Church|Emma Hall|Jane Smith 004512
    Jane Smith T/A Sparkle Cleaning|Fenside Chambers T/A Mr David Orme|Jane Smith - REDACTED
    Foster payment (Ann Orme)|Ms Orme|Ms Jo Green"""
BODIES = """
    John Smith Ltd|J Smith & Sons|John Lewis Partnership|Marks & Spencer|Balfour Beatty|Grant Thornton|B & Q|Kent CC
    LB Sutton|Jane Ashgrove Photography|Dr Orme and Partners|Miss Daisy's Nursery|Sir John Leman High School
    St Mary Magdalene|HMRC PAYE|Thornbury Rail|Sense|REDACTED PERSONAL DATA|Payment to Individual|Mrs J****
    MS Society|MS Therapy Bedford|LONDON SHA|Dal Orme S.p.A.|ARTHUR J ORME (UK)"""


def each(names):
    return [name.strip() for line in names.strip().splitlines() for name in line.split("|")]


@pytest.mark.parametrize("name", each(PERSONS))
def test_a_persons_name_is_known_however_it_is_written(name):
    assert all(map(likeness, (name, name.upper(), name.lower(), f" {name} ")))


@pytest.mark.parametrize("name", each(BODIES))
def test_a_body_or_a_redaction_is_not_taken_for_a_person(name):
    assert not likeness(name)


@given(st.text() | st.lists(st.sampled_from(["Mr", "Dr", "&", "and", "J", "Ann", "(", "T/A", "Orme"])).map(" ".join))
def test_a_legal_form_makes_any_name_a_bodys(text):
    assert likeness(text) in (0, 1, 2)
    assert not likeness(f"Fen {text[:50]} Ltd")
    assert not is_redaction(f"Fen {text[:50]} Ltd")


@pytest.mark.parametrize(
    ("name", "is_likely"),
    [
        ("N H S FENLAND (FENLAND PCT)", False),
        ("FENLAND C C (CHIEF CASHIER)", False),
        ("Rza T : Fenland Ambulance Service", False),
        ("J Smith (Fenland District Council)", True),
        ("John Smith (Fenland District Council)", True),
    ],
)
def test_a_bodys_initials_do_not_make_it_a_person_so_its_match_is_not_doubted(name, is_likely):
    assert (likeness(name) is Likeness.LIKELY) == is_likely
