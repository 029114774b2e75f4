"""One body for one organisation, under all its names, in one flat row."""

from datetime import date, datetime

import pyarrow as pa
import pytest

import ftc_assets
from ftc_assets.errors import FtcError
from ftc_assets.matching.matcher.answers import Query
from ftc_assets.matching.stored import open_matcher
from ftc_assets.queries.bodies import body_columns
from ftc_assets.schema.matching import SUPPLIER_MATCH
from ftc_assets.schema.organisations import REGISTER_RECORD, RENAMED, SAME_IF_LISTED
from ftc_assets.schema.postcodes import LISTED_POSTCODE
from ftc_assets.storage.draft import Draft
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.identity import company, ids_of, index_names, link, publish, record, relink

COUNCIL, GOVERNMENT = {"organisationType": ["Local Authority"]}, {"organisationType": ["Government Organisation"]}
UNIVERSITY = {"organisationType": ["Higher Education"]}
IN_THE_SOUTH_EAST = [{"geoCode": "E07000901", "name": "Fenby"}, {"geoCode": "E12000008"}]
RENAMED_AT = datetime(2026, 3, 2)
RECORDS = [
    record("GB-LAE-FEN", "Fenby Council", location=IN_THE_SOUTH_EAST, **COUNCIL),
    record("GB-SHPE-99UB", "Borough of Fenby", **COUNCIL),
    record("GB-LAE-MAR", "Marsh District Council", **COUNCIL),
    record("GB-SHPE-9901", "Marsh District Council", **COUNCIL),
    record("GB-GOR-PB9901", "Canal Loans Company", **GOVERNMENT),
    record("GB-GOR-PB9902", "Sport Wessex", **GOVERNMENT),
    record("GB-GOR-D9901", "Department for Canals (2001 to 2019)", **GOVERNMENT)
    | {"active": False, "dateRemoved": date(2019, 5, 1), "alternateName": ["Department for Canals"]},
    record("GB-GOR-D9902", "Department for Canals", **GOVERNMENT),
    record("GB-HESA-9901", "The University of Wessex", "GB-UKPRN-19900001", **UNIVERSITY),
    record("GB-HESA-9902", "The University of Wessex - Wales", "GB-UKPRN-19900001", **UNIVERSITY),
    record("XI-ROR-099wessex", "University of Wessex"),
    record("GB-CHC-9000001", "University of Wessex", postalCode="CF99 9ZZ"),
    record("GB-CHC-9000002", "Bridge Aid", latestIncome=70, postalCode="ZE1 9ZA", valid_from=RENAMED_AT),
    *(record(f"GB-CHC-900000{n}", f"Old Hall {n}", active=n == 5) for n in (3, 4, 5, 6)),
    record("GB-SC-SC990001", "Glen Hall"),
    record("GB-GOR-OT9903", "Towpath Litigation Authority", active=False, **GOVERNMENT),
    record("GB-GOR-PB9904", "Towpath Resolution", **GOVERNMENT),
    record("GB-NHS-R99", "QUAYSIDE AND FENBY NHS FOUNDATION TRUST", active=False, organisationType=["NHS Trust"]),
    record("GB-HESA-9903", "Quayside and Fenby NHS Foundation Trust", **UNIVERSITY),
]
LINKS = [
    link("GB-LAE-FEN", "GB-SHPE-99UB", SAME_IF_LISTED),
    link("GB-LAE-MAR", "GB-SHPE-99UC", SAME_IF_LISTED),
    link("GB-GOR-OT9903", "GB-GOR-PB9904", "successor") | {"description": RENAMED},
    *(link(f"GB-CHC-900000{a}", f"GB-CHC-900000{b}", "successor") for a, b in ((3, 4), (4, 5), (5, 2), (6, 5), (6, 2))),
]
COMPANIES = [
    company("09900301", "CANAL LOANS COMPANY LIMITED", postcode="CT99 9ZA"),
    company("09900302", "SPORT WESSEX LTD", postcode="CT99 9ZA"),
    company("NI990303", "LOUGH BOATS LTD"),
]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    ftc = Ftc(tmp_path_factory.mktemp("bodies"))
    publish(ftc, RECORDS, LINKS, COMPANIES)
    earlier = [record("GB-CHC-9000002", "Viaduct Relief Fund", valid_to=RENAMED_AT)]
    postcodes = [{"postcode": "CT99 9ZA", "ctry": "E92000001", "rgn": "E12000008", "laua_name": "Fenby"}]
    rows = {REGISTER_RECORD.earlier: earlier, LISTED_POSTCODE: postcodes}
    tables = {table: [pa.Table.from_pylist(given, table.arrow)] for table, given in rows.items()}
    ftc.store.update("more", lambda _: Draft("invented", tables=tables))
    relink(ftc, index=True)
    index_names(ftc)
    return ftc


