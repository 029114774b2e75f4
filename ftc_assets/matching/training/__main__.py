"""Retrains the model: python -m ftc_assets.matching.training REGISTER QUERIES.csv..."""

import gc
import json
import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated

import pyarrow as pa
import pyarrow.compute as pc
import typer

from ftc_assets.matching.matcher.candidates import find_comparisons
from ftc_assets.matching.matcher.index import NameIndex
from ftc_assets.matching.matcher.lexicon import Lexicon
from ftc_assets.matching.matcher.model import SHIPPED
from ftc_assets.matching.matcher.writer import build_index
from ftc_assets.matching.spreadsheets.own_register import read_register
from ftc_assets.matching.training.accuracy import Mark, report
from ftc_assets.matching.training.counting import count_lexicon
from ftc_assets.matching.training.examples import Example, balanced, made_up, only_closed_marked, read_labelled
from ftc_assets.matching.training.fitting import Comparisons, Training
from ftc_assets.matching.training.padding import FULL_SIZE, padding

_MADE_UP = 3000


def train(
    register: Annotated[Path, typer.Argument(help="A list of organisations, as for `ftc match --register`.")],
    queries: Annotated[list[Path], typer.Argument(help="CSV files with name, postcode and gold_ids.")],
    output: Path = SHIPPED,
    padded_size: int = FULL_SIZE,
) -> None:
    """Print the cross-validated accuracy on each file, then fit to all the queries and save the model."""
    records = only_closed_marked(read_register(register))
    files = list(map(read_labelled, queries))
    examples = [*balanced(files), *made_up(records, _MADE_UP)]
    counted = count_lexicon(records["name"].to_pylist(), records["postcode"].to_pylist())
    training = Training(examples, *_compare(examples, records, padded_size, Lexicon(**counted)))
    for against, answers in zip(("the register", "the padded register"), training.answers(), strict=True):
        remaining = iter(answers)
        for path, labelled in zip(queries, files, strict=True):
            marks = [Mark.of(each, answer) for each, answer in zip(labelled, remaining, strict=False) if each.is_typed]
            typer.echo(f"{path.name}, cross-validated against {against}\n{report(marks)}\n")
    parts = training.parts() | {"lexicon": counted}
    output.write_text(json.dumps(parts, separators=(",", ":")) + "\n", encoding="utf-8")
    typer.echo(f"Saved {output}")


def _compare(examples: Sequence[Example], records: pa.Table, size: int, lexicon: Lexicon) -> Iterator[Comparisons]:
    """The comparisons in the register; in it without the examples' bodies; and in it when padded to `size`."""
    taken = [example.query.name for example in examples] + pc.list_flatten(records["alternate_names"]).to_pylist()
    invented = padding(records["name"].to_pylist(), size - len(records), taken)
    right_ids = pa.array({org_id for example in examples for org_id in example.right_ids}, pa.string())
    others = records.filter(~pc.field("id").isin(right_ids) & ~pc.field("body_id").isin(right_ids))
    for batches in ([records], [others], chain([records], invented)):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            build_index(batches, index := Path(folder, "names.index"))
            yield find_comparisons(NameIndex(index), lexicon, [example.query for example in examples])


if __name__ == "__main__":
    # Millions of comparisons stay in use until the end, so looking for garbage among them only costs time.
    gc.disable()
    typer.run(train)
