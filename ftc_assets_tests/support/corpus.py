"""Publishers' real files, which are not ours to commit. Tests that need them skip without them."""

import csv
import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("FTC_TEST_SHARED") or Path(__file__).parents[3] / "shared")
CORPUS = SHARED / "corpus"

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus of real files is not here")


def expected(folder):
    with (CORPUS / folder / "expected.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
