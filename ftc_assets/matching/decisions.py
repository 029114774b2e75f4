"""What people have decided about parties and their own rows. A decision beats the matcher until it is undone."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from ftc_assets import clock
from ftc_assets.errors import FtcError, UnknownIdError
from ftc_assets.ids import possible_ids
from ftc_assets.matching.columns import Match
from ftc_assets.matching.matcher.answers import Candidate, Matcher, MatchStatus
from ftc_assets.storage.decisions import UNDO, read_decisions, record_decision, still_standing
from ftc_assets.storage.store import Store

PARTIES, ROWS = "matches", "rows"
"""The two kinds of decision. Those about a user's own rows reach no table and no other server."""


class Verdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    UNDO = UNDO


class Decision(BaseModel, frozen=True):
    subject: str = Field(validation_alias=AliasChoices("subject", "supplier"))
    verdict: Verdict
    org_id: str | None = None
    decided_by: str
    decided_at: datetime = Field(default_factory=clock.now)


@dataclass(frozen=True)
class Case:
    """A question for a person."""

    subject: str
    name: str
    facts: str
    candidates: list[dict[str, Any]]


class Review:
    """One person's decisions of one kind. Each is saved as it is made, so a review can stop at any point."""

    def __init__(self, store: Store, kind: str, matcher: Matcher, reviewer: str) -> None:
        self._store = store
        self._kind = kind
        self._matcher = matcher
        self._reviewer = reviewer

    def accept(self, subject: str, typed_id: str) -> str:
        """Returns the body's id and name. Any of its ids will do, and is kept as given, since links can be undone."""
        bodies = self._meanings(typed_id)
        if not bodies:
            raise UnknownIdError(f"No body has the id '{typed_id}'.")
        if len(bodies) > 1:
            meanings = " or ".join(f"{org_id} ({name})" for org_id, name in bodies)
            raise FtcError(f"'{typed_id}' could be {meanings}.")
        given = next(filter(self._matcher.body, [typed_id.strip(), *possible_ids(typed_id)]), bodies[0][0])
        self._record(subject, Verdict.ACCEPT, given)
        return " ".join(bodies[0])

    def reject(self, subject: str) -> None:
        self._record(subject, Verdict.REJECT)

    def undo(self, subject: str) -> None:
        if subject not in standing_in(self._store, self._kind):
            raise FtcError(f"There is no decision about '{subject}' to undo.")
        self._record(subject, Verdict.UNDO)

    def _meanings(self, typed_id: str) -> list[tuple[str, str]]:
        exact = self._matcher.body(typed_id)
        return [(body.id, body.name) for body in ([exact] if exact else self._matcher.bodies_with(typed_id))]

    def _record(self, subject: str, verdict: Verdict, org_id: str | None = None) -> None:
        decision = Decision(subject=subject, verdict=verdict, org_id=org_id, decided_by=self._reviewer)
        record_decision(self._store, self._kind, decision)


def history(store: Store, kind: str = PARTIES) -> list[Decision]:
    return read_decisions(store, kind, Decision)


def standing(decisions: list[Decision]) -> dict[str, Decision]:
    return still_standing(decisions, lambda decision: decision.subject)


def standing_in(store: Store, kind: str = PARTIES) -> dict[str, Decision]:
    return standing(history(store, kind))


def decided_matches(store: Store, matcher: Matcher, kind: str = PARTIES) -> dict[str, Match]:
    return {subject: as_match(decision, matcher.body) for subject, decision in standing_in(store, kind).items()}


def as_match(decision: Decision, body_of: Callable[[str], Candidate | None]) -> Match:
    """The decision as `match_` columns, with the body's present preferred id and without who decided."""
    when = f"{decision.decided_at:%Y-%m-%d}"
    if decision.verdict is Verdict.REJECT or decision.org_id is None:
        return Match(None, None, 0.0, MatchStatus.NONE.value, f"Rejected in review on {when}.")
    body = body_of(decision.org_id)
    org_id, name = (body.id, body.name) if body else (decision.org_id, None)
    return Match(org_id, name, 1.0, MatchStatus.MATCHED.value, f"Accepted in review on {when}.")
