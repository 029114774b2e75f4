"""Answers as the five `match_` columns, for a spreadsheet, a DataFrame or the store."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from ftc_assets.matching.matcher.answers import Answer
from ftc_assets.schema.matching import SUPPLIER_MATCH


class Match(NamedTuple):
    match_id: str | None
    match_name: str | None
    match_score: float
    match_status: str
    match_reason: str

    @classmethod
    def of(cls, answer: Answer) -> "Match":
        best = answer.best
        if best is None:
            return cls(None, None, 0.0, answer.status.value, answer.reason)
        return cls(best.id, best.name, best.score, answer.status.value, answer.reason)


def as_table(matches: Sequence[Match]) -> pa.Table:
    schema = pa.schema(map(SUPPLIER_MATCH.arrow.field, Match._fields))
    return pa.Table.from_pylist([match._asdict() for match in matches], schema)
