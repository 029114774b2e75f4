"""Checks a store against the values in a corpus folder's expected.tsv, where that is here."""

from ftc_assets.exports.plain_values import as_text
from ftc_assets.schema.organisations import ORGANISATION
from ftc_assets_tests.support.corpus import expected, has_labels

_WITHIN = {
    "geoCode": lambda record: [area["geoCode"] for area in record["location"]],
    "linked to": lambda record: record["orgIDs"],
}


def assert_expected_organisations(ftc, folder, file):
    if not has_labels(folder):
        return
    found = ftc.sql("FROM organisation WHERE id IN $ids", ids=[row["org_id"] for row in expected(folder)])
    assert_expected_records({record["id"]: record for record in found}, folder, file)


def assert_expected_records(records, folder, file):
    """Every value that the folder expects of this file in a column of `organisation`."""
    if not has_labels(folder):
        return
    rows = [row for row in expected(folder) if row["file"] == file and row["field"] in (*ORGANISATION.names, *_WITHIN)]
    if folder == "local_authorities":
        # Four registers share the file, and each has its own id scheme.
        rows = [row for row in rows if row["org_id"].split("-")[1] == min(records).split("-")[1]]
    assert rows, f"nothing is expected of {file}"
    for row in rows:
        record = records[row["org_id"]]
        found = _WITHIN[row["field"]](record) if row["field"] in _WITHIN else record[row["field"]]
        if isinstance(found, list) and not row["value"].startswith("["):
            assert row["value"] in found, row
        else:
            assert (as_text(found) if found is not None else "null") == (row["value"] or "null"), row
