"""What is an award, and what it counts for."""

from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from ftc_assets_tests.support.notices import FINDER, TENDER, award, contract, page, release


def parsed(ftc, *releases, fields=("counted_value", "not_counted")):
    awards = ftc.parse("contracts", page(*releases))
    return {f"{one['ocid'][12:]}/{one['award_id']}": tuple(one[name] for name in fields) for one in awards}


def test_a_ceiling_that_suppliers_share_is_counted_for_none_of_them(ftc):
    framework = {"title": "Works", "techniques": {"hasFrameworkAgreement": True}}
    twice = [{"id": "GB-COH-01111111", "name": "Elm Ltd"}, {"id": "GB-COH-1111111", "name": "Elm Trading"}]
    assert parsed(
        ftc,
        release(FINDER + "list", award(suppliers=["Elm Ltd", "Oak Ltd", "Ash Ltd"])),
        release(FINDER + "unlisted", award(suppliers=["Various suppliers"]), award("2", 70, ["Please see attached"])),
        release(FINDER + "one", award(value=55, suppliers=twice), award("2", 66, ["Multiple Sclerosis Society"])),
        release(TENDER + "equal", award("1", 900), award("2", 900, ["Oak Ltd"]), award("3", 40, ["Ash Ltd"])),
        release(TENDER + "flagged", award("1", 300), award("2", 200, ["Oak Ltd"]), tender=framework),
        fields=("counted_value", "not_counted", "suppliers"),
    ) == {
        "list/1": (None, "shared", 3),
        "unlisted/1": (None, "shared", 1),
        "unlisted/2": (None, "shared", 1),
        "one/1": (55, None, 1),
        "one/2": (66, None, 1),
        "equal/1": (None, "shared", 2),
        "equal/2": (None, "shared", 2),
        "equal/3": (40, None, 1),
        "flagged/1": (None, "shared", 2),
        "flagged/2": (None, "shared", 2),
    }


def test_one_suppliers_lots_all_count_unless_they_repeat_a_value(ftc):
    lots = [award(f"000001-2026-{n}", value) for n, value in enumerate([500, 500, 70], 1)]
    tender = {"title": "Works", "lots": [{"id": "1", "status": "cancelled"}]}
    assert list(parsed(ftc, release(TENDER + "a", *lots, tender=tender)).values()) == [
        (500, None),
        (None, "same_value"),
        (70, None),
    ]


def test_an_update_corrects_an_award_and_null_deletes(ftc):
    early, late = "2026-03-05T12:30:00+01:00", "2026-03-05T12:00:00Z"
    assert parsed(
        ftc,
        release(FINDER + "a", award(value=109_320, suppliers=["Oak Ltd"]), at=late),
        release(FINDER + "a", award(value=10_932_000, suppliers=["Elm Ltd", "Ash Ltd"]), at=early),
        release(TENDER + "signed", award(value=70, status="pending"), at=early),
        {"ocid": TENDER + "signed", "date": late, "awards": [{"id": "1", "status": "active"}]},
        release(TENDER + "deleted", award(value=80), at=early),
        {"ocid": TENDER + "deleted", "date": late, "awards": [{"id": "1", "value": None}]},
        release(TENDER + "cancelled", award(value=90), at=early),
        {"ocid": TENDER + "cancelled", "date": late, "awards": [{"id": "1", "status": "cancelled"}]},
        fields=("counted_value", "status", "buyer_name"),
    ) == {
        "a/1": (109_320, "active", "Fenshire Council"),
        "signed/1": (70, "active", "Fenshire Council"),
        "deleted/1": (None, "active", "Fenshire Council"),
    }


def test_a_compiled_release_replaces_an_older_one_whole_and_takes_later_notices(ftc):
    assert parsed(
        ftc,
        release(FINDER + "a", award("a-1", 10), award("a-2", 20, ["Oak Ltd"]), at="2025-01-01", tag=["compiled"]),
        release(FINDER + "a", award("a-1", 11), at="2026-01-01", tag=["compiled"]),
        release(FINDER + "a", award("a-3", 30, ["Ash Ltd"]), at="2026-04-01"),
    ) == {"a/a-1": (11, None), "a/a-3": (30, None)}


def test_an_award_that_is_published_again_counts_as_last_published(ftc):
    assert parsed(
        ftc,
        release(FINDER + "a", award("a-10", 188_487), award("a-9", 18_848_731), award("a-11", 5, date="2026-02-01")),
        release(TENDER + "b", award("000009-2025-1", 70), award("000001-2026-1", 77)),
        release(TENDER + "c", award("000009-2025-1", 80, relatedLots=["1"]), award("000001-2026-1", 88)),
        fields=("counted_value", "not_counted", "counted_award_id"),
    ) == {
        "a/a-9": (None, "reissue", "a-10"),
        "a/a-10": (188_487, None, None),
        "a/a-11": (5, None, None),
        "b/000009-2025-1": (None, "reissue", "000001-2026-1"),
        "b/000001-2026-1": (77, None, None),
        "c/000009-2025-1": (80, None, None),
        "c/000001-2026-1": (88, None, None),
    }


