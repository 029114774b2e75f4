"""Names that passed from one body to another while they were being paid. A party has one answer for all its rows."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from ftc_assets.matching.matcher.answers import CANDIDATES_SHOWN, REVIEW_FROM, Answer, Matcher, MatchStatus
from ftc_assets.matching.matcher.names import normalise
from ftc_assets.matching.rows import Row, answer_rows
from ftc_assets.schema.bodies import PUBLIC_KINDS


def answer_parties(matcher: Matcher, rows: Iterable[Row]) -> dict[Row, Answer]:
    """The score is shared wherever another body would be the answer for the party's first day."""
    # A bare number in a ledger is the payer's own code for the supplier.
    ask = partial(answer_rows, matcher, limit=CANDIDATES_SHOWN, look_up_ids=False)
    answers = ask(rows)
    texts = {row: normalise(row.name)[0] for row, answer in answers.items() if row.day and _may_be_shared(answer)}
    renamings = matcher.renamings(set(texts.values()))
    at_first = {
        row: row._replace(last_day=None)
        for row, text in texts.items()
        if any(str(row.day) < day <= str(row.last_day) for day in renamings.get(text, ()))
    }
    earlier = ask(at_first.values())
    return answers | {row: _shared(answers[row], earlier[first]) for row, first in at_first.items()}


def _may_be_shared(answer: Answer) -> bool:
    """A public body that takes a name over takes the work with it."""
    return answer.status is MatchStatus.MATCHED and set(answer.candidates[0].types).isdisjoint(PUBLIC_KINDS)


def _shared(answer: Answer, at_first: Answer) -> Answer:
    holder, *rest = answer.candidates
    former = next((one for one in at_first.candidates if one.id != holder.id and one.score >= REVIEW_FROM), None)
    if former is None:
        return answer
    reason = f"The name was that of {former.name} ({former.id}) when first paid, and then passed to {holder.id}."
    both = [replace(one, score=round(one.score / 2, 4), reason=reason) for one in (holder, former)]
    return Answer((*both, *(one for one in rest if one.id != former.id))[:CANDIDATES_SHOWN])
