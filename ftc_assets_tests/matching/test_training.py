import csv
import importlib
import json
import random
import re

import pytest

from ftc_assets.matching.matcher.answers import Matcher, Query
from ftc_assets.matching.matcher.model import Model
from ftc_assets.matching.matcher.writer import build_index
from ftc_assets.matching.spreadsheets.own_register import read_register
from ftc_assets.matching.training import accuracy

pytest.importorskip("lightgbm")
command = importlib.import_module("ftc_assets.matching.training.__main__")
fitting = importlib.import_module("ftc_assets.matching.training.fitting")
learners = importlib.import_module("ftc_assets.matching.training.learners")
pytestmark = pytest.mark.filterwarnings("ignore:Got `batch_size`")

SYLLABLES = ["KES", "TOR", "VAN", "QUIL", "MER", "LAR", "DOV", "BRIN", "HAL", "WEX"]
TRADES = ["PRINT", "HAULAGE", "ROOFING", "CATERING", "SOFTWARE", "JOINERY"]


def write(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture
def invented(tmp_path, monkeypatch):
    """A register of 120 companies, and queries for those and for 40 that it lacks. The model is made small."""
    monkeypatch.setitem(learners._LIKENESS_TREES, "num_iterations", 30)
    monkeypatch.setitem(learners._JUDGE_TREES, "num_iterations", 30)
    monkeypatch.setattr(learners, "_NETWORKS", 1)
    monkeypatch.setattr(fitting, "_FOLDS", 2)
    chance = random.Random(0)
    brands = chance.sample([a + b + c for a in SYLLABLES for b in SYLLABLES for c in SYLLABLES], 160)
    names = [f"{brand} {chance.choice(TRADES)}" for brand in brands]
    listed = [(f"C{number}", f"{name} LIMITED") for number, name in enumerate(names[:120])]
    asked = [(number, f"{name} Ltd", "", f"C{number}" if number < 120 else "") for number, name in enumerate(names)]
    return (
        write(tmp_path / "register.csv", ["id", "name"], listed),
        write(tmp_path / "queries.csv", ["query_id", "name", "postcode", "gold_ids"], asked),
    )


def test_training_reports_its_cross_validation_and_saves_a_model_that_matches(invented, tmp_path, capsys):
    command.train(invented[0], [invented[1]], output=tmp_path / "model.json", padded_size=200)
    assert len(re.findall(r"cross-validated .*\n160 queries: precision 1.0000", capsys.readouterr().out)) == 2

    records = read_register(invented[0])
    build_index([records], tmp_path / "index")
    matcher = Matcher(tmp_path / "index", model=Model(json.loads((tmp_path / "model.json").read_text())))
    listed, absent = matcher.match([Query(records["name"][7].as_py().title()), Query("Ormskirk Roofing Ltd")])
    assert (listed.status, listed.best.id, absent.status) == ("matched", "C7", "none")


def test_recall_at_a_precision_takes_equal_scores_together():
    right, wrong = accuracy.Mark(0.9, True, True), accuracy.Mark(0.9, False, False)
    marks = [accuracy.Mark(1.0, True, True)] * 50 + [right] * 50 + [wrong] * 2
    measured = accuracy.report(marks)
    assert "precision 0.9804" in measured
    assert re.search(r"99% precision 0.5000 .* 98% precision 1.0000", measured)
