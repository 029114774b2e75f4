"""Checks a store against the values in a corpus folder's expected.tsv."""

from ftc_assets.schema.organisations import ORGANISATION
from ftc_assets.storage.exports import as_text
from ftc_assets_tests.support.corpus import expected


def assert_expected_organisations(ftc, folder, file):
    """Every value that the folder expects of this file in a column of `organisation`."""
    rows = [row for row in expected(folder) if row["file"] == file and row["field"] in ORGANISATION.names]
    assert rows, f"nothing is expected of {file}"
    for row in rows:
        found = ftc.organisation(row["org_id"])[row["field"]]
        if isinstance(found, list) and not row["value"].startswith("["):
            assert row["value"] in found, row
        else:
            assert (as_text(found) if found is not None else "null") == (row["value"] or "null"), row
