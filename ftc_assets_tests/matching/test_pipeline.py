from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest

from ftc_assets.catalogue import find_source
from ftc_assets.ingestion.source_steps import source_steps
from ftc_assets.matching.matcher.answers import Query
from ftc_assets.matching.parties.steps import CANDIDATES, MATCHES, NAME_INDEX, SUPPLIERS
from ftc_assets.matching.stored import COMPANIES_FILE, open_matcher
from ftc_assets.pipeline.attempt import rebuild, run_step
from ftc_assets.pipeline.step import Options
from ftc_assets.schema.organisations import REGISTER_RECORD
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets_tests.support.identity import company, publish, record, relink


@pytest.mark.slow
def test_every_supplier_has_one_verdict(books):
    assert books.column("SELECT supplier FROM supplier_match ORDER BY 1") == books.column(
        "SELECT DISTINCT supplier FROM payment ORDER BY 1"
    )
    assert books.verdict("KESTREL DIGITAL SERVICES LTD") == ("matched", "GB-COH-09900201", "matcher")
    assert books.verdict("REDACTED") == ("none", None, "matcher")
    assert books.verdict("09900203") == ("none", None, "matcher")


def test_the_evaluation_counts_only_matches_and_only_sterling(books):
    (overall,) = books.sql("FROM match_evaluation WHERE scope = 'overall'")
    assert (overall["payments"], overall["payments_matched"]) == (9, 3)
    assert (overall["value"], overall["value_matched"]) == (Decimal(276_000), Decimal(100_000))
    assert overall["suppliers_share"] == 2 / 8
    assert (
        books.column("SELECT value_matched FROM match_evaluation WHERE scope IN ('publisher', 'type')") == [100_000] * 2
    )


def test_company_details_need_no_key(books):
    (company,) = books.sql("FROM supplier_company WHERE number = '09900201'")
    assert (company["status"], company["sic_codes"], company["postcode"]) == ("Active", ["62020"], "RG1 9ZQ")
    assert (company["officers_lookup"], company["controllers_lookup"]) == ("not_asked", "not_asked")


def test_only_what_changed_is_done_again(books, publishers):
    assert not any(outcome.summary or outcome.error for outcome in books.rerun().values())
    assert not publishers.requests
    Path("may.csv").write_text(
        "Date,Supplier,Amount\n01/05/2026,Quillfeather Print Ltd,30000\n02/05/2026,Thornbury Rail,1\n"
    )
    books("add", "spending", "may.csv", "--publisher", "hm-treasury")
    books.build("spending", offline=True, only=True)
    assert books.rerun(SUPPLIERS, CANDIDATES)["candidates"].summary == "searched for 1 name"
    assert books.rerun(CANDIDATES, fresh=True)["candidates"].summary == "searched for 9 names"


def test_linked_records_are_one_body_with_one_company(sample):
    rows = sample.sql(
        "SELECT DISTINCT match_id, company_id FROM supplier_match JOIN supplier_company USING (match_id) "
        "WHERE supplier IN ('WESSEX GIVERS', 'GIVING TOGETHER') AND match_status = 'matched'"
    )
    assert rows == [{"match_id": "GB-CHC-9000001", "company_id": "GB-COH-09900101"}]


def test_payments_without_registers_are_unmatched_and_say_why(ftc):
    Path("may.csv").write_text("Date,Supplier,Amount\n01/05/2026,Quillfeather Print Ltd,30000\n")
    ftc("add", "spending", "may.csv", "--publisher", "hm-treasury")
    ftc.build("spending", offline=True)
    assert "No register has been loaded" in ftc.value("SELECT match_reason FROM supplier_match")


def test_a_change_to_a_small_register_leaves_the_companies_indexed_and_still_links_them(books):
    def companies_file():
        return books.store.manifest().dataset(NAME_INDEX.name).files[COMPANIES_FILE]

    before = companies_file()
    charity = pa.Table.from_pylist([record("GB-CHC-900001", "Kestrel Trust", "GB-COH-09900201")], REGISTER_RECORD.arrow)
    books.store.update("invented", lambda _: Draft("invented", tables={REGISTER_RECORD: [charity]}))
    relink(books)
    books.rerun(NAME_INDEX, CANDIDATES, MATCHES)
    assert books.verdict("KESTREL DIGITAL SERVICES LTD") == ("matched", "GB-CHC-900001", "matcher")
    assert companies_file() == before
    books.rerun(NAME_INDEX, fresh=True)
    assert companies_file() != before


def test_a_converted_company_is_closed_to_the_matcher_as_it_is_to_show(ftc):
    publish(ftc, companies=[company("09900777", "LARKSPUR JOINERY LTD", status="Converted / Closed")])
    with ftc.environment():
        assert rebuild([NAME_INDEX], Settings.load()) is None
    (answer,) = open_matcher(ftc.store).match([Query("Larkspur Joinery Ltd")])
    assert ftc.json("show", "GB-COH-09900777")[0]["active"] is False
    assert "the body has closed" in answer.reason


def test_a_name_that_is_not_found_says_when_a_register_failed_to_load(books):
    def reason():
        books.rerun(CANDIDATES, MATCHES)
        return books.value("SELECT match_reason FROM supplier_match WHERE supplier = 'Ormskirk Lantern Hire'")

    with books.environment():
        assert run_step(source_steps(find_source("ccew"))[0], Settings.load(), Options()).error
    assert "a register that failed to load: ccew" in reason()
    assert "failed to load: ccew" in open_matcher(books.store).match([Query("Fenwold Almshouses")])[0].reason
    books.store.set_failure("ccew/download", None)
    assert "failed" not in reason()
