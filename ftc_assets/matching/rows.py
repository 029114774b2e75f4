"""The rows of somebody's table as questions for the matcher. A row may give ids as well as a name."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from hashlib import sha256
from itertools import chain, repeat
from typing import NamedTuple

from rapidfuzz import fuzz

from ftc_assets.ids import possible_ids
from ftc_assets.matching.matcher.answers import CANDIDATES_SHOWN, REVIEW_FROM, Answer, Candidate, Matcher, Query
from ftc_assets.matching.matcher.evidence import Footprint, id_triggers
from ftc_assets.matching.matcher.names import normalise
from ftc_assets.pipeline.cores import in_shares

Cells = Sequence[object]

_AN_ID = re.compile(r"[1-9]|\w-\w")
"""What an id has, and `n/a` or `0` has not."""
_SAME_NAME_FROM = 80
_IN_DISPUTE = 0.5
_WORTH_A_PROCESS = 2500


class Row(NamedTuple):
    name: str
    postcode: str
    day: date | None
    ids: tuple[str, ...]
    last_day: date | None = None


def as_rows(
    names: Cells, postcodes: Cells | None = None, days: Sequence[date | None] | None = None, ids: Sequence[Cells] = ()
) -> list[Row]:
    cells = zip(names, postcodes or repeat(None), days or repeat(None), *ids, strict=False)
    return [Row(_text(name), _text(postcode), day, stated_ids(given)) for name, postcode, day, *given in cells]


def stated_ids(cells: Cells) -> tuple[str, ...]:
    return tuple(filter(_AN_ID.search, map(_text, cells)))


def answer_rows(matcher: Matcher, rows: Iterable[Row], limit: int = 1, look_up_ids: bool = True) -> dict[Row, Answer]:
    """Each distinct row's answer. One whose only id bears its name is not searched for."""
    given, unsettled = _questions(matcher, rows)
    match = partial(matcher.match, limit=CANDIDATES_SHOWN if any(given.values()) else limit, look_up_ids=look_up_ids)
    answers = in_shares(match, list(unsettled.values()), "matching names", _WORTH_A_PROCESS)
    by_name = dict(zip(unsettled, answers, strict=True))
    return {row: _with_ids(row, bodies, by_name.get(row, Answer())) for row, bodies in given.items()}


def evidence_for(matcher: Matcher, rows: Iterable[Row]) -> dict[Row, Footprint]:
    """That of all that each row's answer draws from the index, if names are not looked up as ids."""
    given, unsettled = _questions(matcher, rows)
    searched = dict(zip(unsettled, matcher.evidence(list(unsettled.values())), strict=True))
    meant = {typed: [typed.strip(), *possible_ids(typed)] for typed in {typed for row in given for typed in row.ids}}
    ids = list(chain.from_iterable(meant.values()))
    trigger_of = dict(zip(ids, id_triggers(ids), strict=True))

    def footprint(row: Row) -> Footprint:
        by_id = Footprint(repr(given[row]).encode(), [trigger_of[one] for typed in row.ids for one in meant[typed]])
        read, triggers = Footprint.joined([by_id, searched[row]] if row in searched else [by_id])
        return Footprint(sha256(read).digest()[:12], triggers)

    return {row: footprint(row) for row in given}


def _questions(matcher: Matcher, rows: Iterable[Row]) -> tuple[dict[Row, list[Candidate]], dict[Row, Query]]:
    """The bodies that each row's ids give, and a query for each row that those do not settle."""
    given = {row: _bodies(matcher, row.ids) for row in dict.fromkeys(rows)}
    return given, {
        row: Query(row.name, row.postcode, row.day, paid_until=row.last_day)
        for row, bodies in given.items()
        if len(bodies) != 1 or _agreement(row.name, bodies[0], Answer()) < _SAME_NAME_FROM
    }


def _bodies(matcher: Matcher, ids: Sequence[str]) -> list[Candidate]:
    return list({body.id: body for typed in ids for body in matcher.bodies_with(typed)}.values())


def _with_ids(row: Row, given: list[Candidate], by_name: Answer) -> Answer:
    """The answer once the row's ids are weighed. The name must bear one out, as numbers are mistyped and shared."""
    if not given:
        return _noting(by_name, f"No body has the id {' or '.join(row.ids)}.") if row.ids else by_name
    closest = max(given, key=lambda body: _agreement(row.name, body, by_name))
    if _agreement(row.name, closest, by_name) >= _SAME_NAME_FROM:
        return Answer((replace(closest, reason=f"{closest.reason} The name agrees."),))
    share = 1 / len(given)
    if not row.name:
        return Answer(tuple(replace(body, score=max(round(share, 4), REVIEW_FROM)) for body in given))
    score = max(round(_IN_DISPUTE * share, 4), REVIEW_FROM)
    rivals = {
        body.id: replace(
            body, score=round(_IN_DISPUTE * body.score, 4), reason=f"{body.reason} The row gives another body's id."
        )
        for body in by_name.candidates
    } | {body.id: replace(body, score=score, reason=f"{body.reason} The name is another.") for body in given}
    return Answer(tuple(sorted(rivals.values(), key=lambda body: -body.score)))


def _agreement(name: str, body: Candidate, by_name: Answer) -> float:
    """Up to 100 for shared words, and more if the name alone suggests the body, as a former name does."""
    is_suggested = any(each.id == body.id and each.score >= REVIEW_FROM for each in by_name.candidates)
    return fuzz.token_set_ratio(normalise(name)[0], normalise(body.name)[0]) + 100 * is_suggested


def _noting(answer: Answer, note: str) -> Answer:
    candidates = tuple(replace(each, reason=f"{each.reason} {note}") for each in answer.candidates)
    return Answer(candidates, f"{answer.reason} {note}")


def _text(cell: object) -> str:
    return "" if cell is None else str(cell).strip()
