from collections import Counter
from decimal import Decimal

import pyarrow.parquet as pq
import pytest

from ftc_assets.ingestion.update import parsed
from ftc_assets.reading.files import InputFile
from ftc_assets.settings import Settings
from ftc_assets.sources.contracts import steps
from ftc_assets.sources.contracts.tables import CONTRACT_SUPPLIER
from ftc_assets_tests.support.corpus import labels_of, names_in, real_file

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("file", names_in("contracts"))
def test_each_real_file_gives_the_expected_awards_and_suppliers(ftc, tmp_path, file):
    path, wanted = real_file(f"contracts/{file}"), labels_of("contracts", file)
    awards, totals = ftc.parse("contracts", path), Counter()
    for award in awards:
        if award["value"] is not None:
            totals[award["currency"]] += Decimal(str(award["value"]))
    assert len(awards) == int(wanted["awards"])
    assert " ".join(f"{currency} {total:.2f}" for currency, total in totals.items()) == wanted["total_value"]

    with parsed(steps.SOURCES[0], {steps.ADDED.name: [InputFile.at(path)]}, Settings(), tmp_path) as load:
        ids = pq.read_table(load.result_file(CONTRACT_SUPPLIER))["supplier_org_id"].to_pylist()
    companies = [org_id for org_id in ids if org_id and org_id.startswith("GB-COH-")]
    counts = ("award_supplier_pairs", "pairs_with_company_number", "suppliers_with_company_number")
    assert [len(ids), len(companies), len(set(companies))] == [int(wanted[count]) for count in counts]


def test_real_files_give_the_same_awards_over_loopback_as_when_parsed(ftc, publishers):
    files = {
        128: real_file("contracts/made-cf-compiled-2025.jsonl.gz"),
        41: real_file("contracts/made-fts-compiled.jsonl.gz"),
    }
    for number, file in files.items():
        publishers.serve(f"{steps.REGISTRY}/publication/{number}/download", file)
    ftc.build("contracts", only=True)
    assert ftc.json("sql", "FROM contract_award") == ftc.parse("contracts", *files.values())

    # The pages that those were compiled from change no sum.
    totals = ftc.json("contracts", "--by", "year")
    ftc(
        "add",
        "contracts",
        real_file("contracts/cf-page-2025-01-23.json"),
        real_file("contracts/cf-releases-2025-03-11.json"),
    )
    ftc.build("contracts", only=True)
    assert ftc.json("contracts", "--by", "year") == totals
    assert ftc.column("SELECT value FROM contract_award WHERE not_counted = 'reissue' ORDER BY 1") == [18_848_731]
