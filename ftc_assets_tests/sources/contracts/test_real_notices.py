from collections import Counter
from decimal import Decimal

import pyarrow.parquet as pq
import pytest

from ftc_assets.ingestion.update import parsed
from ftc_assets.reading.files import InputFile
from ftc_assets.settings import Settings
from ftc_assets.sources.contracts import steps
from ftc_assets.sources.contracts.tables import CONTRACT_SUPPLIER
from ftc_assets_tests.support.corpus import CORPUS, expected, needs_corpus

pytestmark = needs_corpus
FOLDER = CORPUS / "contracts"
EXPECTED = {row["file"]: row for row in expected("contracts")} if CORPUS.is_dir() else {}


@pytest.mark.parametrize("file", EXPECTED)
def test_each_real_file_gives_the_expected_awards_and_suppliers(ftc, tmp_path, file):
    awards, totals, wanted = ftc.parse("contracts", FOLDER / file), Counter(), EXPECTED[file]
    for award in awards:
        if award["value"] is not None:
            totals[award["currency"]] += Decimal(str(award["value"]))
    assert len(awards) == int(wanted["awards"])
    assert " ".join(f"{currency} {total:.2f}" for currency, total in totals.items()) == wanted["total_value"]

    with parsed(steps.SOURCES[0], {steps.ADDED.name: [InputFile.at(FOLDER / file)]}, Settings(), tmp_path) as load:
        ids = pq.read_table(load.result_file(CONTRACT_SUPPLIER))["supplier_org_id"].to_pylist()
    companies = [org_id for org_id in ids if org_id and org_id.startswith("GB-COH-")]
    counts = ("award_supplier_pairs", "pairs_with_company_number", "suppliers_with_company_number")
    assert [len(ids), len(companies), len(set(companies))] == [int(wanted[count]) for count in counts]