def matched(ftc, name, **query):
    (answer,) = open_matcher(ftc.store).match([Query(name, **query)])
    return answer.best.id if answer.status == "matched" else None


def body(ftc, org_id, columns):
    return ftc.value(f"SELECT ({columns}) FROM body WHERE id = $id", id=org_id)


@pytest.mark.parametrize(
    "ids",
    [
        ["GB-LAE-FEN", "GB-SHPE-99UB"],
        ["GB-LAE-MAR", "GB-SHPE-9901"],
        ["GB-GOR-PB9901", "GB-COH-09900301"],
        ["GB-HESA-9901", "GB-UKPRN-19900001", "XI-ROR-099wessex"],
        ["GB-GOR-PB9904", "GB-GOR-OT9903"],
        ["GB-NHS-R99", "GB-HESA-9903"],
    ],
)
def test_a_public_body_is_one_with_its_other_records(store, ids):
    assert ids_of(store, ids[-1]) == ids


@pytest.mark.parametrize("org_id", ["GB-GOR-PB9902", "GB-CHC-9000001", "GB-GOR-D9902"])
def test_a_name_alone_joins_no_charity_stranger_or_closed_body(store, org_id):
    assert ids_of(store, org_id) == [org_id]


def test_a_name_that_only_our_history_has_still_finds_matches_and_shows_the_body(store):
    assert [hit["id"] for hit in store.json("search", "viaduct relief")] == ["GB-CHC-9000002"]
    assert matched(store, "VIADUCT RELIEF FUND") == "GB-CHC-9000002"
    assert "Other names: Viaduct Relief Fund (until 2026-03-02)" in store("show", "9000002").stdout


def test_a_department_is_not_paid_before_its_title_was_free(store):
    assert open_matcher(store.store).body("GB-GOR-D9902").formed == date(2019, 5, 1)


def test_each_body_has_one_row_under_its_preferred_id(store):
    named = "SELECT preferred_id FROM linked_organisation WHERE name IS NOT NULL"
    expected = {*store.column(named), "GB-COH-09900302", "GB-COH-NI990303"}
    assert store.column("SELECT id FROM body ORDER BY id") == sorted(expected)
    assert body(store, "GB-GOR-PB9901", "name, company_number") == ("Canal Loans Company", "09900301")


@pytest.mark.parametrize(
    ("org_id", "country", "region"),
    [
        ("GB-LAE-FEN", "England", "South East"),
        ("GB-GOR-PB9901", "England", "South East"),
        ("GB-COH-09900302", "England", "South East"),
        ("GB-CHC-9000001", "Wales", "Wales"),
        ("GB-CHC-9000002", "Scotland", "Scotland"),
        ("GB-SC-SC990001", "Scotland", "Scotland"),
        ("GB-COH-NI990303", "Northern Ireland", "Northern Ireland"),
        ("GB-GOR-PB9902", "United Kingdom", None),
    ],
)
def test_every_body_has_a_country_and_a_region_where_one_is_known(store, org_id, country, region):
    assert body(store, org_id, "country, region") == (country, region)


def test_a_closed_body_has_its_last_successor_and_a_live_or_split_one_has_none(store):
    successors = store.column("SELECT successor_id FROM body WHERE name ^@ 'Old Hall' ORDER BY id")
    assert successors == ["GB-CHC-9000005", "GB-CHC-9000005", None, None]


def test_chosen_columns_are_given_for_any_id_of_a_body(store):
    with store.environment(), ftc_assets.connect() as database:
        assert body_columns(database, ["GB-SHPE-99UB", "GB-COH-NI990303", "GB-CHC-1"], ["name", "income"]) == {
            "GB-SHPE-99UB": {"name": "Fenby Council", "income": None},
            "GB-COH-NI990303": {"name": "LOUGH BOATS LTD", "income": None},
        }
        with pytest.raises(FtcError, match="no column 'turnover'"):
            body_columns(database, [], ["turnover"])


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        (["--type", "Local Authority", "--area", "England"], ["GB-LAE-FEN", "GB-LAE-MAR"]),
        (["--type", "Private Limited Company"], ["GB-GOR-PB9901", "GB-COH-09900302", "GB-COH-NI990303"]),
        (["--area", "N92000002"], ["GB-COH-NI990303"]),
        (["sport", "--area", "south east"], ["GB-COH-09900302"]),
    ],
)
def test_filters_cover_countries_and_companies(store, filters, found):
    assert [hit["id"] for hit in store.json("search", *filters)] == found


