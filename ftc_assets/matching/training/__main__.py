"""Retrains the model: python -m ftc_assets.matching.training REGISTER QUERIES.csv"""

import json
import tempfile
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa
import pyarrow.compute as pc
import typer

from ftc_assets.matching.matcher.answers import Matcher
from ftc_assets.matching.matcher.candidates import find_comparisons
from ftc_assets.matching.matcher.features import Comparison
from ftc_assets.matching.matcher.index import NameIndex
from ftc_assets.matching.matcher.lexicon import Lexicon, count_words
from ftc_assets.matching.matcher.model import SHIPPED, Model
from ftc_assets.matching.matcher.writer import build_index
from ftc_assets.matching.spreadsheets.own_register import read_register
from ftc_assets.matching.training.accuracy import report
from ftc_assets.matching.training.examples import Example, made_up, read_labelled
from ftc_assets.matching.training.fitting import fit
from ftc_assets.matching.training.padding import FULL_SIZE, padding
from ftc_assets.matching.training.validation import cross_validate, fit_without

_MADE_UP = 3000


def train(
    register: Annotated[Path, typer.Argument(help="A list of organisations, as for `ftc match --register`.")],
    queries: Annotated[Path, typer.Argument(help="CSV with query_id, name, postcode and gold_ids.")],
    output: Path = SHIPPED,
    padded_size: int = FULL_SIZE,
    repeats: Annotated[int, typer.Option(help="Only cross-validate, this many times, and save nothing.")] = 0,
    trial_only: Annotated[bool, typer.Option(help="Save the model that has not seen the held-out queries.")] = False,
) -> None:
    """Fit on three quarters of the queries and score the rest; then fit on all of them and save that model."""
    # Which records have a state depends on where they came from, and the model must not learn that.
    records = read_register(register).drop_columns("active")
    examples = [*read_labelled(queries), *made_up(records, _MADE_UP)]
    held_out = [example for example in examples if example.is_held_out]
    words = count_words(records["name"].to_pylist())
    with tempfile.TemporaryDirectory() as folder:
        indexes = _build_indexes(records, examples, padded_size, Path(folder))
        found = [_compare(examples, index, words) for index in indexes.values()]
        if repeats:
            plain = next(iter(indexes.values()))
            typer.echo(f"Cross-validated\n{report(*cross_validate(examples, found, words, plain, repeats))}")
            return
        model = fit_without(held_out, examples, found) | {"words": words}
        for label, index in indexes.items():
            answers = Matcher(index, Model(model)).match([example.query for example in held_out])
            typer.echo(f"Held out, against {label}\n{report(held_out, answers)}\n")
    _save(model if trial_only else fit(examples, *found) | {"words": words}, output)


def _build_indexes(records: pa.Table, examples: Sequence[Example], size: int, folder: Path) -> dict[str, Path]:
    taken = [example.query.name for example in examples] + pc.list_flatten(records["alternate_names"]).to_pylist()
    invented = padding(records["name"].to_pylist(), size - len(records), taken)
    plain, padded = folder / "plain", folder / "padded"
    return {
        f"the register's {build_index([records], plain):,} names": plain,
        f"those padded to {build_index(chain([records], invented), padded):,}": padded,
    }


def _compare(examples: Sequence[Example], index: Path, words: dict[str, list[int]]) -> list[list[Comparison]]:
    return find_comparisons(NameIndex(index), Lexicon(words), [example.query for example in examples])


def _save(parts: dict[str, Any], path: Path) -> None:
    path.write_text(json.dumps(parts, separators=(",", ":")) + "\n", encoding="utf-8")
    typer.echo(f"Saved {path}")


if __name__ == "__main__":
    typer.run(train)
