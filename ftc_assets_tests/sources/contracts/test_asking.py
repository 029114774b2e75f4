"""`ftc contracts`, its page and its API route, on the sample."""

from decimal import Decimal

import pytest

from ftc_assets_tests.support.notices import FINDER, award, page, release
from ftc_assets_tests.support.website import Site

KESTREL, CALDER = "GB-COH-09900201", "GB-COH-09900202"
COAST = "Department for Coast and Rivers"


@pytest.fixture(scope="module")
def site(sample):
    return Site(sample)


def test_a_suppliers_awards_count_once_and_each_leads_to_its_notice(sample):
    lines = sample.json("contracts", "9900201")
    assert [(line["title"], line["amount"], line["remark"]) for line in lines] == [
        ("Learning platform hosting", 310_000, None),
        ("Consultancy framework", None, "one of 3 suppliers, who share a ceiling of GBP 50,000,000"),
        ("Flood warning software", 1_200_000, None),
    ]
    assert all(line["ocid"] in line["url"] and line["supplier_id"] == KESTREL for line in lines)
    told = sample("contracts", KESTREL).stderr
    assert "£1,510,000.00 in 2 awards and 1 award with no amount" in told
    assert "The downloaded data is from 2026-11-28" in told


@pytest.mark.slow
def test_words_dates_size_and_buyer_narrow_the_list(sample):
    def titles(*options):
        return sorted({line["title"] for line in sample.json("contracts", *options)})

    assert titles("--text", "COAST flood") == ["Flood warning software"]
    assert titles("--text", "%' OR '") == []
    assert titles("--from", "14/04/2026", "--to", "2026-05-05") == ["Consultancy framework", "Sea wall repairs"]
    assert titles("--min", "£1,200,000") == titles("--buyer", COAST) == titles(*COAST.split())
    assert titles("--min", "1200000") == ["Flood warning software", "Sea wall repairs"]


@pytest.mark.slow
def test_totals_agree_however_they_are_grouped(sample):
    by_year = sample.json("contracts", "--by", "financial-year")
    assert [(row["financial_year"], row["amount"], row["awards"]) for row in by_year] == [
        ("2025-26", 1_200_000, 1),
        ("2026-27", 5_835_000, 6),
    ]
    for by in ("buyer", "supplier", "month"):
        assert sum(row["amount"] or 0 for row in sample.json("contracts", "--by", by)) == 7_035_000
    assert sample.column("SELECT sum(value) FROM party_match WHERE role IN ('buyer', 'contractor') GROUP BY role") == [
        7_035_000,
        7_035_000,
    ]


@pytest.mark.slow
def test_a_group_has_its_members_awards(sample):
    head = sample.value("SELECT top_id FROM group_member WHERE org_id = 'GB-COH-09900204'")
    members = sample.column("SELECT body_id FROM group_member WHERE top_id = $head", head=head)
    own = [line for member in members for line in sample.json("contracts", member)]
    assert own
    assert sorted(map(str, sample.json("contracts", head, "--group"))) == sorted(map(str, own))
    ranked = {row["group_id"]: row["amount"] for row in sample.json("contracts", "--group")}
    assert ranked[head] == sum(line["amount"] or 0 for line in own)


@pytest.mark.slow
def test_none_found_is_not_said_to_be_none(sample, site, ftc):
    assert "None found does not mean none" in sample("contracts", "GB-COH-09900101").stderr
    assert "None found does not mean none" in site.text("/contracts", body="GB-COH-09900101")
    assert "`ftc run contracts` fetches them" in ftc("contracts", KESTREL).stderr


@pytest.mark.parametrize("options", ["--by colour", "--min lots", "--from 2026-02-01 --to 1/1/2026"])
def test_a_mistyped_option_is_refused(sample, options):
    result = sample("contracts", *options.split())
    assert (result.exit_code, result.stdout) == (1, "")


@pytest.mark.slow
def test_the_page_the_downloads_and_the_api_give_the_commands_answer(sample, site):
    wanted = {"body": KESTREL, "from": "2026-04-01"}
    lines = sample.json("contracts", KESTREL, "--from", "2026-04-01")
    assert site.result("/api/v1/contracts", **wanted) == lines
    assert [row["url"] for row in site.rows("/contracts", filetype="csv", **wanted)] == [one["url"] for one in lines]
    assert site.totals("/contracts", **wanted) == {"GBP": Decimal(310_000)}
    assert site.page("/contracts", **wanted).find("a", href=lines[0]["url"]).text == lines[0]["title"]
    assert site.result("/api/v1/contracts", by="buyer") == sample.json("contracts", "--by", "buyer")
    assert "£4,800,000.00" in site.text("/contracts", by="group")
    assert COAST in site.text("/contracts", by="buyer")
    assert site.get("/contracts", params={"filetype": "xlsx"}).content.startswith(b"PK")
    assert site.get("/api/v1/contracts", params={"buyr": COAST}).status_code == 400


@pytest.mark.slow
def test_a_bodys_page_puts_awards_beside_the_same_buyers_payments(sample, site):
    paid = {row["publisher_name"]: row["amount"] for row in sample.json("payments", CALDER, "--by", "publisher")}
    (row,) = sample.json("show", CALDER)[0]["sections"]["contracts"]
    assert (row["buyer"], row["amount"], row["paid"]) == (COAST, 4_800_000, paid[COAST])
    text = site.text(f"/orgid/{CALDER}")
    assert f"£4,800,000.00 £{paid[COAST]:,.2f}" in text
    assert f"{4_800_000 + paid[COAST]:,.2f}" not in text


@pytest.mark.slow
def test_a_stated_id_counts_only_if_the_name_bears_it_out_and_a_buyer_is_a_body_too(ftc, publishers):
    publishers.serve_sample("companies")
    right, wrong = {"id": KESTREL, "name": "Kestrel Digital Services"}, {"id": KESTREL, "name": "Wholly Other Ltd"}
    title, buyer = "<script>x</script>", "Calder Bridge Engineering plc"
    notices = [
        release(FINDER + "a", award(suppliers=[right]), award("2", 5, [right], "2026-01-01", "USD"), buyer=buyer),
        release(FINDER + "b", award(value=70, suppliers=[wrong])),
        release(FINDER + "c", award(value=80, suppliers=[{"id": "GB-COH-01111111", "name": "Elm Ltd"}]), title=title),
    ]
    ftc("add", "contracts", page(*notices))
    ftc.build("companies", "contracts")

    told = ftc("contracts", KESTREL).stderr
    assert "£1,000.00 in 1 award and USD 5.00 in 1 award" in told
    assert "accepts them: Wholly Other Ltd" in told
    assert ftc.json("contracts", CALDER) == ftc.json("contracts", KESTREL)
    assert [line["amount"] for line in ftc.json("contracts", "1111111")] == [80]
    site = Site(ftc)
    assert "Contracts awarded" in site.text(f"/orgid/{CALDER}")
    assert title in site.text("/contracts")