@pytest.mark.slow
def test_payments_are_found_under_any_id_of_a_body_whichever_of_its_names_was_paid(tmp_path):
    paid = {
        "GB-LAE-FEN": ["Borough of Fenby", "Fenby Council"],
        "GB-GOR-PB9901": ["CANAL LOANS COMPANY LIMITED"],
        "GB-HESA-9901": ["THE UNIVERSITY OF WESSEX"],
        "GB-GOR-PB9904": ["Towpath Litigation Authority", "Towpath Resolution"],
    }
    ftc = Ftc(tmp_path / "paid")
    publish(ftc, [one for one in RECORDS if one["id"] != "GB-CHC-9000001"], LINKS, COMPANIES)
    relink(ftc, index=True)
    lines = [f"01/04/2026,{name},30000\n" for names in paid.values() for name in names]
    (file := tmp_path / "april.csv").write_text("".join(["Date,Supplier,Amount\n", *lines]))
    assert ftc("add", "spending", file, "--publisher", "hm-treasury").exit_code == 0
    index_names(ftc)
    ftc.build("spending", offline=True)
    for body_id, names in paid.items():
        for org_id in ids_of(ftc, body_id):
            assert sorted(line["supplier"] for line in ftc.json("payments", org_id)) == names, org_id


def test_a_name_that_passed_between_non_profit_companies_is_matched_by_the_day_of_payment(ftc):
    names = {"09900401": ("LOCKSIDE ARTS CIC", "WEIR WATCHERS CIC"), "09900402": ("WEIR WATCHERS CIC", "SHELF 12 CIC")}
    publish(
        ftc,
        [record(f"GB-COH-{number}", now, alternateName=[before]) for number, (now, before) in names.items()],
        companies=[
            company(number, now, previous_names=[before], previous_names_until=[date(2018, 6, 1)])
            for number, (now, before) in names.items()
        ],
    )
    relink(ftc)
    index_names(ftc)
    payees = [matched(ftc, "WEIR WATCHERS CIC", paid_on=date(year, 4, 1)) for year in (2015, 2022)]
    assert payees == ["GB-COH-09900401", "GB-COH-09900402"]


def test_a_renamed_body_goes_by_its_new_name_and_is_not_its_own_successor(store):
    assert body(store, "GB-GOR-PB9904", "name, active, successor_id") == ("Towpath Resolution", True, None)
    assert [hit["id"] for hit in store.json("search", "towpath litigation")] == ["GB-GOR-PB9904"]


def test_a_body_that_was_not_paid_points_to_its_namesake_that_was(ftc):
    publish(ftc, [record("GB-CHC-9000001", "The Quay Trust"), record("GB-CHC-9000002", "Quay Trust Ltd")])
    match = {"supplier": "QUAY TST", "match_id": "GB-CHC-9000002", "match_name": "Quay Trust Ltd"}
    rows = pa.Table.from_pylist([match | {"match_status": "matched"}], SUPPLIER_MATCH.arrow)
    ftc.store.update("matches", lambda _: Draft("invented", tables={SUPPLIER_MATCH: [rows]}))
    assert "were paid: Quay Trust Ltd (GB-CHC-9000002)" in " ".join(ftc("payments", "9000001").stderr.split())


@pytest.mark.slow
def test_a_name_paid_before_and_after_it_changed_hands_is_left_for_review(ftc, tmp_path):
    names = {"09900401": ("LOCKSIDE ARTS LTD", "WEIR WATCHERS LTD"), "09900402": ("WEIR WATCHERS LTD", "SHELF 12 LTD")}
    companies = [
        company(number, now, previous_names=[before], previous_names_until=[date(2018, 6, 1)])
        for number, (now, before) in names.items()
    ]
    publish(ftc, companies=companies)
    relink(ftc, index=True)
    paid = {"WEIR WATCHERS LTD": (2015, 2022), "Weir Watchers Ltd": (2015, 2016), "WEIR WATCHERS LIMITED": (2021, 2022)}
    lines = [f"01/04/{year},{name},30000\n" for name, years in paid.items() for year in years]
    (file := tmp_path / "all.csv").write_text("".join(["Date,Supplier,Amount\n", *lines]))
    assert ftc("add", "spending", file, "--publisher", "hm-treasury").exit_code == 0
    index_names(ftc)
    ftc.build("spending", offline=True)
    counted = ftc.sql("SELECT supplier, match_id FROM supplier_match WHERE match_status = 'matched'")
    assert {row["supplier"]: row["match_id"] for row in counted} == {
        "Weir Watchers Ltd": "GB-COH-09900401",
        "WEIR WATCHERS LIMITED": "GB-COH-09900402",
    }
    (doubt,) = ftc.json("review", "--list")
    assert "LOCKSIDE ARTS LTD (GB-COH-09900401) when first paid" in doubt["match_reason"]
    assert "of that name were paid: WEIR WATCHERS LTD (GB-COH-09900402)" in ftc("payments", "09900401").stderr
