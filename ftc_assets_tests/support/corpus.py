"""Publishers' real files, which are not ours to commit. A test is skipped when it asks for one that is not here.

In CI, with a whole corpus at hand, it fails instead. `python -m benchmarks.real_files` fetches only part of one.
"""

import csv
import os

import pytest

from benchmarks.real_files import CORPUS, FETCHED, SHARED, listed


def is_here(file):
    """For a test that checks more when the file is here."""
    found = (CORPUS / file).exists()
    if not found and os.environ.get("CI") == "true" and SHARED != FETCHED and SHARED.is_dir():
        pytest.fail(f"{SHARED} is here but lacks corpus/{file}, and CI may skip no test of real files", pytrace=False)
    return found


def real_file(file):
    if not is_here(file):
        pytest.skip(f"it needs real files of {file.partition('/')[0]}: see docs/reproducing.md")
    return CORPUS / file


def real_files(*patterns):
    """Every listed file that matches, so that a part is never taken for the whole."""
    files = listed(*patterns)
    assert files, f"real_files.tsv has no {patterns}"
    return list(map(real_file, files))


def has_labels(folder):
    return is_here(f"{folder}/expected.tsv")


def expected(folder):
    """The model-labelled values that the folder's files should give."""
    with real_file(f"{folder}/expected.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def labels_of(folder, file):
    (row,) = (row for row in expected(folder) if row["file"] == file)
    return row


def names_in(folder, pattern="*"):
    """The folder's listed files, apart from its labels, for a test to take one by one."""
    names = (file.removeprefix(f"{folder}/") for file in listed(f"{folder}/{pattern}"))
    return [name for name in names if name != "expected.tsv"]
