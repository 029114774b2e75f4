"""Retrains the model: python -m ftc_assets.matching.training REGISTER QUERIES.csv"""

import csv
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import typer

from ftc_assets.matching.candidates import find_comparisons
from ftc_assets.matching.index import NameIndex
from ftc_assets.matching.indexing import build_index
from ftc_assets.matching.lexicon import Lexicon, count_words
from ftc_assets.matching.matcher import Matcher
from ftc_assets.matching.model import SHIPPED, Model
from ftc_assets.matching.own_register import read_register
from ftc_assets.matching.training.accuracy import report
from ftc_assets.matching.training.examples import Example, labelled, made_up
from ftc_assets.matching.training.fitting import fit

_MADE_UP = 3000


def train(register: Path, queries: Path, output: Path = SHIPPED, held_out_model: Path | None = None) -> None:
    """Fit on three quarters of the queries and score the rest; then fit on all of them and save that model."""
    records = read_register(register).drop_columns("active")
    with queries.open(encoding="utf-8-sig", newline="") as file:
        examples = [*labelled(list(csv.DictReader(file))), *made_up(records, _MADE_UP)]
    words = count_words(records["name"].to_pylist())
    with tempfile.TemporaryDirectory() as name:
        build_index([records], folder := Path(name))
        trial = _fit([example for example in examples if not example.is_held_out], folder, words)
        held_out = [example for example in examples if example.is_held_out]
        typer.echo(report(held_out, Matcher(folder, Model(trial)).match([example.query for example in held_out])))
        if held_out_model:
            _save(trial, held_out_model)
        _save(_fit(examples, folder, words), output)
    typer.echo(f"Saved {output}")


def _fit(examples: Sequence[Example], folder: Path, words: dict[str, list[int]]) -> dict[str, Any]:
    comparisons = find_comparisons(NameIndex(folder), Lexicon(words), [example.query for example in examples])
    return fit(examples, comparisons) | {"words": words}


def _save(parts: dict[str, Any], path: Path) -> None:
    path.write_text(json.dumps(parts, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(train)
