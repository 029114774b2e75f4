"""Each file of the sample store is deleted or cut in turn.

One file of each kind stands for the rest, unless FTC_TEST_EVERY_FILE=1, which takes some minutes.
"""

import os
import re
import shutil

import pytest

import ftc_assets
from ftc_assets.catalogue import PUBLIC_TABLES

pytestmark = pytest.mark.slow
COMMANDS = (
    ["status"],
    ["show", "9000001"],
    ["search", "giving"],
    ["payments", "9000001"],
    ["sql", "FROM payment"],
    ["link"],
)
KINDS = (
    "^manifest.json",
    "^spares/manifest.json",
    "^spares/datasets/",
    "^decisions/",
    "^published/",
    "^kept/spending/",
    "^datasets/ccew/download/",
    r"^datasets/ccew/parsed/.*rejected_row\.parquet",
    r"^datasets/companies/parsed/.*-company-\w+\.parquet",
    "^datasets/linkage/search/",
    r"^datasets/matching/name_index/.*names\.index",
    "^datasets/spending/files/",
    "^datasets/spending/payments/.*payment_line",
)
OWN_STAMPS = {"scrape", "source", "spending_file"}


def tables(ftc):
    """A digest of each table. One that is built again may have new stamps, so only its size counts."""
    with ftc.environment(), ftc_assets.connect() as database:
        digests = {name: "count(*) > 0" if name in OWN_STAMPS else "(count(*), sum(hash(t)))" for name in PUBLIC_TABLES}
        return {
            name: database.sql(f'SELECT {digest} FROM "{name}" AS t').fetchall() for name, digest in digests.items()
        }


def test_with_any_file_deleted_or_cut_commands_explain_and_the_repair_restores_the_tables(sample_copy, tmp_path):
    ftc = sample_copy
    assert ftc("link", "GB-CHC-9000001", "GB-CHC-9000004", "--not-same").exit_code == 0
    root, before = ftc.home / "sample", tables(ftc)
    whole = shutil.copytree(root, tmp_path / "whole")
    in_use = {key for dataset in ftc.store.manifest().datasets.values() for key in dataset.in_use}
    keys = [key for key in ftc.store.folder.keys("") if not key.endswith(".lock") and not key.startswith("digests/")]
    if not os.environ.get("FTC_TEST_EVERY_FILE"):
        keys = [key for key in keys if key in in_use or not key.startswith("datasets")]
        keys = [next(key for key in keys if re.search(kind, key)) for kind in KINDS]

    for number, key in enumerate(keys):
        file = root / key
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]) if number % 2 else file.unlink()
        for command in COMMANDS:
            result = ftc(*command)
            assert result.exit_code == 0 or "ftc doctor" in result.stderr, (key, command, result.output)
        found = ftc("doctor")
        assert (found.exit_code, key in found.output) == (1, True), (key, found.output)
        repair = ftc("doctor", "--repair")
        assert repair.exit_code == key.startswith("kept/"), (key, repair.output)
        assert tables(ftc) == before, key
        shutil.rmtree(root)
        shutil.copytree(whole, root)