def test_an_award_in_both_services_counts_once_and_its_likenesses_count_too(ftc):
    found = parsed(
        ftc,
        release(TENDER + "a", award(value=100_000)),
        release(FINDER + "twin", award(value=100_400, suppliers=["ELM LIMITED"]), buyer="The Fenshire Council"),
        release(FINDER + "second", award(value=100_900)),
        release(FINDER + "dearer", award(value=120_000)),
        release(FINDER + "earlier", award(value=100_000, date="2025-03-02")),
        release(FINDER + "elsewhere", award(value=100_000), buyer="Wessex Council"),
        release(TENDER + "b", award(value=None, suppliers=["Oak Ltd"]), title="Roofs"),
        release(FINDER + "valued", award(value=60, suppliers=["Oak Ltd"]), title="Roofs"),
        release(TENDER + "c", award(value=70, suppliers=["Ash Partners LLP"]), title="Audit"),
        release(FINDER + "respelt", award(value=70, suppliers=["AshP"]), title="AUDIT"),
        fields=("counted_ocid",),
    )
    assert {key: ocid[12:] for key, (ocid,) in found.items() if ocid} == {
        "twin/1": "a",
        "b/1": "valued",
        "respelt/1": "c",
    }


def test_a_buyer_that_is_spelt_in_two_ways_is_known_by_its_postcode(ftc):
    def at_the_hall(ocid, buyer, title):
        named = {"id": "1", "name": buyer, "address": {"postalCode": "CB7 4EE"}}
        return release(ocid, award(value=5000), title=title) | {"buyer": named, "parties": []}

    found = parsed(
        ftc,
        at_the_hall(TENDER + "a", "Fenshire Council", "Roofs"),
        at_the_hall(FINDER + "neighbour", "Fen Leisure", "Pools"),
        at_the_hall(FINDER + "twin", "Fenshire CC", "Roofs"),
        fields=("not_counted",),
    )
    assert found == {"a/1": (None,), "neighbour/1": (None,), "twin/1": ("twin",)}


def test_only_standing_awards_to_suppliers_are_wins(ftc):
    market = {"title": "Market", "documents": [{"id": "1", "noticeType": "UK14"}]}
    losers = [{"id": "x", "name": "Oak Ltd", "roles": ["tenderer", "removedSupplier"]}]
    awards = [award(status, status=status) for status in ("active", "pending", "cancelled", "unsuccessful")]
    assert parsed(
        ftc,
        release(TENDER + "a", *awards, award("nobody", suppliers=[]), parties=losers),
        release(TENDER + "market", award(), tender=market),
        fields=("status",),
    ) == {"a/active": ("active",), "a/pending": ("pending",)}


def test_the_value_is_the_contracts_or_the_awards_and_never_a_placeholder(ftc):
    gross = contract("1", 30) | {"value": {"amount": 30, "amountGross": 36, "currency": "USD"}}
    placeholders = [0, 0.01, 1, 9_999_999, 999_999_999.99]
    assert parsed(
        ftc,
        release(TENDER + "sum", award(value=999), contracts=[contract("1", 20), contract("1", 5), contract("2", 7)]),
        release(TENDER + "net", award(value=None), contracts=[gross]),
        release(TENDER + "mixed", award(), contracts=[gross, contract("1", 20)]),
        release(TENDER + "ones", award(), contracts=[contract("1", 1), contract("1", 1, id="other")]),
        release(TENDER + "tender", award(value=None), tender={"value": {"amount": 50}}),
        release(TENDER + "nines", award(value=99_999)),
        *(release(f"{TENDER}{value}", award(value=value)) for value in placeholders),
        fields=("counted_value", "currency", "not_counted"),
    ) == {
        "sum/1": (25, "GBP", None),
        "net/1": (30, "USD", None),
        "mixed/1": (None, None, "no_value"),
        "ones/1": (None, "GBP", "placeholder"),
        "tender/1": (None, None, "no_value"),
        "nines/1": (99_999, "GBP", None),
        **{f"{value}/1": (None, "GBP", "placeholder") for value in placeholders},
    }


def test_a_missing_or_absurd_date_gives_way_to_the_signing_and_then_the_notice(ftc):
    signed = [contract("1", 5, dateSigned="2026-02-01T00:00:00+01:00")]
    assert parsed(
        ftc,
        release(TENDER + "a", award(), contracts=signed),
        release(TENDER + "b", award(date="0026-03-02"), contracts=signed),
        release(TENDER + "c", award(date="2062-03-02")),
        release(TENDER + "d", award(date=None)),
        fields=("awarded",),
    ) == {"a/1": ("2026-03-02",), "b/1": ("2026-02-01",), "c/1": ("2026-03-05",), "d/1": ("2026-03-05",)}


NOTICES = st.lists(
    st.tuples(st.sampled_from([FINDER + "a", FINDER + "b", TENDER + "c"]), st.sampled_from("12"), st.integers(2, 4)),
    min_size=1,
    max_size=6,
)


@settings(max_examples=4)
@given(NOTICES, st.randoms())
def test_neither_the_order_of_notices_nor_repeats_of_them_change_the_awards(ftc, notices, random):
    releases = [
        release(ocid, award(award_id, value), at=f"2026-03-05T12:00:0{second}Z")
        for second, (ocid, award_id, value) in enumerate(notices)
    ]
    awards = parsed(ftc, *random.sample(releases * 2, len(releases) * 2), fields=("value",))
    assert awards == {f"{ocid[12:]}/{award_id}": (Decimal(value),) for ocid, award_id, value in notices}
